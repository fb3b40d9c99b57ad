#include "cuda/arithmetic.h"

#include <climits>
#include <cmath>
#include <cstdlib>

namespace halfpixel::cuda {
namespace {

cpu::Sums sums_for(const cpu::Nest& nest, cpu::WeightType precision, bool ends_down_columns) {
  cpu::Sums sums{.precision = precision,
                 .denominators = cpu::choose_denominators(nest, precision),
                 .ends_down_columns = ends_down_columns};
  sums.roundings =
      cpu::slice_roundings(nest) +
      cpu::float_pass_roundings(nest.x, sums.denominators.x, precision, /*fused=*/true) +
      cpu::float_pass_roundings(nest.y, sums.denominators.y, precision, /*fused=*/true);
  return sums;
}

}  // namespace

Arithmetic::Arithmetic(const cpu::Nest& nest, const OutputMap& map, cpu::WeightType precision,
                       bool ends_down_columns)
    : input_type_(nest.input_type),
      output_type_(nest.output_type),
      map_(map),
      sums_(sums_for(nest, precision, ends_down_columns)),
      bounds_(nest, sums_, map, /*fused=*/true),
      factor_(cpu::pass_factor(sums_.denominators, map)) {}

std::optional<SingleRounding> Arithmetic::single_rounding() const {
  const cpu::SampleRange range = cpu::range_before_scan(input_type_);
  // An estimate becomes an int32 with 16 bits of fraction, and the scale may not underflow.
  if (bounds_.largest_result(range) >= 0x1p14 || std::abs(map_.exponent) > 40) return std::nullopt;
  const std::optional<cpu::Rounding> exact = bounds_.exact(range);
  if (!exact && bounds_.largest_error(range) > 0x1p-6) return std::nullopt;

  const cpu::Rounding chosen = exact ? *exact : bounds_.bracket(range);
  const double factor = factor_ / kSingleSumUnit;
  const bool signed_output = facts_of(output_type_).is_signed_int();
  return SingleRounding{.start = exact ? static_cast<float>(chosen.offset / factor) : 0,
                        .scale = static_cast<float>(chosen.scale * factor),
                        .scale_low = static_cast<float>(chosen.scale_low * factor),
                        .offset = exact ? 0 : static_cast<float>(chosen.offset),
                        .margin = exact ? 0 : static_cast<std::int32_t>(chosen.error),
                        .zero_point = chosen.zero_point + (signed_output ? 128 : 0),
                        .sign_bits = signed_output ? 0x80808080U : 0};
}

DoubleRounding Arithmetic::double_rounding() const {
  const TypeFacts input = facts_of(input_type_);
  std::optional<cpu::Rounding> exact;
  std::int32_t spread = INT_MIN;
  if (input.is_int()) {
    exact = bounds_.exact(cpu::range_before_scan(input_type_));
    if (exact) spread = INT_MAX;
  } else {
    // Samples whose exponents differ by s are below 2^(s + precision) quanta. Their size matters
    // only to a division into integers, where the largest is the worst.
    constexpr double kQuantum = 0x1p300;
    for (int wider = 0; wider < 53; ++wider) {
      const double largest = std::ldexp(kQuantum, wider + input.precision);
      const auto found = bounds_.exact({.largest = largest, .quantum = kQuantum, .negative = true});
      if (!found) break;
      exact = found;
      // Sizes that differ by no more than this have exponents that differ by no more than `wider`.
      spread = wider << kSizeFractionBits;
    }
  }

  // The bound is affine in the largest sample, of which a size drops under 2^-20. The estimate
  // meets no more roundings than the CPU's per_element does: where sums may be exact, those of an
  // exact division; else the same.
  const cpu::Rounding chosen = exact.value_or(bounds_.per_element({}, {}));
  return {.start = exact ? chosen.offset / factor_ : 0,
          .scale = chosen.scale * factor_,
          .scale_low = chosen.scale_low * factor_,
          .offset = exact ? 0 : chosen.offset,
          .slope = bounds_.largest_error({.largest = 1 + 0x1p-20}),
          .floor = exact ? 0 : bounds_.largest_error({.largest = 0}),
          .exact_spread = spread};
}

}  // namespace halfpixel::cuda
