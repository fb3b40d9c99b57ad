// Fractions that are not reduced, since a gcd would cost more than all else that is done with them.
#pragma once

#include "arithmetic/choices.h"
#include "core/binary_number.h"
#include "core/fraction.h"

namespace halfpixel::conventions {

struct Ratio {
  BigInt top = 0;
  BigInt bottom = 1;  // Positive.

  static Ratio of(const Fraction& value) { return {numerator(value), denominator(value)}; }
  static Ratio of(double finite);

  // Times 2^exponent.
  [[nodiscard]] Ratio scaled(int exponent) const;

  [[nodiscard]] BigInt rounded(Rounding rounding) const;

  // With enough bits to round to any type.
  [[nodiscard]] BinaryNumber binary() const;

  // Rounded once; to float64 if the precision is `exact`.
  [[nodiscard]] double nearest(Precision precision = Precision::float64) const;
};

}  // namespace halfpixel::conventions
