// The argument of every Resize kernel. A tensor is a stack of images, whose rows hold pixels of
// some channels; a column is one channel of one pixel. Kernels see tables, never modes.
#pragma once

#include "cuda/kernels/divisor.h"

namespace halfpixel::cuda {

inline constexpr int kMostResizedAxes = 3;
inline constexpr int kMostBatchAxes = 8;
inline constexpr int kMostWeightBits = 601;  // Of an ExactElement; it sizes a thread's scratch.

struct Loop {
  Divisor length;                 // In outputs.
  std::int64_t input_stride = 0;  // In bytes.
  std::int64_t output_stride = 0;
};

struct alignas(8) Window {
  std::int32_t first = 0;
  std::int32_t count = 0;
};

// Weights lie in pairs, so that one load takes two, and neighbouring threads read neighbours.
constexpr std::size_t weight_index(std::uint32_t outputs, std::uint32_t output, int tap) {
  return (std::size_t{outputs} * static_cast<unsigned>(tap / 2) + output) * 2 + tap % 2;
}

struct AxisTables {
  // Each output reads `depth` samples from its start, all inside the input. Some have weight zero.
  const std::int32_t* starts = nullptr;
  int depth = 1;
  const float* single_weights = nullptr;
  const double* double_weights = nullptr;

  // As in AxisTaps.
  const Window* windows = nullptr;
  const std::uint64_t* numerators = nullptr;
  const std::uint64_t* sums = nullptr;
  int stride = 1, limbs = 1, weight_bits = 1;
};

struct ResizedAxis : Loop, AxisTables {
  std::int32_t samples = 1;  // The input's length.
};

// A sample's size is the high word of its float64, without the sign.
inline constexpr int kSizeFractionBits = 20;

// For a float64 sum S of samples whose largest size stands for M, let T = S + start. The result is
// within M · slope + floor of T · (scale + scale_low) + offset. If the sizes differ by at most
// exact_spread, then S is exact, and that estimate rounds as the result does.
struct DoubleRounding {
  double start = 0, scale = 1, scale_low = 0, offset = 0;
  double slope = 0, floor = 0;
  std::int32_t exact_spread = 0;
};

// A byte's bits are already a float32, of 2^-149 times its value, and a GPU multiplies subnormals
// at full speed. The weights of x and y are scaled up to match, so a sum of both is in these units.
// Whole weights leave every sum normal. Another may underflow, by 2^-61 of a level, which the 1 in
// the fixed point's margin covers.
inline constexpr double kSingleWeightFactor = 0x1p60;
inline constexpr double kSingleSumUnit = 0x1p-149 * kSingleWeightFactor * kSingleWeightFactor;

// For a float32 sum of bytes: with a margin of 0, exact as above; else cpu::Rounding's fixed_point.
// An int8 result is made 128 too large, and its sign bit is then flipped.
struct SingleRounding {
  float start = 0, scale = 1, scale_low = 0, offset = 0;
  std::int32_t margin = 0;
  std::int32_t zero_point = 0;
  std::uint32_t sign_bits = 0;
};

enum class ResizeMethod : std::uint8_t { copy, slide, tile, careful };

struct ResizeJob {
  const std::byte* input = nullptr;
  std::byte* output = nullptr;

  ResizeMethod method = ResizeMethod::copy;
  std::uint32_t blocks = 0;  // Of the grid.
  std::uint32_t pieces = 0;  // Strips, tiles or single outputs.

  Loop channel;
  ResizedAxis x, y, z;
  bool has_slices = false;  // Whether z is resized. If not, it has no tables.
  int batch_axes = 0;
  Loop batch[kMostBatchAxes];
  std::uint32_t images = 1;

  // An image is cut into pieces_across × pieces_down.
  Divisor pieces_across, pieces_down;
  std::uint32_t piece_rows = 1;
  // A thread takes a few columns at once, its lanes: of the output in a strip, and of the input in
  // a tile. They are one aligned vector, or else lane_pixels apart, which keeps each of a warp's
  // accesses contiguous.
  bool in_vectors = false;
  std::uint32_t lane_pixels = 1;
  std::int64_t lane_stride = 0;  // The same in bytes, for a strip.
  Divisor lane_columns;          // The same in columns, for a tile.
  std::uint32_t tile_pixels = 1;
  Divisor tile_columns;

  ElementType input_type{}, output_type{};
  std::int32_t input_sign = 0;     // The sign bit of an int8 sample, or 0.
  std::int32_t lowest_output = 0;  // Of a byte.
  SingleRounding single;
  DoubleRounding rounding;
  ExactElement exact;  // All but its pointers.
};

}  // namespace halfpixel::cuda
