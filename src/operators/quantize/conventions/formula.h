// The arithmetic of one element of a quantization operator, under any choices.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "arithmetic/choices.h"
#include "core/element_type.h"
#include "operators/quantize/spec.h"

namespace halfpixel::conventions {

class QuantizeFormula {
 public:
  QuantizeFormula(const QuantizeSpec& spec, const Choices& choices);

  // Whether a zero point other than 0, anywhere in the tensor, changes the formula.
  [[nodiscard]] bool is_centred() const { return quantizer_.lowering == Lowering::centred; }
  [[nodiscard]] QuantizeFormula uncentred() const;

  // `parameters` has the scale and any zero point, or the four bounds.
  [[nodiscard]] std::uint64_t bits_of(double x, std::span<const double> parameters) const;

  // The whole number that a QuantizeLinear into integers has before it saturates or overflows, less
  // any zero point that is still to be added. It may be infinite or NaN. With a positive scale it
  // never falls as x rises.
  [[nodiscard]] double level_of(double x, double scale, double zero_point) const;
  [[nodiscard]] double still_to_add(double zero_point) const;
  [[nodiscard]] std::uint64_t bits_of_level(double level, double zero_point) const;

  // Q5, from a range that holds 0.
  [[nodiscard]] DynamicQuantization choose_quantization(float low, float high) const;

 private:
  [[nodiscard]] double whole(double value) const;
  [[nodiscard]] double stored(double real) const;
  [[nodiscard]] double shifted_quotient(double x, double scale, double zero_point) const;
  [[nodiscard]] double quotient(double x, double scale) const;
  [[nodiscard]] double level_between(double x, double low, double high, double steps) const;
  [[nodiscard]] double lowered_level(double x, double scale, double zero_point) const;
  [[nodiscard]] std::uint64_t to_small_float(double x, double scale, double zero_point) const;
  [[nodiscard]] double dequantize(double x, double scale, double zero_point) const;
  [[nodiscard]] double through_zero_point(double x, double low, double high, double bottom,
                                          double top) const;
  [[nodiscard]] double fake_quantize(double x, const FakeQuantizeBounds<double>& bounds) const;

  QuantizeSpec::Operation operation_;
  TypeFacts type_;  // Of the output.
  bool saturate_;
  TypeFacts input_;
  double steps_;  // One fewer than the levels.
  QuantizerChoices quantizer_;
  OutputChoices output_;
  Precision precision_;
  bool divides_by_empty_range_;
  std::optional<Choices> requantizer_;  // If the input is an int32 sum, and a scaling is chosen.
  std::optional<RequantizeChoices> multiplier_;  // Any other input may meet a fixed-point one.
  double lowest_ = 0;                            // Where an integer output saturates.
  double highest_ = 0;
};

// To within the rounding of the bounds to float32.
bool zero_is_a_level(double low, double high, double steps);

}  // namespace halfpixel::conventions
