#include "reference/small_float.h"

#include <algorithm>

#include "core/element_type.h"

namespace halfpixel::reference {
namespace {

// The codes of a format. From 0 to `largest` they count its non-negative numbers in order.
struct Codes {
  explicit Codes(const TypeFacts& type)
      // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a float has a precision.
      : per_binade(Bits{1} << (type.precision - 1)),
        sign(Bits{1} << (type.bits - 1)),
        largest(sign - 1),
        nan(largest) {
    switch (type.specials) {
      case Specials::ieee:
        largest -= per_binade;
        nan = sign - (per_binade / 2);
        break;
      case Specials::nan_on_top: --largest; break;
      case Specials::nan_for_minus_zero: nan = sign; break;
      case Specials::none: break;
    }
  }

  Bits per_binade;
  Bits sign;
  Bits largest;
  Bits nan;  // What a NaN becomes.
};

Value times_power_of_two(Bits whole, int exponent) {
  if (exponent >= 0) return {Category::finite, BigInt(whole) << exponent};
  return {Category::finite, whole, BigInt(1) << -exponent};
}

}  // namespace

Number decode_small_float(Bits bits, ElementType type) {
  const TypeFacts facts = facts_of(type);
  if (type == ElementType::float8e8m0) {
    if (bits == 0xff) return {{Category::nan}};
    return {times_power_of_two(1, static_cast<int>(bits) + facts.min_exponent)};
  }

  const Codes codes(facts);
  const Bits code = bits % codes.sign;
  Number magnitude;
  if (facts.specials == Specials::ieee && code == codes.largest + 1) {
    magnitude = {{Category::positive_infinity}};
  } else if (code > codes.largest || (bits == codes.sign && codes.nan == codes.sign)) {
    return {{Category::nan}};
  } else {
    const int field = static_cast<int>(code / codes.per_binade);
    const Bits significand = (code % codes.per_binade) + (field > 0 ? codes.per_binade : 0);
    const int binade = facts.min_exponent + std::max(field - 1, 0);
    magnitude = {times_power_of_two(significand, binade - facts.precision + 1)};
  }
  return bits >= codes.sign ? -magnitude : magnitude;
}

Bits round_to_small_float(const Number& number, ElementType type, bool saturate) {
  const TypeFacts facts = facts_of(type);
  const Codes codes(facts);
  if (number.is_nan()) return codes.nan;

  const Bits sign = number.negative ? codes.sign : 0;
  const BigInt code =
      number.is_finite() ? nearest_float_index(number.value, facts) : BigInt(codes.largest + 1);
  if (code == 0 && facts.specials == Specials::nan_for_minus_zero) return 0;
  if (code <= codes.largest) return sign | code.convert_to<Bits>();
  if (saturate || facts.specials == Specials::none) return sign | codes.largest;
  return facts.specials == Specials::ieee ? sign | (codes.largest + 1) : codes.nan;
}

}  // namespace halfpixel::reference
