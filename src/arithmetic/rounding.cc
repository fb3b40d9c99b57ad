#include "arithmetic/rounding.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace halfpixel::conventions {
namespace {

using Class = BinaryNumber::Class;

// The number in quarters of 2^unit, with the last bit set if anything was lost: all that any rule
// needs to round it to that unit. What is beyond every type becomes one large power of two.
Int128 quarters_of(const BinaryNumber& number, int unit) {
  constexpr int kBeyondEveryType = 120;
  const int shift = number.exponent - unit + 2;
  Uint128 size = 0;
  if (number.kind == Class::infinite ||
      (number.magnitude != 0 && bit_length(number.magnitude) + shift > kBeyondEveryType)) {
    size = Uint128{1} << kBeyondEveryType;
  } else if (number.magnitude != 0 && shift >= 0) {
    size = (number.magnitude << shift) | Uint128{number.inexact};
  } else if (number.magnitude != 0) {
    size = shift < -127 ? 0 : number.magnitude >> -shift;
    size |= Uint128{number.inexact || size == 0 || (size << -shift) != number.magnitude};
  }
  return number.negative ? -static_cast<Int128>(size) : static_cast<Int128>(size);
}

// As IEEE 754 has it, a rule that rounds toward zero stops at the greatest finite number.
bool overflows_to_infinity(Rounding rounding, bool negative) {
  return rounding != Rounding::toward_zero &&
         rounding != (negative ? Rounding::ceil : Rounding::floor);
}

Int128 nan_value(NanTo choice, Limits limits, std::int64_t zero_point) {
  switch (choice) {
    case NanTo::lowest:
    case NanTo::clamped: return limits.low;
    case NanTo::highest: return limits.high;
    case NanTo::zero: return 0;
    case NanTo::zero_point: break;
  }
  return zero_point;
}

}  // namespace

double round_whole_by_quarters(double value, Rounding rounding) {
  if (!(std::abs(value) < 0x1p52)) return value;
  const double twice = 2 * value;
  auto halves = static_cast<std::int64_t>(twice);
  halves -= twice < static_cast<double>(halves) ? 1 : 0;
  const std::int64_t quarters = 2 * halves + (twice != static_cast<double>(halves) ? 1 : 0);
  return std::copysign(static_cast<double>(ShiftRounder<std::int64_t>(2, rounding)(quarters)),
                       value);
}

BinaryNumber binary_of(double value) {
  constexpr TypeFacts kFloat64 = facts_of(ElementType::float64);
  return decode_bits(kFloat64, std::bit_cast<std::uint64_t>(value));
}

double value_of(const TypeFacts& type, std::uint64_t bits) {
  if (type.is_float() && type.bits == 64) return std::bit_cast<double>(bits);
  if (type.is_float() && type.bits == 32) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
  const BinaryNumber number = decode_bits(type, bits);
  if (number.kind == Class::nan) return std::numeric_limits<double>::quiet_NaN();
  const auto unit = std::bit_cast<double>(static_cast<std::uint64_t>(1023 + number.exponent) << 52);
  const double size =
      number.kind == Class::infinite
          ? std::numeric_limits<double>::infinity()
          : static_cast<double>(static_cast<std::uint64_t>(number.magnitude)) * unit;
  return number.negative ? -size : size;
}

std::uint64_t encode_float(const TypeFacts& type, const BinaryNumber& number, Rounding rounding) {
  if (number.kind != Class::finite) return round_to_float_bits(type, number);
  const std::uint64_t sign = std::uint64_t{number.negative} << (type.bits - 1);
  if (number.magnitude == 0) return sign;
  const int fraction_bits = type.precision - 1;
  const int top = std::max(bit_length(number.magnitude) - 1 + number.exponent, type.min_exponent);
  const Int128 units = ShiftRounder<Int128>(2, rounding)(quarters_of(number, top - fraction_bits));
  // The hidden bit, and any carry out of the fraction, add to the exponent field.
  const Int128 size =
      (Int128{top - type.min_exponent} << fraction_bits) + (number.negative ? -units : units);
  const std::uint64_t greatest =
      infinity_bits(type) - (overflows_to_infinity(rounding, number.negative) ? 0 : 1);
  return sign | static_cast<std::uint64_t>(std::min<Int128>(size, greatest));
}

Limits limits_of(const TypeFacts& type, Range range) {
  const Int128 low = lowest_integer(type);
  const Int128 high = highest_integer(type);
  const Int128 half = Int128{1} << (type.bits - 1);
  switch (range) {
    case Range::full: break;
    case Range::narrow: return {low + 1, high};
    case Range::other_sign: return low < 0 ? Limits{0, 2 * half - 1} : Limits{-half, half - 1};
    case Range::non_negative: return {0, high};
    case Range::half: return {low / 2, high / 2};
  }
  return {low, high};
}

std::uint64_t encode_integer(const TypeFacts& type, const BinaryNumber& number,
                             const OutputChoices& output, std::int64_t zero_point, ZeroPoint when) {
  const auto low_bits = [&](Int128 value) {
    return static_cast<std::uint64_t>(value) & low_ones(type.bits);
  };
  const Limits limits = limits_of(type, output.range);
  if (when == ZeroPoint::ignored) zero_point = 0;
  if (number.kind == Class::nan) return low_bits(nan_value(output.nan, limits, zero_point));

  const Int128 before = when == ZeroPoint::after_rounding ? 0 : zero_point;
  const Int128 after = zero_point - before;
  Int128 whole = ShiftRounder<Int128>(
      2, output.rounding)(quarters_of(number, 0) + 4 * before + (output.plus_half ? 2 : 0));
  if (output.clamps_first) whole = std::clamp(whole, limits.low, limits.high);
  constexpr Int128 kInt32End = Int128{1} << 31;
  Int128 value = whole + after;
  switch (output.overflow) {
    case Overflow::saturate:
    case Overflow::carry: break;
    case Overflow::wrap: return low_bits(value);
    case Overflow::int32_wrap:
      return low_bits(whole < -kInt32End || whole >= kInt32End ? after - kInt32End : value);
    case Overflow::int32:
      if (whole < -kInt32End || whole >= kInt32End) {
        value = type.bits > 32 ? limits.low : static_cast<std::int32_t>(after - kInt32End);
      } else if (type.bits <= 32) {
        value = static_cast<std::int32_t>(value);
      }
      break;
    case Overflow::int32_capped:
      value = static_cast<std::int32_t>(std::clamp(whole, -kInt32End, kInt32End - 128) + after);
      break;
  }
  return low_bits(std::clamp(value, limits.low, limits.high));
}

}  // namespace halfpixel::conventions
