// Tensor as exact values, and the one rounding that turns a value back into an element (R6).
#pragma once

#include <cstdint>

#include "core/element_type.h"
#include "core/fraction.h"
#include "halfpixel/tensor.h"

namespace halfpixel::reference {

// The encoding of an integer, float or bool, or of one part of a complex number, in the low bits.
using Bits = std::uint64_t;

enum class Category : std::uint8_t { finite, nan, positive_infinity, negative_infinity };

// A fraction, a NaN or an infinity. The fraction is not reduced, since a gcd would cost more than
// all else that is done with it.
struct Value {
  Category category = Category::finite;
  BigInt numerator = 0;
  BigInt denominator = 1;  // Positive.

  static Value of(const Fraction& fraction);
  [[nodiscard]] Fraction fraction() const;
};

// At any alignment.
Bits load(const void* element, ElementType type);
void store(Bits bits, ElementType type, void* element);

// The denominator is a power of two. Both zeros give 0.
Value decode(Bits bits, ElementType type);

// R6, R7: to nearest with ties to even. Integers saturate, and take NaN as their lowest value.
// A bool says whether the value is other than zero (R3).
Bits round_to(const Value& value, ElementType type);

// Counting a format's floats up from zero, and on past its greatest: which is nearest to the
// magnitude of a finite value, with ties to even.
BigInt nearest_float_index(const Value& value, const TypeFacts& type);

// To the nearest whole number, with ties to even. The denominator is positive.
BigInt round_half_even(const BigInt& numerator, const BigInt& denominator);

}  // namespace halfpixel::reference
