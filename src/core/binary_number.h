// Tensor as exact binary numbers, and the one rounding back (R6). Plain constexpr code, with no
// floating-point arithmetic, so that any device gives the same bits.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/element_type.h"

namespace halfpixel {

using Int128 = __int128_t;
using Uint128 = __uint128_t;

constexpr int bit_length(Uint128 value) {
  const auto high = static_cast<std::uint64_t>(value >> 64);
  return high != 0 ? 128 - std::countl_zero(high)
                   : 64 - std::countl_zero(static_cast<std::uint64_t>(value));
}

constexpr std::uint64_t low_ones(int count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

// ±magnitude · 2^exponent, or a little more in size if inexact: less than one unit more.
struct BinaryNumber {
  enum class Class : std::uint8_t { finite, infinite, nan };

  Class kind = Class::finite;
  bool negative = false;
  Uint128 magnitude = 0;
  int exponent = 0;
  bool inexact = false;
};

constexpr std::uint64_t infinity_bits(const TypeFacts& type) {
  return low_ones(type.bits - type.precision) << (type.precision - 1);
}

constexpr BinaryNumber decode_bits(const TypeFacts& type, std::uint64_t bits) {
  const bool sign = type.kind != Kind::unsigned_int && (bits >> (type.bits - 1)) != 0;
  if (!type.is_float()) {
    return {.negative = sign, .magnitude = sign ? (0 - bits) & low_ones(type.bits) : bits};
  }
  const int fraction_bits = type.precision - 1;
  const std::uint64_t size = bits & low_ones(type.bits - 1);
  if (size > infinity_bits(type)) return {.kind = BinaryNumber::Class::nan};
  if (size == infinity_bits(type)) return {.kind = BinaryNumber::Class::infinite, .negative = sign};
  const int binade = std::max(static_cast<int>(size >> fraction_bits) - 1, 0);
  return {.negative = sign,
          .magnitude = size - (static_cast<std::uint64_t>(binade) << fraction_bits),
          .exponent = type.min_exponent + binade - fraction_bits};
}

// The size in units of 2^unit, to nearest with ties to even. It must fit; and an inexact number
// must have a bit below the unit.
constexpr Uint128 round_to_units(const BinaryNumber& number, int unit) {
  const int shift = unit - number.exponent;
  if (shift <= 0) return number.magnitude << -shift;
  if (shift > 127) return 0;
  const Uint128 whole = number.magnitude >> shift;
  const Uint128 rest = number.magnitude - (whole << shift);
  const Uint128 half = Uint128{1} << (shift - 1);
  const bool up = rest > half || (rest == half && (number.inexact || (whole & 1) != 0));
  return whole + (up ? 1 : 0);
}

constexpr std::uint64_t round_to_float_bits(const TypeFacts& type, const BinaryNumber& number) {
  const std::uint64_t infinity = infinity_bits(type);
  const int fraction_bits = type.precision - 1;
  if (number.kind == BinaryNumber::Class::nan) {
    return infinity | (std::uint64_t{1} << (fraction_bits - 1));
  }
  const std::uint64_t sign = std::uint64_t{number.negative} << (type.bits - 1);
  if (number.kind == BinaryNumber::Class::infinite) return sign | infinity;
  if (number.magnitude == 0) return 0;
  const int top = std::max(bit_length(number.magnitude) - 1 + number.exponent, type.min_exponent);
  // The hidden bit, and any carry out of the fraction, add to the exponent field.
  const Uint128 size = (static_cast<Uint128>(top - type.min_exponent) << fraction_bits) +
                       round_to_units(number, top - fraction_bits);
  return sign | static_cast<std::uint64_t>(std::min<Uint128>(size, infinity));
}

constexpr Int128 lowest_integer(const TypeFacts& type) {
  return type.is_signed_int() ? -(Int128{1} << (type.bits - 1)) : 0;
}

constexpr Int128 highest_integer(const TypeFacts& type) {
  return lowest_integer(type) + static_cast<Int128>(low_ones(type.bits));
}

// Rounds, adds the zero point, and saturates; NaN gives the lowest value (Q2).
constexpr std::uint64_t round_to_integer_bits(const TypeFacts& type, const BinaryNumber& number,
                                              std::int64_t zero_point) {
  constexpr int kBeyondEveryType = 80;
  Int128 value = lowest_integer(type);
  if (number.kind != BinaryNumber::Class::nan) {
    Int128 size = 0;
    if (number.kind == BinaryNumber::Class::infinite) {
      size = Int128{1} << kBeyondEveryType;
    } else if (number.magnitude != 0) {
      size = bit_length(number.magnitude) + number.exponent > kBeyondEveryType
                 ? Int128{1} << kBeyondEveryType
                 : static_cast<Int128>(round_to_units(number, 0));
    }
    value = std::clamp((number.negative ? -size : size) + zero_point, lowest_integer(type),
                       highest_integer(type));
  }
  return static_cast<std::uint64_t>(value) & low_ones(type.bits);
}

// An inexact number needs at least rounding_bits(type) significant bits.
constexpr std::uint64_t round_to_bits(const TypeFacts& type, const BinaryNumber& number,
                                      std::int64_t zero_point = 0) {
  return type.is_float() ? round_to_float_bits(type, number)
                         : round_to_integer_bits(type, number, zero_point);
}

// With this many, a number either has a bit below the type's unit, or saturates.
constexpr int rounding_bits(const TypeFacts& type) {
  return (type.is_float() ? type.precision : type.bits) + 2;
}

}  // namespace halfpixel
