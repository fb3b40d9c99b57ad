// What each instruction set provides for Resize. Kernels see rows and tables, never modes.
//
// Kernels work in whole vectors. They may read kOverrun bytes past the end of any row, and write as
// far past the end of a buffer's row: in rising order, but for those that keep several rows open.
// They never write past a row of the output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/element_type.h"
#include "cpu/by_type.h"

namespace halfpixel::cpu {

inline constexpr std::ptrdiff_t kOverrun = 256;
inline constexpr int kMostSlidingRows = 512;  // Of the source, in one call of a SlidingKernel.
inline constexpr int kCellGroup = 4;          // The working vectors that cells make at a time.
inline constexpr int kMostNarrowVectors = 4;  // In a row that `filter_narrow` takes.
inline constexpr int kMostPieceRows = 8;
inline constexpr int kRefinedTaps = 4;
inline constexpr int kMostRefinedChannels =
    5;  // So many taps of a channel then lie within 16 bytes.
inline constexpr int kMostFineSamples = 32;

struct Rows {
  std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;

  [[nodiscard]] std::byte* operator[](std::ptrdiff_t row) const { return data + row * stride; }
};

// Some rows of the input tensor, each of `width` contiguous elements.
struct SourceRows {
  const std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;
  const std::int32_t* index = nullptr;  // Which rows; null for the first `count`.
  int count = 0;
  int width = 0;
  std::int32_t origin = 0;  // The index of the row at `data`.

  [[nodiscard]] const std::byte* operator[](int row) const {
    return data + (index != nullptr ? index[row] - origin : row) * stride;
  }
};

// Output row j is the weighted sum of count[j] input rows, from row first[j] − origin. Without
// those arrays, it is that of most_taps rows from row j.
struct RowFilter {
  const std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;
  int width = 0;  // Elements in a row.
  int outputs = 0;
  const std::int32_t* first = nullptr;
  const std::int32_t* count = nullptr;
  int most_taps = 0;  // Each output has this many weights; those past its count are zero.
  std::ptrdiff_t tap_stride = 0;    // From one tap to the next, if that is not `stride`.
  bool has_negative_zeros = false;  // The rows are samples, where sums would have none.
  std::int32_t origin = 0;
  const std::int32_t* row_index = nullptr;  // If given, the first row is looked up in it.
  // Kernels that read the input tensor prefetch what lies this many bytes further on.
  std::ptrdiff_t ahead = 0;
  // In the kernel's own type, weight_stride of them for each output row.
  const void* weights = nullptr;
  std::ptrdiff_t weight_stride = 0;
  // With 16-bit weights, the sum of row j is yet to be multiplied by scales[j].
  const float* scales = nullptr;
  // Double-double only; see AxisTaps. A null low is 0, and a null inverse is 1.
  const double* weights_low = nullptr;
  const double* inverse_high = nullptr;
  const double* inverse_low = nullptr;
  // Double-double buffers hold high parts, low parts and Σ|weight · sample|, this far apart.
  std::ptrdiff_t plane = 0;
  int input_planes = 3;  // The rest are implied: a low part of 0, a magnitude of |high|.

  [[nodiscard]] RowFilter over(Rows rows, int row_width) const {
    RowFilter filter = *this;
    filter.data = rows.data;
    filter.stride = rows.stride;
    filter.width = row_width;
    return filter;
  }
};

// A filter down the columns for kernels that keep `depth` rows in registers, and so read each input
// row once. Output row j is complete at input row last[j] − origin, which never falls. That may
// lie past the tile's rows, where no weight is.
struct RowStream {
  const std::int32_t* last = nullptr;
  std::int32_t origin = 0;
  int first_output = 0;  // Not above 0. The outputs before 0 belong to another tile.
  int outputs = 0;
  int depth = 0;  // 2 or 4.
  // `depth` of them at a time. A sliding kernel has them for each output row, and the input rows
  // that end with its last. A scattering one has them for each input row, and the output rows that
  // start with the first that is not complete.
  const void* weights = nullptr;
};

// Consecutive outputs of a row, made by shuffling a window of the input into one vector.
struct ShuffleGroup {
  std::int32_t source = 0;  // Byte offsets in the two rows.
  std::int32_t target = 0;
  std::int32_t upper_source = 0;  // Where a window is split, that of the vector's upper half.
};

// What the indices of a run are like. A kernel needs no shuffle for the last two.
enum class Picks : std::uint8_t {
  any,
  in_order,  // Lane i picks sample i.
  first,     // Every lane picks sample 0.
};

// Each group has a record: a vector of shuffle indices, then a vector of weights for each step,
// then (if scaled) a vector of factors. A step is one tap, or two with 16-bit weights.
struct ShuffleRun {
  const ShuffleGroup* groups = nullptr;  // One more than group_count may be read.
  const std::byte* records = nullptr;
  int group_count = 0;
  int longest_group = 0;  // In lanes.
  int record_bytes = 0;
  int steps = 0;
  int steps_per_load = 0;  // How many of them one window serves.
  int step_bytes = 0;      // How far each moves through the input.
  bool double_window = false;
  bool scaled = false;
  Picks picks = Picks::any;
  // If not 0, a group is one pixel, in order. A step is then 2^folds of its taps side by side,
  // whose sums are added up at the end.
  int folds = 0;
};

// Two taps along a row. Each vector of outputs has two sources and a record, as its method says.
struct CellRun {
  const std::int32_t* sources = nullptr;  // In bytes: of its window, and of its upper half's.
  const std::byte* records = nullptr;
  int step = 0;           // In bytes, from the first window to the second; 0 if there is just one.
  bool in_order = false;  // Each vector holds consecutive channels of one pixel.
};

// All that a CellKernel works on. The stream has a depth of 2, and the samples are finite.
struct CellTile {
  CellRun along;
  RowStream down;
  SourceRows source;
  std::byte* previous = nullptr;  // Room for a filtered row.
  Rows target;
  int width = 0;
};

// How sums of 16 bits become bytes: times `reciprocal` / 2^16, unless that is 0, they have 7 bits
// of fraction.
struct ShortRounding {
  std::uint16_t reciprocal = 0;
  bool ties_to_odd = false;
};

// Consecutive input rows over which the weights of two neighbouring outputs are straight lines.
struct Piece {
  // The weight of the middle row, which is row + rows / 2, and its growth from row to row.
  struct Line {
    std::int16_t middle = 0, slope = 0;
  };

