// What a runtime may have done: a hypothesis, put together from variants of one cause each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "conventions/choices.h"

namespace halfpixel::diagnose {

// Which axes a Resize's lists are taken to be for.
enum class AxesReading : std::uint8_t {
  as_given,
  without_negative,  // Those that `axes` names by a negative number are left alone.
  spatial,           // `axes` is not read, and the first two are left alone.
};

// Where DynamicQuantizeLinear departs from Q5 in choosing its scale and zero point.
struct DynamicLapses {
  // The scale is range·(1/255), the zero point −low·(1/scale), and the quotient x·255·(1/range).
  bool reciprocals = false;
  bool nan_enters_range = false;
  float scale_of_zeros = 1;  // In place of a scale of 0.
  std::uint8_t nan_zero_point = 255;

  bool operator==(const DynamicLapses&) const = default;
};

struct Hypothesis {
  conventions::Choices choices{};

  // Attributes that no convention sets, since they are the call itself.
  std::optional<ResizeMode> mode{};
  bool extrapolates_zero = false;
  std::optional<std::int64_t> axis{};
  std::optional<bool> saturate{};
  std::optional<std::int64_t> levels{};
  AxesReading axes = AxesReading::as_given;
  // This axis is left as it is, so the output is too short or too long. No variant sets it.
  std::optional<std::size_t> skipped_axis{};

  // Coordinates come from some float32 formula, so each that is near a tie may fall either way.
  bool free_ties = false;
  // An NHWC crop is extrapolated at the positions that would be outside if it were NCHW.
  bool fills_as_planar = false;
  bool wraps_input = false;  // 64-bit integers become int32 on their way in.
  DynamicLapses dynamic{};

  bool operator==(const Hypothesis&) const = default;
};

// The parts of a hypothesis that can be set apart from one another, simplest first.
enum class Slot : std::uint8_t {
  output_length,
  fractional_length,
  same_shape,
  scale,
  float_coordinate,
  zero_point,
  reciprocal,
  rounding,
  precision,
  lowering,
  range,
  overflow,
  input_overflow,
  nan,
  zero_weights,
  dynamic_range,
  nearest_mode,
  transformation,
  antialias,
  exclude_outside,
  cubic_coeff_a,
  mode,
  policy,
  axes,
  extrapolation,
  axis,
  levels,
  saturate,
  edge,
  outside,
  nearest_ties,
  weight_bits,
  step,
  phase,
  between,
};
inline constexpr int kSlots = static_cast<int>(Slot::between) + 1;

struct Variant {
  Slot slot = Slot::rounding;
  Hypothesis change{};  // All but the slot is the answer's.

  bool operator==(const Variant&) const = default;
};

void apply(const Variant& variant, Hypothesis& hypothesis);
Hypothesis combine(std::span<const Variant> variants);

// The variants that a hypothesis is made of.
std::vector<Variant> split(const Hypothesis& hypothesis);

std::string_view cause_name(const Variant& variant);

constexpr bool is_attribute(Slot slot) {
  return slot >= Slot::nearest_mode && slot <= Slot::saturate;
}

constexpr bool sets_shape(Slot slot) {
  return slot == Slot::output_length || slot == Slot::policy || slot == Slot::axes;
}

// Whether the slot says how numbers are kept, as against what is computed.
constexpr bool is_arithmetic(Slot slot) {
  return slot == Slot::float_coordinate || slot == Slot::rounding || slot == Slot::precision ||
         slot >= Slot::weight_bits;
}

constexpr bool is_truncation(conventions::Rounding rounding) {
  return rounding >= conventions::Rounding::floor;
}

// Whether it turns a detail of honest arithmetic into a whole step, or into a NaN.
constexpr bool lets_errors_through(const Hypothesis& hypothesis) {
  return hypothesis.free_ties || hypothesis.choices.output.zero_weights_count ||
         (is_truncation(hypothesis.choices.output.rounding) &&
          !hypothesis.choices.output.plus_half);
}

}  // namespace halfpixel::diagnose
