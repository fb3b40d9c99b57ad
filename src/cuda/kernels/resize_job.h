// The argument of every Resize kernel. A tensor is a stack of images, whose rows hold pixels of
// some channels; a column is one channel of one pixel. Kernels see tables, never modes.
#pragma once

#include "cuda/kernels/divisor.h"

namespace halfpixel::cuda {

inline constexpr int kMostResizedAxes = 3;
inline constexpr int kMostBatchAxes = 7;
inline constexpr int kMostWeightBits = 601;  // Of an ExactElement; it sizes a thread's scratch.
inline constexpr int kMostStripRows = 16;
inline constexpr int kTileSums = 2048;
inline constexpr int kTileOutputs = 16 * kBlockThreads;

struct Loop {
  Divisor length;                 // In outputs.
  std::int64_t input_stride = 0;  // In bytes.
  std::int64_t output_stride = 0;
};

struct Window {
  std::int32_t first = 0;
  std::int32_t count = 0;
};

// Weight t of output j is at t · length + j, so that neighbouring threads read neighbours.
struct Filter {
  const Window* windows = nullptr;
  const void* weights = nullptr;
};

// One that is missing has one output, which reads one sample with weight 1.
struct ResizedAxis : Loop {
  Filter fast;     // In the working type of a strip or a tile. A copy has windows only.
  Filter careful;  // In float64.
  // As in AxisTaps.
  const std::uint64_t* numerators = nullptr;
  const std::uint64_t* sums = nullptr;
  int stride = 1, limbs = 1, weight_bits = 1;
};

// For a float64 sum S of samples no larger than M, let T = S + start. The result is within
// M · slope + floor of T · (scale + scale_low) + offset. If the samples' exponents differ by at
// most exact_spread, then S is exact, and that estimate rounds as the result does.
struct DoubleRounding {
  double start = 0, scale = 1, scale_low = 0, offset = 0;
  double slope = 0, floor = 0;
  int exact_spread = 0;
};

// For a float32 sum of bytes: with a margin of 0, exact as above; else cpu::Rounding's fixed_point.
struct SingleRounding {
  float start = 0, scale = 1, scale_low = 0, offset = 0;
  std::int32_t margin = 0;
};

enum class ResizeMethod : std::uint8_t { copy, slide, tile, careful };

struct ResizeJob {
  const std::byte* input = nullptr;
  std::byte* output = nullptr;

  ResizeMethod method = ResizeMethod::copy;
  int depth = 0;             // The taps that a slide takes along x and y: 2 or 4.
  std::uint32_t blocks = 0;  // Of the grid.
  std::uint32_t pieces = 0;  // Strips, tiles or single outputs.

  Loop channel;
  ResizedAxis x, y, z;
  int batch_axes = 0;
  Loop batch[kMostBatchAxes];
  bool contiguous_output_rows = false;

  // An image is cut into pieces_across × pieces_down of piece_columns × piece_rows.
  Divisor pieces_across, pieces_down, piece_columns;
  std::uint32_t piece_rows = 1;
  // For each tile across, the pixels that it reads; and the most columns that those have.
  const Window* tile_sources = nullptr;
  Divisor tile_source_columns;

  ElementType input_type{}, output_type{};
  float byte_bias = 0;  // 2^23 for uint8 samples, and 128 more for int8.
  std::int32_t lowest_output = 0, highest_output = 0;
  SingleRounding single;
  DoubleRounding rounding;
  ExactElement exact;  // All but its pointers.
};

}  // namespace halfpixel::cuda
