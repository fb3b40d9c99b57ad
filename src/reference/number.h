// IEEE 754 arithmetic without its rounding: fractions, with signed zeros, infinities and NaN.
#pragma once

#include "reference/element.h"

namespace halfpixel::reference {

struct Number {
  Value value;
  bool negative = false;  // The sign, which a zero has too.

  // A zero is positive.
  static Number of(Value value);
  static Number whole(const BigInt& value);

  [[nodiscard]] bool is_nan() const { return value.category == Category::nan; }
  [[nodiscard]] bool is_finite() const { return value.category == Category::finite; }
  [[nodiscard]] bool is_infinite() const { return !is_finite() && !is_nan(); }
  [[nodiscard]] bool is_zero() const { return is_finite() && value.numerator == 0; }
};

// An element of any integer or float type, small ones included.
Number number_of(Bits bits, ElementType type);

// To a float of 16 bits or more. A zero keeps its sign, and NaN is positive and quiet.
Bits bits_of(const Number& number, ElementType type);
Number rounded(const Number& number, ElementType type);

// Ties go to even, and a zero keeps its sign.
Number nearest_whole(const Number& number);

Number operator-(const Number& number);
Number operator+(const Number& left, const Number& right);
Number operator-(const Number& left, const Number& right);
Number operator*(const Number& left, const Number& right);
Number operator/(const Number& left, const Number& right);

// Both are false if either side is NaN.
bool operator<(const Number& left, const Number& right);
bool operator<=(const Number& left, const Number& right);

}  // namespace halfpixel::reference
