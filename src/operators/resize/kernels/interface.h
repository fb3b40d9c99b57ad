// The kernels that give a convention's bits, for each instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "operators/resize/conventions/row_loops.h"

namespace halfpixel::cpu {

// The arithmetics of filters from uint8 to uint8. The last rounding takes ties up, unless said.
enum class ByteSums : std::uint8_t {
  rounded,       // Weights of 16 bits, and bytes between the passes.
  wide_rounded,  // The same, with weights of up to 24 bits.
  floored,       // 16 bits between them, by a shift; then the high halves of 16-bit products.
  whole,         // 32 bits between them, with no rounding.
  floats,        // float32, with no fused operation.
};

constexpr std::ptrdiff_t bytes_between(ByteSums sums) {
  return sums == ByteSums::floored ? 2 : sums >= ByteSums::whole ? 4 : 1;
}

// A wide weight is high · 2^11 + low.
inline constexpr int kLowWeightBits = 11;

// Two taps of one output. An odd tap is paired with a weight of zero.
struct TapPair {
  std::array<std::int32_t, 2> places{};
  // On bytes and in whole numbers, each has both taps' 16-bit weights: the low parts, and then any
  // high parts. Otherwise each is one tap's weight.
  std::array<std::uint32_t, 2> weights{};
};

struct BytePass {
  ByteSums sums = ByteSums::rounded;
  int shift = 0;  // The fraction bits that its sums lose.
  // For the last pass in floats.
  float factor = 1;
  bool ties_up = false;
};

// A strip is as many rows as a vector has bytes, transposed: one vector holds one byte of each row.
// So a pass along the rows needs no shuffle, whatever its taps and channels.
inline constexpr std::ptrdiff_t kStripBlock = 16;  // The bytes of a row that are moved at once.

struct StripJob {
  BytePass pass;
  const std::byte* const* from = nullptr;  // One for each row of the strip.
  std::byte* const* to = nullptr;          // Each has room for whole blocks of scalars.
  std::span<const std::int32_t> blocks;    // Where those that are read begin, in a row.
  std::span<const std::int32_t> begins;    // Output j has the pairs up to begins[j + 1].
  const TapPair* pairs = nullptr;          // Places count the bytes of a row.
  std::ptrdiff_t channels = 1;
  std::byte* strip = nullptr;    // A vector for each byte of a row.
  std::byte* results = nullptr;  // For kStripBlock outputs.
};

// With two taps, a transpose costs more than the sums. So a block of 16 bytes is read where it
// lies, and a shuffle picks both taps of up to four scalars from it.
inline constexpr std::ptrdiff_t kPickedRows = 4;  // That share each reading of the table.
inline constexpr std::ptrdiff_t kPickedScalars = 4;
inline constexpr std::uint8_t kPickZero = 0x80;

// Two runs of two blocks. In 16 bits, a run's results fill a block again.
struct PickStep {
  static constexpr std::ptrdiff_t kRuns = 2;
  static constexpr std::ptrdiff_t kBlocks = 2;
  template <class T>
  using ForEach = std::array<std::array<T, kRuns>, kBlocks>;

  // For each scalar, the bytes of the block that make its two 16-bit samples.
  ForEach<std::array<std::uint32_t, kPickedScalars>> picks;
  ForEach<std::array<std::uint32_t, kPickedScalars>> weights;
  ForEach<std::int32_t> places;
};

struct PickJob {
  BytePass pass;                           // Its sums are rounded, or floored.
  const std::byte* const* from = nullptr;  // kPickedRows of them, and as many to prefetch.
  std::byte* const* to = nullptr;          // Each has room for a cache line beyond its last scalar.
  std::span<const PickStep> steps;
  std::ptrdiff_t scalars_in_block = 0;
};

struct ColumnJob {
  BytePass pass;
  std::span<const TapPair> pairs;
  const std::byte* const* rows = nullptr;  // By place.
  std::ptrdiff_t scalars = 0;              // At least as many as a strip has rows.
  std::byte* to = nullptr;
};

// (level · high + level · low − mean) / deviation, in float32. The first product is exact unless
// `low` is 0, so fusing it changes nothing.
struct LevelFormula {
  float high = 1;
  float low = 0;
  float mean = 0;
  float deviation = 1;
};

// From one channel of a row of RGB pixels, to a dense row.
struct PlaneJob {
  LevelFormula formula;
  const std::byte* from = nullptr;
  std::int32_t channel = 0;
  std::ptrdiff_t count = 0;
  std::byte* to = nullptr;
};

struct ConventionKernels {
  conventions::CompiledLoops loops{};
  std::ptrdiff_t strip_rows = 0;  // With no vectors, this is 0, and those below are null.
  void (*filter_strip)(const StripJob& job) = nullptr;
  void (*filter_picks)(const PickJob& job) = nullptr;
  void (*filter_columns)(const ColumnJob& job) = nullptr;
  // Returns how many pixels it took. It leaves the last few.
  std::ptrdiff_t (*write_plane)(const PlaneJob& job) = nullptr;
};

// Those of chosen_target(). They are not in its table, so that a program which never asks for a
// convention links none of them.
const ConventionKernels& convention_kernels();

}  // namespace halfpixel::cpu
