// Two's complement integers of any fixed length, in memory that the caller owns. They wrap.
#pragma once

#include <cstdint>

#include "core/binary_number.h"

namespace halfpixel {

class Multiword {
 public:
  // The least significant limb comes first.
  constexpr Multiword(std::uint64_t* limbs, int length) : limbs_(limbs), length_(length) {}

  // The number that follows this one in memory.
  [[nodiscard]] constexpr Multiword next() const { return {limbs_ + length_, length_}; }

  constexpr void assign(Int128 value) const {
    for (int i = 0; i < length_; ++i, value >>= 64) limbs_[i] = static_cast<std::uint64_t>(value);
  }

  [[nodiscard]] constexpr bool negative() const { return (limbs_[length_ - 1] >> 63) != 0; }

  // Of a number that is not negative.
  [[nodiscard]] constexpr int bits() const {
    int top = length_ - 1;
    while (top > 0 && limbs_[top] == 0) --top;
    return 64 * top + bit_length(limbs_[top]);
  }

  constexpr void negate() const {
    bool carry = true;
    for (int i = 0; i < length_; ++i) {
      limbs_[i] = ~limbs_[i] + (carry ? 1 : 0);
      carry = carry && limbs_[i] == 0;
    }
  }

  constexpr void shift_left(int count) const {
    const int words = count / 64;
    for (int i = length_ - 1; i >= 0; --i) {
      const Uint128 pair = (Uint128{limb(i - words)} << 64) | limb(i - words - 1);
      limbs_[i] = static_cast<std::uint64_t>((pair << (count % 64)) >> 64);
    }
  }

  // Adds other × factor, where the factor is a two's complement number of its own length.
  constexpr void add_product(Multiword other, const std::uint64_t* factor, int factor_limbs) const {
    for (int k = 0; k < factor_limbs; ++k) {
      Uint128 carry = 0;
      for (int i = k; i < length_; ++i, carry >>= 64) {
        carry += Uint128{other.limbs_[i - k]} * factor[k] + limbs_[i];
        limbs_[i] = static_cast<std::uint64_t>(carry);
      }
    }
    // Read as unsigned, a negative factor is 2^(64·factor_limbs) too large.
    if ((factor[factor_limbs - 1] >> 63) != 0) subtract(other, factor_limbs);
  }

  // Uses the next number as scratch.
  constexpr void multiply(const std::uint64_t* factor, int factor_limbs) const {
    for (int i = 0; i < length_; ++i) limbs_[length_ + i] = limbs_[i];
    assign(0);
    add_product(next(), factor, factor_limbs);
  }

  // This over a positive divisor, to at least `precision` bits. It destroys both, and each needs
  // two spare bits.
  [[nodiscard]] constexpr BinaryNumber divide(Multiword divisor, int precision) const {
    BinaryNumber quotient{.negative = negative()};
    if (quotient.negative) negate();
    if (bits() == 0) return {};
    const int excess = bits() - divisor.bits();
    (excess > 0 ? divisor : *this).shift_left(excess > 0 ? excess : -excess);
    for (int bit = 0; bit <= precision; ++bit) {
      const bool fits = !less_than(divisor);
      if (fits) subtract(divisor, 0);
      quotient.magnitude = 2 * quotient.magnitude + (fits ? 1 : 0);
      shift_left(1);
    }
    quotient.exponent = excess - precision;
    quotient.inexact = bits() != 0;
    return quotient;
  }

 private:
  [[nodiscard]] constexpr std::uint64_t limb(int i) const { return i < 0 ? 0 : limbs_[i]; }

  [[nodiscard]] constexpr bool less_than(Multiword other) const {
    int i = length_ - 1;
    while (i > 0 && limbs_[i] == other.limbs_[i]) --i;
    return limbs_[i] < other.limbs_[i];
  }

  // Subtracts other × 2^(64·words).
  constexpr void subtract(Multiword other, int words) const {
    Int128 borrow = 0;
    for (int i = words; i < length_; ++i, borrow >>= 64) {
      borrow += Int128{limbs_[i]} - other.limbs_[i - words];
      limbs_[i] = static_cast<std::uint64_t>(borrow);
    }
  }

  std::uint64_t* limbs_;
  int length_;
};

}  // namespace halfpixel
