// Rounding and encoding under any choices. Call these in the default floating-point environment.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "arithmetic/choices.h"
#include "core/binary_number.h"
#include "core/element_type.h"

namespace halfpixel::conventions {

// Every rule is ⌊(v + bias)/2^shift⌋, where the bias depends only on the sign of v and on whether
// ⌊v/2^shift⌋ is odd. It has no branches, so loops over it vectorise.
template <class Int>
class ShiftRounder {
 public:
  constexpr ShiftRounder(int shift, Rounding rounding) : shift_(shift) {
    if (shift == 0) return;
    const Int half = Int{1} << (shift - 1);
    const Int all = half - 1 + half;
    switch (rounding) {
      case Rounding::half_even: set(half - 1, 0, 1); break;
      case Rounding::half_up: set(half, 0, 0); break;
      case Rounding::half_down: set(half - 1, 0, 0); break;
      case Rounding::half_away: set(half, -1, 0); break;
      case Rounding::half_toward_zero: set(half - 1, 1, 0); break;
      case Rounding::floor: break;
      case Rounding::ceil: set(all, 0, 0); break;
      case Rounding::toward_zero: set(0, all, 0); break;
    }
  }

  constexpr Int operator()(Int value) const {
    const Int sign = value >> (8 * sizeof(Int) - 1);
    return (value + bias_ + (sign & if_negative_) + ((value >> shift_) & if_odd_)) >> shift_;
  }

 private:
  constexpr void set(Int bias, Int if_negative, Int if_odd) {
    bias_ = bias;
    if_negative_ = if_negative;
    if_odd_ = if_odd;
  }

  int shift_;
  Int bias_ = 0;
  Int if_negative_ = 0;
  Int if_odd_ = 0;
};

// To a whole number. NaN and infinities pass through.
double round_whole_by_quarters(double value, Rounding rounding);
inline double round_whole(double value, Rounding rounding) {
  // The last place of this sum is 1. Away from ties, all the rules that go to the nearest agree.
  constexpr double kShifter = 0x1.8p52;
  const double nearest = (value + kShifter) - kShifter;
  const bool is_directed = rounding == Rounding::floor || rounding == Rounding::ceil ||
                           rounding == Rounding::toward_zero;
  if (is_directed || !(std::abs(value) < 0x1p51) || std::abs(value - nearest) == 0.5) {
    return round_whole_by_quarters(value, rounding);
  }
  return std::copysign(nearest, value);
}

// The float type of a precision; float64 for `exact`.
constexpr ElementType type_of(Precision precision) {
  switch (precision) {
    case Precision::float16: return ElementType::float16;
    case Precision::bfloat16: return ElementType::bfloat16;
    case Precision::float32: return ElementType::float32;
    default: return ElementType::float64;
  }
}

BinaryNumber binary_of(double value);

// The nearest double to an element of an integer type, or of a float type of 16 bits or more.
double value_of(const TypeFacts& type, std::uint64_t bits);

// To a float type of 16 bits or more. A zero keeps its sign, and NaN is positive and quiet. An
// inexact number needs rounding_bits(type) significant bits, here and below.
std::uint64_t encode_float(const TypeFacts& type, const BinaryNumber& number,
                           Rounding rounding = Rounding::half_even);

// To nearest even in a narrow float type, for a value that cannot overflow it. The last place of a
// double near 1.5·2^52 units is one unit, so adding that much rounds the value to units.
template <ElementType kType>
double round_in_range(double value) {
  constexpr TypeFacts kFacts = facts_of(kType);
  constexpr std::uint64_t kLeastField = 1023 + kFacts.min_exponent;
  const std::uint64_t field =
      std::max((std::bit_cast<std::uint64_t>(value) >> 52) & 0x7FF, kLeastField);
  const auto shifter =
      std::bit_cast<double>(((field + 53 - kFacts.precision) << 52) | (std::uint64_t{1} << 51));
  return std::copysign(value + shifter - shifter, value);
}

// The value that a precision stores; `exact` leaves it alone. A sum, product or quotient of two
// values of a narrower precision, taken in double and rounded here, is correctly rounded.
inline double round_to(double value, Precision precision, Rounding rounding = Rounding::half_even) {
  if (precision == Precision::exact || precision == Precision::float64) return value;
  if (rounding == Rounding::half_even) {
    if (precision == Precision::float32) return static_cast<float>(value);
    if (std::abs(value) <= 65504) {
      return precision == Precision::float16 ? round_in_range<ElementType::float16>(value)
                                             : round_in_range<ElementType::bfloat16>(value);
    }
  }
  const TypeFacts type = facts_of(type_of(precision));
  return value_of(type, encode_float(type, binary_of(value), rounding));
}

struct Limits {
  Int128 low = 0;
  Int128 high = 0;
};
Limits limits_of(const TypeFacts& type, Range range);

// To an integer type of any width: rounds, adds the zero point and saturates, each as chosen.
std::uint64_t encode_integer(const TypeFacts& type, const BinaryNumber& number,
                             const OutputChoices& output, std::int64_t zero_point = 0,
                             ZeroPoint when = ZeroPoint::after_rounding);

}  // namespace halfpixel::conventions