  std::int32_t row = 0;
  std::int32_t rows = 0;
  std::int32_t output = 0;  // The earlier of the two.
  Line earlier, later;
  bool opens = false;   // It is the first piece of the later output.
  bool closes = false;  // It is the last of the earlier one.
};

// A filter down the columns, as pieces. Target row 0 is first_output, and the rows on either side
// of the target's take what belongs to other tiles.
struct PieceRun {
  const Piece* begin = nullptr;
  const Piece* end = nullptr;
  std::int32_t origin = 0;  // Of the input rows.
  std::int32_t first_output = 0;
};

struct SamplePlace {
  int row = 0, column = 0;
};

// What a tile's samples are like.
struct SampleRange {
  double largest = 0;  // In size, among the finite.
  double quantum = 0;  // A power of two that divides all the finite; 0 if all are, or not sought.
  bool negative = false;
  bool non_finite = false;
};

// How to turn a tile's sums S into outputs. docs/proofs.md proves each method.
struct Rounding {
  enum class Method : std::uint8_t {
    as_is,     // S + offset is the exact result.
    divide,    // It is exact, and times (scale + scale_low) it rounds as the result does.
    multiply,  // For float64 sums and float32 outputs: likewise, times scale alone.
    bracket,   // The result lies between S · scale + offset and S · high_scale + high_offset.
    // For float64 sums and float32 outputs, in place of that: the estimate S · scale passes the
    // guard, or else the result lies within |estimate| · error + error_floor of it.
    guarded,
    // For float32 sums and 8-bit outputs, in place of that: 2^16 times (the result + 1/2) lies less
    // than `error` below S · scale + offset, as rounded to a whole number, and not above it.
    fixed_point,
    per_element  // It lies within magnitude · error + error_floor of S · scale + offset.
  };

  // Each 32-bit word of an estimate has that of `shift` added, and then keeps its bits of kMask. It
  // passes unless one is then below that of `least`.
  struct Guard {
    static constexpr std::uint64_t kMask = 0x7FFFFFFF'1FFFFFFF;

    std::uint64_t shift = 0, least = 0;
  };

  Method method = Method::as_is;
  double scale = 1, scale_low = 0, offset = 0;
  double high_scale = 1, high_offset = 0;
  double error = 0, error_floor = 0;
  Guard guard{};
  Rows magnitudes{};
  std::int32_t zero_point = 0;
  bool non_finite = false;  // Whether a sum may be NaN.
};

// The same for double-double sums. The result lies within magnitude · error + error_floor of
// (S − input_zero) · (scale + scale_low). It differs from a multiple of any power of two h by a
// multiple of some number that is at least min(grain, h · inverse_denominator).
struct WideRounding {
  TypeFacts output{};
  double input_zero = 0, scale = 1, scale_low = 0;
  double error = 0, error_floor = 0;
  double grain = 0, inverse_denominator = 0;
};

// A second estimate of an 8-bit output is S · scale + offset. It is certain where it lies less than
// `sure` from a whole number.
struct Refinement {
  int channels = 1;
  double scale = 1, offset = 0, sure = 0;
  std::int32_t zero_point = 0;
  std::int32_t lowest = 0;  // Of the output type.
};

// The outputs of a tile whose rounding is in doubt, as row · 2^16 + column. A kernel gives up once
// there are more than `limit`, having passed it by at most kSpare.
struct Doubts {
  static constexpr int kSpare = 64;

