#include "arithmetic/small_float.h"

#include <cmath>
#include <limits>

#include "arithmetic/rounding.h"

namespace halfpixel::conventions {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// An IEEE 754 format that numbers its magnitudes as the type does, and goes on far beyond them.
constexpr TypeFacts widened(const TypeFacts& type) {
  return {type.name, Kind::floating, 24, type.precision, type.min_exponent};
}

constexpr std::uint64_t sign_of(const TypeFacts& type) {
  return std::uint64_t{1} << (type.bits - 1);
}

constexpr std::uint64_t largest_code(const TypeFacts& type) {
  if (type.specials == Specials::ieee) return infinity_bits(type) - 1;
  return sign_of(type) - (type.specials == Specials::nan_on_top ? 2 : 1);
}

constexpr std::uint64_t nan_code(const TypeFacts& type) {
  if (type.specials == Specials::ieee) return round_to_float_bits(type, {BinaryNumber::Class::nan});
  return sign_of(type) - (type.specials == Specials::nan_for_minus_zero ? 0 : 1);
}

}  // namespace

double element_value(const TypeFacts& type, std::uint64_t bits) {
  if (!type.is_small_float()) return value_of(type, bits);
  if (type.precision == 1) {  // float8e8m0
    return bits == 0xff ? kNan : std::ldexp(1.0, static_cast<int>(bits) + type.min_exponent);
  }
  if (type.specials == Specials::nan_for_minus_zero && bits == sign_of(type)) return kNan;
  const std::uint64_t code = bits % sign_of(type);
  double size = value_of(widened(type), code);
  if (code > largest_code(type)) {
    size = type.specials == Specials::ieee && code == infinity_bits(type) ? kInfinity : kNan;
  }
  return bits == code ? size : -size;
}

std::uint64_t encode_small_float(const TypeFacts& type, double value, Rounding rounding,
                                 bool saturate, Overflow overflow) {
  if (std::isnan(value)) return nan_code(type);
  const TypeFacts wide = widened(type);
  const std::uint64_t code = encode_float(wide, binary_of(value), rounding) % sign_of(wide);
  const std::uint64_t sign = std::signbit(value) ? sign_of(type) : 0;
  if (code == 0 && type.specials == Specials::nan_for_minus_zero) return 0;
  if (code <= largest_code(type)) return sign | code;
  if (saturate || type.specials == Specials::none) return sign | largest_code(type);
  if (overflow == Overflow::carry) {
    const std::uint64_t cut = encode_float(wide, binary_of(std::abs(value)), Rounding::toward_zero);
    const int fraction_bits = type.precision - 1;
    if (cut >> fraction_bits == largest_code(type) >> fraction_bits) {
      return code > cut ? nan_code(type) : sign | largest_code(type);
    }
  }
  return type.specials == Specials::ieee ? sign | infinity_bits(type) : nan_code(type);
}

}  // namespace halfpixel::conventions
