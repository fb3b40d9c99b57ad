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

struct Hypothesis {
  conventions::Choices choices{};

  // Attributes that no convention sets, since they are the call itself.
  std::optional<ResizeMode> mode{};
  bool extrapolates_zero = false;
  std::optional<std::int64_t> axis{};
  std::optional<bool> saturate{};
  // This axis is left as it is, so the output is too short or too long. No variant sets it.
  std::optional<std::size_t> skipped_axis{};

  // Coordinates come from some float32 formula, so each that is near a tie may fall either way.
  bool free_ties = false;

  bool operator==(const Hypothesis&) const = default;
};

// The parts of a hypothesis that can be set apart from one another, simplest first.
enum class Slot : std::uint8_t {
  output_length,
  integer_length,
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
  nan,
  zero_weights,
  nearest_mode,
  transformation,
  antialias,
  exclude_outside,
  cubic_coeff_a,
  mode,
  policy,
  extrapolation,
  axis,
  saturate,
  edge,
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

constexpr bool sets_shape(Slot slot) { return slot == Slot::output_length || slot == Slot::policy; }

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
