#include "arithmetic/ratio.h"

#include <bit>

#include "arithmetic/rounding.h"

namespace halfpixel::conventions {

Ratio Ratio::of(double finite) {
  const BinaryNumber number = binary_of(finite);
  const auto size = static_cast<std::int64_t>(number.magnitude);
  if (size == 0) return {};
  const int zeros = std::countr_zero(static_cast<std::uint64_t>(size));
  return Ratio{(number.negative ? -size : size) >> zeros}.scaled(number.exponent + zeros);
}

Ratio Ratio::scaled(int exponent) const {
  return exponent >= 0 ? Ratio{top * (BigInt(1) << exponent), bottom}
                       : Ratio{top, bottom << -exponent};
}

BigInt Ratio::rounded(Rounding rounding) const {
  // Taking an even number from the magnitude changes nothing that a rule looks at.
  BigInt halves;
  BigInt rest;
  divide_qr(2 * abs(top), bottom, halves, rest);
  const int quarters = 2 * static_cast<int>(halves & 3) + (rest != 0 ? 1 : 0);
  const BigInt even = (halves >> 2) << 1;
  const ShiftRounder<int> round(2, rounding);
  return top < 0 ? round(-quarters) - even : round(quarters) + even;
}

BinaryNumber Ratio::binary() const {
  if (top == 0) return {};
  constexpr int kBits = 100;
  const int shift = kBits + static_cast<int>(msb(bottom)) - static_cast<int>(msb(abs(top)));
  BigInt quotient;
  BigInt rest;
  divide_qr(abs(top) << std::max(shift, 0), bottom << std::max(-shift, 0), quotient, rest);
  return {.negative = top < 0,
          .magnitude = static_cast<Uint128>(quotient),
          .exponent = -shift,
          .inexact = rest != 0};
}

double Ratio::nearest(Precision precision) const {
  const TypeFacts type = facts_of(type_of(precision));
  constexpr std::int64_t kExactInDouble = std::int64_t{1} << 53;
  if (type.bits == 64 && bottom <= kExactInDouble && abs(top) <= kExactInDouble) {
    return static_cast<double>(static_cast<std::int64_t>(top)) /
           static_cast<double>(static_cast<std::int64_t>(bottom));
  }
  return value_of(type, encode_float(type, binary()));
}

}  // namespace halfpixel::conventions
