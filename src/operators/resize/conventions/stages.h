// Where a Resize rounds: between two passes, and at the end.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "arithmetic/choices.h"
#include "arithmetic/rounding.h"
#include "operators/quantize/conventions/evaluator.h"

namespace halfpixel::conventions {

// A clamp, after which only a type's low bits are kept.
template <class Number>
struct Saturation {
  Number low, high;
  Number type_low, type_high;
  Number modulus;

  constexpr Number operator()(Number value) const {
    value = value < low ? low : value;
    value = value > high ? high : value;
    return value + (value < type_low ? modulus : 0) - (value > type_high ? modulus : 0);
  }
};

// For SumChoices::adds_half: the whole number that a rule gives if it adds ½ in a precision. Other
// rules, and the precision `exact`, leave the value alone.
double with_half_added(double value, Rounding rounding, Precision precision);

// What is done to the result of each pass but the last.
struct BetweenPasses {
  std::optional<int> bits{};               // Fixed point, for an integer input; or else
  Precision precision = Precision::exact;  // this.
  Rounding rounding = Rounding::half_even;
  std::optional<Saturation<Int128>> saturation{};  // In whole numbers.
  Precision half_added_in = Precision::exact;

  [[nodiscard]] bool rounds() const { return bits || precision != Precision::exact; }

  // For numbers with this many fraction bits.
  template <class Number>
  [[nodiscard]] Saturation<Number> saturation_in(int fraction_bits) const {
    const auto scaled = [&](Int128 whole) { return static_cast<Number>(whole << fraction_bits); };
    const auto [low, high, type_low, type_high, modulus] =
        saturation.value_or(Saturation<Int128>{});
    return {scaled(low), scaled(high), scaled(type_low), scaled(type_high), scaled(modulus)};
  }

  [[nodiscard]] double operator()(double value) const;
};

// From a sum in the output's steps to the output's bits.
class OutputStage {
 public:
  OutputStage(const TypeFacts& type, const Choices& choices, std::int64_t zero_point);

  // Ends with a QuantizeLinear of its own, which takes sums in float32 and not in steps.
  void quantize_separately(ElementType type, const Choices& choices, double scale);
  [[nodiscard]] std::optional<double> separate_scale() const;

  [[nodiscard]] std::uint64_t encode(const BinaryNumber& sum) const;
  [[nodiscard]] std::uint64_t encode(double sum) const;

  // The bits of a sum that is within `error` of `estimate`, if that is enough to tell. The sum is a
  // fraction whose denominator is at most `denominator`.
  [[nodiscard]] std::optional<std::uint64_t> certify(double estimate, double error,
                                                     double denominator) const;

  // Whether encode() is: round, add the zero point, clamp or not, and keep the low bits. That holds
  // for every sum below 2^30 in size.
  [[nodiscard]] bool is_plain_integer() const;
  [[nodiscard]] bool is_plain_float32() const;
  [[nodiscard]] Limits clamp() const { return clamp_; }
  [[nodiscard]] std::int64_t zero_point() const { return zero_point_; }

 private:
  TypeFacts type_;
  OutputChoices choices_;
  ZeroPoint when_;
  std::int64_t zero_point_;
  Limits clamp_{};
  std::optional<QuantizeEvaluator> quantizer_;
  std::array<double, 2> parameters_{};
};

// A double that every rule rounds to the same whole number as it does a sum, if the arguments of
// OutputStage::certify() tell one.
std::optional<double> stand_in_for(double estimate, double error, double denominator);

}  // namespace halfpixel::conventions