  std::uint32_t* places = nullptr;
  int count = 0;
  int limit = 0;

  [[nodiscard]] bool too_many() const { return count > limit; }
};

using LoadKernel = void(const SourceRows&, Rows);
using FilterKernel = void(const RowFilter&, Rows);
using ShuffleKernel = void(const ShuffleRun&, const SourceRows&, Rows);
using RoundKernel = void(const RowFilter&, const Rounding&, Rows, Doubts&);
// The target needs `depth` spare rows on either side. If given a range, it may widen that to take
// in some of the first columns, without their quantum, and returns how many.
using ScatterKernel = int(const RowStream&, const SourceRows&, Rows, SampleRange*);
// Both passes and the rounding, with no buffer between them. The run has depth taps in all, a load
// for each step, and every group but the last is a whole vector. The rounding is not per_element.
using SlidingKernel = void(const ShuffleRun&, const RowStream&, const SourceRows&, const Rounding&,
                           Rows, int width, Doubts&);
// Likewise for two taps on each axis.
using CellKernel = void(const CellTile&, const Rounding&, Doubts&);
// x has float64 weights, for a multiple of kRefinedTaps; y has those of double-double. It writes
// the outputs that it is sure of, and leaves the rest in the doubts.
using RefineKernel = void(const Refinement&, const RowFilter& x, const RowFilter& y,
                          const SourceRows&, Rows, Doubts&);
// Moves `lanes` rows of `width` elements to or from `width` vectors. Only `rows` of the rows exist.
using TransposeKernel = void(Rows rows, int count, int width, std::byte* vectors);

// The kernels of one working precision. Null where a type or a method is not covered.
struct Arithmetic {
  int lanes = 1;
  int bytes = 0;
  ByType<LoadKernel> load;  // Input elements, as working values.
  ByType<void(const SourceRows&, Rows, bool find_quantum, SampleRange&)> load_and_scan;
  ByType<FilterKernel> filter_source;    // load, then filter, in one pass.
  ByType<ScatterKernel> scatter_source;  // Likewise, for finite samples.
  FilterKernel* filter = nullptr;
  // For rows of a few vectors. Every output takes most_taps rows, which must all be finite.
  FilterKernel* filter_narrow = nullptr;
  ShuffleKernel* shuffle_filter = nullptr;
  ShuffleKernel* shuffle_filter_non_finite = nullptr;  // Skips zero weights (R7).
  TransposeKernel* to_vectors = nullptr;
  TransposeKernel* from_vectors = nullptr;
  ByType<RoundKernel> filter_and_round;
};

struct ResizeKernels {
  int vector_bytes = 0;
  bool fused_multiply_add = false;
  // A shuffle takes one window or two. Zero where there are no shuffles.
  int byte_window = 0;
  // Whether a filter's double window of bytes is one for each half of the vector.
  bool splits_byte_windows = false;
  int lane_window = 0;      // In bytes; for shuffles of working values.
  int lane_index_unit = 0;  // The bytes that one of their indices moves, and takes.

  Arithmetic float32;
  Arithmetic float64;
  Arithmetic magnitudes;  // float64, on the sizes of samples and weights.
  Arithmetic wide;        // Double-double.

  // From 8-bit samples and 16-bit weights, in exact integers, to float32.
  ByType<FilterKernel> filter_bytes;
  ByType<void(const PieceRun&, const SourceRows&, Rows)> filter_pieces;
  ByType<ShuffleKernel> shuffle_filter_bytes;
  ByType<SlidingKernel> slide_bytes;   // The same, on into the samples' own type.
  ByType<SlidingKernel> slide_floats;  // From float32 working values, with a depth of 2.
  ByType<RefineKernel> refine;

  ByType<CellKernel> cells;  // In float64, from a float type into itself.
  // Likewise in pairs. Adding `magic` rounds a sum to the grid of its high part.
  ByType<void(const CellTile&, float magic)> pair_cells;
  ByType<void(const CellTile&, ShortRounding)> short_cells;  // From 8 bits into the same type.

  // Writes `width` bytes of each row.
  void (*shuffle_copy)(const ShuffleRun&, const SourceRows&, Rows, int width) = nullptr;

  // Widens the range to take in these samples.
  ByType<void(const SourceRows&, bool find_quantum, SampleRange&)> scan;
  // Lists the finite samples that the quantum does not divide, and counts them. It stops at one
  // more than the kMostFineSamples that it has room for.
  ByType<int(const SourceRows&, double quantum, SamplePlace*)> find_fine;
  // What `wide.load` leaves out of 64-bit integers.
  ByType<LoadKernel> load_low;
  // Replaces the high parts with rounded results: bits for 64-bit types, else doubles.
  void (*round_wide)(Rows, std::ptrdiff_t plane, int count, int width, const WideRounding&,
                     Doubts&) = nullptr;
};

}  // namespace halfpixel::cpu
