// The kernels of the layers that sum. They see rows of numbers, and know no windows or scales.
#pragma once

#include <cstddef>
#include <cstdint>

namespace halfpixel::cpu {

// sums[row][column] (+)= Σ rows[row][word] · panel[word][column], over `words` words of 32 bits. A
// word holds two int16 terms; or for multiply_bytes, four of uint8 in a row and of int8 in the
// panel.
struct PanelProduct {
  const std::byte* rows = nullptr;
  std::ptrdiff_t row_bytes = 0;
  std::int64_t row_count = 0;
  const std::byte* panel = nullptr;  // The weights that come next follow it, and are prefetched.
  std::int64_t words = 0;
  std::int32_t* sums = nullptr;
  std::ptrdiff_t sums_stride = 0;
  bool accumulates = false;
};

// sums[pixel][channel] = Σ over taps of sources[tap][pixel · steps[tap] + channel] times its
// weight, for 8-bit codes and an even number of taps. The int16 weights of taps 2i and 2i + 1 are
// the lower and upper halves of weights[i · weight_stride + channel].
struct ChannelProduct {
  const std::byte* const* sources = nullptr;
  const std::ptrdiff_t* steps = nullptr;
  std::int64_t taps = 0;
  const std::int32_t* weights = nullptr;
  std::ptrdiff_t weight_stride = 0;
  std::int64_t pixels = 0;
  std::int64_t channels = 0;
  bool is_signed = false;
  std::int32_t* sums = nullptr;
  std::ptrdiff_t sums_stride = 0;
};

// code = round(clamp(float(sum + offset) · multiplier + addend, low, high)) + zero, as a byte. It
// is in doubt if the rounding moved it by more than `limit`. The four lists have a value for each
// column; they and the rows of sums are read in whole vectors.
struct Rescaling {
  const std::int32_t* sums = nullptr;
  std::ptrdiff_t sums_stride = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  const std::int32_t* offsets = nullptr;
  const float* multipliers = nullptr;
  const float* addends = nullptr;
  const float* limits = nullptr;
  float low = 0;
  float high = 0;
  std::int32_t zero = 0;
  std::byte* codes = nullptr;
  std::ptrdiff_t codes_stride = 0;
  std::int32_t* doubts = nullptr;  // Gets the place in `sums` of each. It has room for them all.
};

struct LayerKernels {
  static constexpr std::int64_t kMostLanes = 16;

  std::int64_t panel_columns = 0;
  std::int64_t tile_rows = 0;  // Multiples of it are the fastest.
  void (*multiply_words)(const PanelProduct& job) = nullptr;
  void (*multiply_bytes)(const PanelProduct& job) = nullptr;  // Null where it would be no faster.
  void (*multiply_channels)(const ChannelProduct& job) = nullptr;
  std::int64_t (*rescale)(const Rescaling& job) = nullptr;  // Gives the number of doubts.
  // terms[i] = (codes[i] ^ flip) − zero
  void (*widen)(const std::byte* codes, std::int64_t count, std::uint8_t flip, std::int16_t zero,
                std::byte* terms) = nullptr;
};

}  // namespace halfpixel::cpu
