// Division by a number that a plan fixes. A GPU has no instruction for it.
#pragma once

#include "cuda/kernels/portable.h"

namespace halfpixel::cuda {

// Kernels count elements and threads in 32 bits, with one to spare.
inline constexpr std::int64_t kMostElements = (std::int64_t{1} << 31) - 1;

// For n < 2^31 and 2^(s − 1) < d <= 2^s, let m = ⌊2^(32 + s) / d⌋ + 1. Then n·m / 2^(32 + s)
// exceeds n/d by less than 2^-s <= 1/d, so they have the same floor. m has 33 bits, and its top one
// is implied.
class Divisor {
 public:
  struct Result {
    std::uint32_t quotient, remainder;
  };

  Divisor() = default;

  // From 1 to kMostElements.
  explicit Divisor(std::int64_t value)
      : value_(static_cast<std::uint32_t>(value)),
        shift_(std::bit_width(value_ - 1)),
        factor_(static_cast<std::uint32_t>((std::uint64_t{1} << (32 + shift_)) / value_ + 1)) {}

  [[nodiscard]] HALFPIXEL_DEVICE std::uint32_t value() const { return value_; }

  [[nodiscard]] HALFPIXEL_DEVICE Result divide(std::uint32_t number) const {
    const auto high = static_cast<std::uint32_t>((std::uint64_t{number} * factor_) >> 32);
    const std::uint32_t quotient = (high + number) >> shift_;
    return {quotient, number - quotient * value_};
  }

  // Takes the lowest digit off a number of mixed radix.
  HALFPIXEL_DEVICE std::uint32_t take_digit(std::uint32_t& number) const {
    const Result result = divide(number);
    number = result.quotient;
    return result.remainder;
  }

 private:
  std::uint32_t value_ = 1;
  std::uint32_t shift_ = 0;
  std::uint32_t factor_ = 1;
};

}  // namespace halfpixel::cuda
