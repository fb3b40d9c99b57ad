// A number in a precision that is chosen at run time. Each operation rounds once.
#pragma once

#include <cmath>

#include "arithmetic/rounding.h"

namespace halfpixel::conventions {

class Floating {
 public:
  Floating(double value, Precision precision)
      : value_(round_to(value, precision)), precision_(precision) {}

  [[nodiscard]] double value() const { return value_; }

  // Another number in the same precision.
  [[nodiscard]] Floating with(double value) const { return {value, precision_}; }

  friend Floating operator+(Floating a, Floating b) { return a.with(a.value_ + b.value_); }
  friend Floating operator-(Floating a, Floating b) { return a.with(a.value_ - b.value_); }
  friend Floating operator*(Floating a, Floating b) { return a.with(a.value_ * b.value_); }
  friend Floating operator/(Floating a, Floating b) { return a.with(a.value_ / b.value_); }

  friend Floating operator+(Floating a, double b) { return a + a.with(b); }
  friend Floating operator-(Floating a, double b) { return a - a.with(b); }
  friend Floating operator-(double a, Floating b) { return b.with(a) - b; }
  friend Floating operator*(double a, Floating b) { return b.with(a) * b; }
  friend Floating operator/(double a, Floating b) { return b.with(a) / b; }
  friend Floating operator-(Floating a) { return a.with(-a.value_); }

  Floating& operator+=(Floating other) { return *this = *this + other; }

  // a·b + c. In a narrower precision than float64 the product is exact, and the sum is rounded to
  // odd in double, which makes the second rounding harmless.
  friend Floating fused(Floating a, Floating b, Floating c) {
    if (type_of(a.precision_) == ElementType::float64) {
      return a.with(std::fma(a.value_, b.value_, c.value_));
    }
    const double product = a.value_ * b.value_;
    const double sum = product + c.value_;
    const double part = sum - product;
    const double lost = (product - (sum - part)) + (c.value_ - part);
    const bool even = (std::bit_cast<std::uint64_t>(sum) & 1) == 0;
    return a.with(even && std::abs(lost) > 0 ? std::nextafter(sum, lost * HUGE_VAL) : sum);
  }

 private:
  double value_;
  Precision precision_;
};

}  // namespace halfpixel::conventions
