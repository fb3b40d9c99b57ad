// The last step of a layer: from the whole numbers that an output is made of to its bits (I2).
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "arithmetic/ratio.h"
#include "arithmetic/requantize.h"
#include "operators/layers/layer.h"
#include "operators/quantize/conventions/formula.h"

namespace halfpixel::layers {

// What one output is made of. Each code is less its zero point.
//
//   products   first: Σ x·w, without the bias
//   mean       first: Σ x; or if sums_in_float32(), the bits of that sum
//   two_codes  first and second: the two codes
//   one_code   first: the code; second: the number of its input, or kConstant
struct Terms {
  static constexpr std::int64_t kConstant = -1;  // A Pad's.

  std::int64_t first = 0;
  std::int64_t second = 0;
  std::int64_t place = 0;  // Of the output, in memory.
};

bool sums_in_float32(const Layer& layer, const conventions::Choices& choices);

// The int32 that a sum becomes by way of float32.
std::uint64_t float32_sum_bits(double sum);

// (Π first + Π second) / divisor, where each factor is exact. No such product leaves the range of
// doubles: it has at most three float32 factors and a whole number below 2^53.
struct Real {
  std::array<double, 4> first{0, 1, 1, 1};
  std::array<double, 4> second{0, 1, 1, 1};
  double divisor = 1;

  [[nodiscard]] conventions::Ratio exactly() const;
};

// A real result in steps of the output, before any clamp.
struct Estimate {
  double steps = 0;
  double error = 0;  // At most.
};

// Making one is cheap. Call it in the default floating-point environment.
class Finisher {
 public:
  // The layer must outlive it. It reads no weights.
  Finisher(const Layer& layer, const conventions::Choices& choices);

  [[nodiscard]] std::uint64_t bits(const Terms& terms) const;

  // These follow the choices of the sum and the bias, but scale exactly.
  [[nodiscard]] Estimate estimate(const Terms& terms) const;
  [[nodiscard]] Real real(const Terms& terms) const;  // Of a Sigmoid or a Tanh, its argument.

  // Rounds, saturates and clamps a number of steps.
  [[nodiscard]] std::uint64_t encode(double steps) const;

  // Of a product or a mean: M's scales, and the bias as the whole number that joins an integer sum.
  [[nodiscard]] conventions::Scales scales(std::int64_t place) const;
  [[nodiscard]] double whole_bias(std::int64_t place) const;
  [[nodiscard]] double real_bias(std::int64_t place) const;
  [[nodiscard]] bool has_whole_bias(std::int64_t place) const;  // whole_bias() is then exact.

  // The codes that the clamp leaves.
  [[nodiscard]] std::int64_t lowest() const { return static_cast<std::int64_t>(low_); }
  [[nodiscard]] std::int64_t highest() const { return static_cast<std::int64_t>(high_); }

 private:
  [[nodiscard]] double parameter(const Spread& spread, std::int64_t place) const;
  [[nodiscard]] double count(std::int64_t place) const;
  [[nodiscard]] std::int64_t accumulated(const Terms& terms) const;
  [[nodiscard]] Real real_of_code(const Terms& terms) const;

  [[nodiscard]] std::uint64_t clamped(std::uint64_t bits) const;
  [[nodiscard]] std::uint64_t encode(const BinaryNumber& steps) const;
  [[nodiscard]] std::uint64_t encode_real(const conventions::Ratio& real) const;
  [[nodiscard]] std::uint64_t exact_bits(const Terms& terms) const;

  // In conventions/finish.cc. The first is absent where the choices leave this layer exact.
  [[nodiscard]] std::optional<std::uint64_t> chosen_bits(const Terms& terms) const;
  [[nodiscard]] std::uint64_t requantized(double sum, const conventions::Scales& scales) const;
  [[nodiscard]] std::uint64_t bits_of_products(const Terms& terms) const;
  [[nodiscard]] std::uint64_t bits_of_sum(const Terms& terms) const;
  [[nodiscard]] std::uint64_t bits_of_mean(const Terms& terms) const;
  [[nodiscard]] float in_float32(const Terms& terms) const;

  const Layer& layer_;
  conventions::Choices choices_;
  TypeFacts type_;
  bool is_answer_;                                         // The choices change nothing here.
  std::optional<conventions::QuantizeFormula> quantizer_;  // For Scaling::float32_steps.
  // The values of the outputs at the ends of the clamp.
  double low_ = -kUnbounded;
  double high_ = kUnbounded;
};

}  // namespace halfpixel::layers
