// The argument of every QuantizeLinear and DequantizeLinear kernel. Elements are numbered along the
// job's axes, and a thread takes groups of four, which fill whole bytes however they are packed.
#pragma once

#include "cuda/kernels/divisor.h"

namespace halfpixel::cuda {

inline constexpr int kMostQuantizeAxes = 8;
inline constexpr std::uint32_t kGroup = 4;
inline constexpr std::uint32_t kMostSteps = 8;

// An element type, as numbers. So one routine serves all integers, and one all small floats.
struct Format {
  enum class Family : std::uint8_t { floating, integer, small_float, power_of_two };

  ElementType type{};
  Family family = Family::floating;
  int bits = 0;
  int stored_bits = 0;                   // Fewer than 8 if it is packed.
  std::uint32_t mask = 0, sign = 0;      // An unsigned type has no sign bit.
  std::int32_t lowest = 0, highest = 0;  // An integer's range, or a small float's last finite code.

  // Of a small float. A normal code, moved up by dropped_bits, plus `rebias`, is a float32.
  Specials specials = Specials::none;
  int dropped_bits = 0;
  std::uint32_t rebias = 0, nan = 0;
  float least_normal = 0, inverse_unit = 0;
};

struct Operand {
  const std::byte* data = nullptr;
  std::uint32_t code = 0;  // Of every element, if there is no data.
  Format format;
  std::int64_t strides[kMostQuantizeAxes]{};  // In elements.
};

// Where the elements of a group find their scales and zero points.
enum class Sharing : std::uint8_t { same, along_first_axis, apart };

struct QuantizeJob {
  Operand input, scale, zero_point;
  std::byte* output = nullptr;
  Operand result;  // The output's format and strides.

  bool dequantizes = false;
  bool dense = false;  // Whether whole groups are aligned vectors, and float32 gives the answer.
  Sharing sharing = Sharing::apart;
  std::uint32_t blocks = 0;  // Of the grid.
  std::uint32_t begin = 0, end = 0;
  // A dense kernel's thread takes so many groups, step_groups apart, whose parameters are the same.
  std::uint32_t steps = 1;
  Divisor step_groups;

  int axes = 0;  // Innermost first.
  Divisor lengths[kMostQuantizeAxes];
  int blocked_axis = -1;
  Divisor block_size;

  bool exact_quotient = false;
  ElementType precision{};  // Of any other quotient (Q1).
  bool saturate = true;
};

}  // namespace halfpixel::cuda
