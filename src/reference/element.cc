#include "reference/element.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/element_type.h"

namespace halfpixel::reference {
namespace {

static_assert(std::endian::native == std::endian::little, "load and store copy the low bytes");

BigInt power_of_two(int exponent) { return BigInt(1) << exponent; }

// The fields of an IEEE 754 format.
struct FloatFormat {
  explicit FloatFormat(const TypeFacts& type)
      : fraction_bits(type.precision - 1),
        min_exponent(type.min_exponent),
        hidden_bit(Bits{1} << fraction_bits),
        sign(Bits{1} << (type.bits - 1)),
        infinity(sign - hidden_bit),
        quiet_nan(infinity + (hidden_bit / 2)) {}

  int fraction_bits;
  int min_exponent;
  Bits hidden_bit;
  Bits sign;
  Bits infinity;
  Bits quiet_nan;
};

// numerator / denominator × 2^exponent
Value scaled(const BigInt& numerator, const BigInt& denominator, int exponent) {
  if (exponent >= 0) return {Category::finite, numerator << exponent, denominator};
  return {Category::finite, numerator, denominator << -exponent};
}

Value decode_float(Bits bits, const FloatFormat& format) {
  const bool negative = (bits & format.sign) != 0;
  const Bits magnitude = bits & ~format.sign;
  if (magnitude == 0) return {};
  if (magnitude > format.infinity) return {Category::nan};
  if (magnitude == format.infinity) {
    return {negative ? Category::negative_infinity : Category::positive_infinity};
  }
  const int field = static_cast<int>(magnitude >> format.fraction_bits);
  const Bits significand = (magnitude % format.hidden_bit) + (field > 0 ? format.hidden_bit : 0);
  const int binade = format.min_exponent + std::max(field - 1, 0);
  Value value = scaled(significand, 1, binade - format.fraction_bits);
  if (negative) value.numerator = -value.numerator;
  return value;
}

// The e for which 2^e ≤ numerator / denominator < 2^(e + 1).
int binade_of(const BigInt& numerator, const BigInt& denominator) {
  const int guess = static_cast<int>(msb(numerator)) - static_cast<int>(msb(denominator));
  const Value ratio = scaled(numerator, denominator, -guess);
  return ratio.numerator >= ratio.denominator ? guess : guess - 1;
}

Bits round_to_float(const Value& value, const TypeFacts& type) {
  const FloatFormat format(type);
  switch (value.category) {
    case Category::nan: return format.quiet_nan;
    case Category::positive_infinity: return format.infinity;
    case Category::negative_infinity: return format.sign | format.infinity;
    case Category::finite: break;
  }
  // The index after that of the greatest float encodes infinity.
  const BigInt encoding = nearest_float_index(value, type);
  const Bits bits = encoding < format.infinity ? encoding.convert_to<Bits>() : format.infinity;
  return value.numerator < 0 ? format.sign | bits : bits;
}

Bits round_to_integer(const Value& value, const TypeFacts& type) {
  const BigInt count = power_of_two(type.bits);
  const BigInt lowest = type.is_signed_int() ? -power_of_two(type.bits - 1) : BigInt(0);
  const BigInt highest = lowest + count - 1;
  BigInt whole = value.category == Category::positive_infinity ? highest : lowest;
  if (value.category == Category::finite) {
    whole = std::clamp(round_half_even(value.numerator, value.denominator), lowest, highest);
  }
  if (whole < 0) whole += count;
  return whole.convert_to<Bits>();
}

}  // namespace

Value Value::of(const Fraction& fraction) {
  return {Category::finite, boost::multiprecision::numerator(fraction),
          boost::multiprecision::denominator(fraction)};
}

Fraction Value::fraction() const { return {numerator, denominator}; }

Bits load(const void* element, ElementType type) {
  Bits bits = 0;
  std::memcpy(&bits, element, facts_of(part_type(type)).bytes());
  return bits;
}

void store(Bits bits, ElementType type, void* element) {
  std::memcpy(element, &bits, facts_of(part_type(type)).bytes());
}

Value decode(Bits bits, ElementType type) {
  const TypeFacts facts = facts_of(part_type(type));
  if (facts.is_float()) return decode_float(bits, FloatFormat(facts));
  if (facts.kind == Kind::boolean) return {Category::finite, bits != 0 ? 1 : 0};
  const bool negative = facts.is_signed_int() && (bits >> (facts.bits - 1)) != 0;
  return {Category::finite, negative ? BigInt(bits) - power_of_two(facts.bits) : BigInt(bits)};
}

Bits round_to(const Value& value, ElementType type) {
  const TypeFacts facts = facts_of(part_type(type));
  if (facts.is_float()) return round_to_float(value, facts);
  if (facts.is_int()) return round_to_integer(value, facts);
  return value.category != Category::finite || value.numerator != 0 ? 1 : 0;
}

BigInt nearest_float_index(const Value& value, const TypeFacts& type) {
  if (value.numerator == 0) return 0;
  const int fraction_bits = type.precision - 1;
  const BigInt magnitude = abs(value.numerator);
  const int binade = std::max(binade_of(magnitude, value.denominator), type.min_exponent);
  const Value last_places = scaled(magnitude, value.denominator, fraction_bits - binade);
  // A significand that rounds up carries into the exponent.
  return (BigInt(binade - type.min_exponent) << fraction_bits) +
         round_half_even(last_places.numerator, last_places.denominator);
}

BigInt round_half_even(const BigInt& numerator, const BigInt& denominator) {
  BigInt whole;
  BigInt remainder;
  divide_qr(BigInt(abs(numerator)), denominator, whole, remainder);
  const BigInt twice = remainder * 2;
  if (twice > denominator || (twice == denominator && bit_test(whole, 0))) ++whole;
  return numerator < 0 ? -whole : whole;
}

}  // namespace halfpixel::reference
