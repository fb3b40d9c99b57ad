#include "core/fraction.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "core/element_type.h"

namespace halfpixel {
namespace {

// ±significand × 2^exponent. It comes from the bits, so no floating-point setting can change it.
struct Dyadic {
  bool negative = false;
  std::uint64_t significand = 0;  // Odd, or zero.
  int exponent = 0;

  // The exponent of the leading bit.
  [[nodiscard]] int binade() const {
    return exponent + static_cast<int>(std::bit_width(significand)) - 1;
  }
};

Dyadic dyadic_of(double value) {
  constexpr std::uint64_t kHiddenBit = std::uint64_t{1} << 52;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const int biased = static_cast<int>((bits >> 52) & 0x7ff);
  const std::uint64_t significand = (bits & (kHiddenBit - 1)) | (biased > 0 ? kHiddenBit : 0);
  if (significand == 0) return {};
  const int zeros = std::countr_zero(significand);
  return {(bits >> 63) != 0, significand >> zeros, std::max(biased, 1) - 1075 + zeros};
}

// The exponent of a format's last place at a value.
int last_place(const Dyadic& value, const TypeFacts& format) {
  return std::max(value.binade(), format.min_exponent) - format.precision + 1;
}

// The fraction of least denominator strictly between low/2^shift and high/2^shift. Its continued
// fraction has the terms that those of the two ends share, and then the least term between theirs.
// No intermediate exceeds high + 2^shift.
template <class Int>
Fraction simplest_between(Int low, Int high, int shift) {
  Int low_denominator = Int{1} << shift;
  Int high_denominator = low_denominator;
  std::pair<Int, Int> convergent{1, 0};
  std::pair<Int, Int> previous{0, 1};
  for (bool last = false; !last;) {
    Int term = low / low_denominator;
    low -= term * low_denominator;
    high -= term * high_denominator;
    last = high > high_denominator;
    if (last) ++term;
    previous.first += term * convergent.first;
    previous.second += term * convergent.second;
    std::swap(previous, convergent);
    // Take reciprocals, which exchanges the ends.
    std::swap(low, high_denominator);
    std::swap(high, low_denominator);
  }
  return {BigInt(convergent.first), BigInt(convergent.second)};
}

}  // namespace

BigInt floor_of(const Fraction& value) {
  BigInt quotient;
  BigInt remainder;
  divide_qr(BigInt(numerator(value)), BigInt(denominator(value)), quotient, remainder);
  if (remainder.sign() < 0) --quotient;
  return quotient;
}

BigInt ceil_of(const Fraction& value) { return -floor_of(-value); }

Fraction stored_value(double value) {
  const Dyadic stored = dyadic_of(value);
  const BigInt significand(stored.significand);
  const Fraction magnitude = stored.exponent >= 0
                                 ? Fraction(significand << stored.exponent)
                                 : Fraction(significand, BigInt(1) << -stored.exponent);
  return stored.negative ? -magnitude : magnitude;
}

Fraction simplest_fraction(double value) {
  const Dyadic stored = dyadic_of(value);
  if (stored.exponent >= 0) return stored_value(value);

  // A value with a fractional part is below 2^52, so only its last bit can be beyond float32.
  constexpr TypeFacts kFloat32 = facts_of(ElementType::float32);
  const TypeFacts format =
      stored.exponent >= last_place(stored, kFloat32) ? kFloat32 : facts_of(ElementType::float64);

  // What rounds to the value lies within half a last place of it; below a power of two, where the
  // spacing halves, within a quarter. Whether a tie at either end belongs makes no difference,
  // since the value itself has a smaller denominator than both.
  const int shift = 2 - last_place(stored, format);
  const std::uint64_t quarters = stored.significand << (stored.exponent + shift);
  const bool spacing_halves = stored.significand == 1 && stored.binade() > format.min_exponent;
  const std::uint64_t low = quarters - (spacing_halves ? 1 : 2);
  const std::uint64_t high = quarters + 2;
  const Fraction magnitude = shift < 64 ? simplest_between<std::uint64_t>(low, high, shift)
                                        : simplest_between<BigInt>(low, high, shift);
  return stored.negative ? -magnitude : magnitude;
}

std::string to_text(const Fraction& value) { return value.str(); }

}  // namespace halfpixel
