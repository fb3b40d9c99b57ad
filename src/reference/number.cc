#include "reference/number.h"

#include <utility>

#include "core/element_type.h"
#include "reference/small_float.h"

namespace halfpixel::reference {
namespace {

Number not_a_number() { return {{Category::nan}}; }

Number infinity(bool negative) {
  return {{negative ? Category::negative_infinity : Category::positive_infinity}, negative};
}

Number zero(bool negative) { return {{}, negative}; }

// NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): the type is a float of at most 64 bits.
Bits sign_bit(ElementType type) { return Bits{1} << (facts_of(type).bits - 1); }

}  // namespace

Number Number::of(Value value) {
  const bool negative = value.category == Category::finite
                            ? value.numerator < 0
                            : value.category == Category::negative_infinity;
  return {std::move(value), negative};
}

Number Number::whole(const BigInt& value) { return of({Category::finite, value}); }

Number number_of(Bits bits, ElementType type) {
  const TypeFacts facts = facts_of(type);
  if (facts.is_small_float()) return decode_small_float(bits, type);
  if (facts.is_int()) return Number::of(decode(bits, type));
  return {decode(bits, type), (bits & sign_bit(type)) != 0};
}

Bits bits_of(const Number& number, ElementType type) {
  return number.is_zero() && number.negative ? sign_bit(type) : round_to(number.value, type);
}

Number rounded(const Number& number, ElementType type) {
  return number_of(bits_of(number, type), type);
}

Number nearest_whole(const Number& number) {
  if (!number.is_finite()) return number;
  return {{Category::finite, round_half_even(number.value.numerator, number.value.denominator)},
          number.negative};
}

Number operator-(const Number& number) {
  if (number.is_infinite()) return infinity(!number.negative);
  return {{number.value.category, -number.value.numerator, number.value.denominator},
          !number.negative};
}

Number operator+(const Number& left, const Number& right) {
  if (left.is_nan() || right.is_nan()) return not_a_number();
  if (left.is_infinite() && right.is_infinite() && left.negative != right.negative) {
    return not_a_number();
  }
  if (left.is_infinite()) return left;
  if (right.is_infinite()) return right;
  if (left.is_zero() && right.is_zero()) return zero(left.negative && right.negative);
  const Value& a = left.value;
  const Value& b = right.value;
  return Number::of({Category::finite, a.numerator * b.denominator + b.numerator * a.denominator,
                     a.denominator * b.denominator});
}

Number operator-(const Number& left, const Number& right) { return left + -right; }

Number operator*(const Number& left, const Number& right) {
  if (left.is_nan() || right.is_nan()) return not_a_number();
  const bool negative = left.negative != right.negative;
  if (left.is_infinite() || right.is_infinite()) {
    return left.is_zero() || right.is_zero() ? not_a_number() : infinity(negative);
  }
  return {{Category::finite, left.value.numerator * right.value.numerator,
           left.value.denominator * right.value.denominator},
          negative};
}

// By the exact reciprocal, under which 0/0 and ∞/∞ both become 0·∞.
Number operator/(const Number& left, const Number& right) {
  if (right.is_nan()) return not_a_number();
  if (right.is_zero()) return left * infinity(right.negative);
  if (right.is_infinite()) return left * zero(right.negative);
  const auto& [category, top, bottom] = right.value;
  return left * Number::of({category, right.negative ? -bottom : bottom, abs(top)});
}

bool operator<(const Number& left, const Number& right) {
  // Equal infinities differ by NaN.
  const Number difference = left - right;
  return !difference.is_nan() && !difference.is_zero() && difference.negative;
}

bool operator<=(const Number& left, const Number& right) {
  return !left.is_nan() && !right.is_nan() && !(right < left);
}

}  // namespace halfpixel::reference
