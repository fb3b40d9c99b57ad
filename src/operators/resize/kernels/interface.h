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

struct ColumnJob {
  BytePass pass;
  std::span<const TapPair> pairs;
  const std::byte* const* rows = nullptr;  // By place.
  std::ptrdiff_t scalars = 0;              // At least as many as a strip has rows.
  std::byte* to = nullptr;
};

struct ConventionKernels {
  conventions::CompiledLoops loops{};
  std::ptrdiff_t strip_rows = 0;  // With no vectors, this is 0, and the two below are null.
  void (*filter_strip)(const StripJob& job) = nullptr;
  void (*filter_columns)(const ColumnJob& job) = nullptr;
};

// Those of chosen_target(). They are not in its table, so that a program which never asks for a
// convention links none of them.
const ConventionKernels& convention_kernels();

}  // namespace halfpixel::cpu
