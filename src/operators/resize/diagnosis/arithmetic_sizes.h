// What the rows for coordinates and for sums share: the widths to try, and how far each can err.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "arithmetic/rounding.h"
#include "operators/resize/diagnosis/rounding_bound.h"
#include "operators/resize/diagnosis/rows.h"

namespace halfpixel::diagnose::rows {

inline constexpr auto kRoundings = [] {
  using enum conventions::Rounding;
  return std::array{half_up,   floor, half_even, toward_zero,
                    half_away, ceil,  half_down, half_toward_zero};
}();

// The widths that hardware favours come first, so that they are the ones named where several fit.
inline constexpr std::array kWidths{8, 16, 10, 11, 12, 14, 15, 7,  6,  5,
                                    4, 22, 9,  13, 3,  2,  20, 18, 24, 1};

// Sums over the resized axes.
struct Extents {
  explicit Extents(Call call) {
    for (const AxisGeometry& axis : call.geometry.axes) {
      if (!axis.resized) continue;
      axes += 1;
      outputs += static_cast<double>(axis.output_length + axis.input_length);
      taps += 2 / std::min(axis.scale, 1.0);
    }
  }

  double axes = 0, outputs = 0, taps = 0;
};

inline int digits_of(conventions::Precision precision) {
  return facts_of(type_of(precision)).precision;
}

inline double unit_of(conventions::Precision precision) {
  return std::ldexp(1.0, -digits_of(precision));
}

// A row's largest_effect, from an error in the input's units. At a tie, any error is a whole step.
inline double effect_of_error(double error, Call call) {
  if (call.has_ties()) return std::numeric_limits<double>::infinity();
  const double ratio =
      call.geometry.input_quantization.scale / call.geometry.output_quantization.scale;
  return error * ratio + (call.output.is_int() ? 1 : 0);
}

// The same, from an error as a share of the largest sample.
inline double effect_of_share(double share, Call call) {
  return effect_of_error(share * call.largest_sample, call);
}

inline double effect_of_bits(double roundings, const std::optional<int>& bits, Call call) {
  return effect_of_share(std::ldexp(roundings, -bits.value_or(0)), call);
}

inline int working_digits(Call call) {
  return facts_of(working_type(call.geometry.input_type, call.geometry.output_type)).precision;
}

// Honest coordinates and weights have at least the working type's digits, and float32's.
inline bool is_wide_enough(conventions::Precision precision, Call call) {
  return digits_of(precision) >=
         std::max(working_digits(call), digits_of(conventions::Precision::float32));
}

// A type with fewer digits than the data's is seldom chosen.
inline double cost_of(conventions::Precision precision, Call call) {
  return digits_of(precision) < working_digits(call) ? cost::kOneSetting + 1 : cost::kFloat;
}

inline Nature fixed_point_nature(const std::optional<int>& bits) {
  constexpr int kLeastUsualBits = 6;
  return {.cost = bits && *bits < kLeastUsualBits ? cost::kCoarse : cost::kFixedPoint};
}

}  // namespace halfpixel::diagnose::rows
