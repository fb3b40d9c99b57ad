// Below, u is the unit roundoff 2^-p of the working type, and a sum's magnitude is Σ|weight ·
// sample|.
#include "cpu/resize/error_bounds.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

namespace halfpixel::cpu {
namespace {

// k roundings err by (1 + u)^k − 1 of the magnitude, which is under k·u times this while
// k·u < 2^-9. It also covers the few roundings made in working out a bound.
constexpr double kSecondOrder = 1 + 0x1p-8;

double ratio_of(const OutputMap& map) {
  return std::ldexp(static_cast<double>(map.numerator) / static_cast<double>(map.denominator),
                    map.exponent);
}

// The roundings that a term meets in one pass.
double pass_roundings(const Dimension& dimension, std::int64_t denominator, WeightType type,
                      bool fused) {
  if (dimension.taps == nullptr) return 0;
  if (type == WeightType::int16) {
    // An integer sum is exact. It may round on becoming a float, and then meet a rounded scale.
    if (denominator != 0) return 0;
    return dimension.taps->weight_bits <= 16 ? 2 : 3;
  }
  // A float64 weight is a rounded numerator times the rounded inverse of a rounded sum. A float32
  // weight is that, rounded once more. Each addition rounds, and without FMA so does each product.
  const double in_weight = denominator != 0 ? 0 : type == WeightType::float32 ? 1 : 4;
  return in_weight + dimension.width() + (fused ? 0 : 1);
}

double all_roundings(const Nest& nest, const Strategy& strategy, bool fused) {
  const auto type = [&](bool is_first) {
    return strategy.from_bytes && is_first ? WeightType::int16 : strategy.precision;
  };
  // The slices' weights round to float64 and to the working type, and each product rounds.
  const double outer = nest.outer.empty() ? 0 : nest.outer_taps() + 2;
  return outer +
         pass_roundings(nest.x, strategy.denominators.x, type(!strategy.vertical_first), fused) +
         pass_roundings(nest.y, strategy.denominators.y, type(strategy.vertical_first), fused);
}

// In units of u² times the magnitude. A product of pairs errs by 14, and leaves a low part below
// 5u. The low sum therefore stays below (taps + 5)u, and two additions to it round at each tap.
// The weights err by 16, and multiplying by the inverse of their sum by 8.
double wide_pass_error(double taps) { return 2 * taps * (taps + 5) + 40; }

}  // namespace

SampleRange range_before_scan(ElementType type) {
  const TypeFacts facts = facts_of(type);
  if (facts.is_float()) return {};
  return {.largest = static_cast<double>(std::max(highest_integer(facts), -lowest_integer(facts))),
          .quantum = 1,
          .negative = facts.is_signed_int()};
}

bool can_be_estimated(const Nest& nest, const OutputMap& map) {
  std::int64_t weight_bits = 0;
  double gain = 1;
  for (const AxisTaps* taps : nest.all_taps()) {
    weight_bits += taps->weight_bits;
    gain *= taps->gain;
  }
  return weight_bits <= 600 && gain <= 0x1p30 && nest.outer_taps() <= 0x1p40 &&
         std::abs(map.exponent) <= 200;
}

EstimateBounds::EstimateBounds(const Nest& nest, const Strategy& strategy, const OutputMap& map,
                               bool fused)
    : output_(facts_of(nest.output_type)),
      map_(map),
      precision_(strategy.precision == WeightType::float32 ? 24 : 53),
      ratio_(ratio_of(map)) {
  for (const AxisTaps* taps : nest.all_taps()) {
    gain_ *= taps->gain;
    negative_weights_ = negative_weights_ || taps->has_negative_weights;
  }
  std::uint64_t product = 1;
  const auto include = [&](std::int64_t denominator) {
    whole_ = whole_ && denominator != 0;
    product *= static_cast<std::uint64_t>(std::max<std::int64_t>(denominator, 1));
  };
  include(strategy.denominators.x);
  include(strategy.denominators.y);
  std::ranges::for_each(strategy.denominators.outer, include);
  const int twos = std::countr_zero(product);
  denominator_ = static_cast<double>(product);
  odd_denominator_ = static_cast<double>(product >> twos);
  factor_ = std::ldexp(1.0, map.exponent - twos);
  offset_ = map.input_zero == 0 ? 0 : -static_cast<double>(map.input_zero) * ratio_;
  divisor_ = odd_denominator_ * static_cast<double>(map.denominator);
  if (fused && whole_ && output_.is_int() && precision_ == 24 && ratio_ == 1 &&
      !strategy.vertical_first && nest.y.taps != nullptr) {
    early_growth_ =
        gain_ / nest.y.taps->gain * (denominator_ / static_cast<double>(strategy.denominators.y));
  }

  // The scale rounds as a float64 twice and a bracket's once more, or else to float32 once; then
  // come the product and the sum, and per_element adds its error in a step of its own.
  const double last_roundings = precision_ == 24 ? (fused ? 2 : 3) : 7;
  relative_error_ = (all_roundings(nest, strategy, fused) + last_roundings) *
                    std::ldexp(kSecondOrder, -precision_);

  // Rounded down, so that both parts are positive and an infinite sum stays infinite.
  const auto narrow = [&](double value) {
    return precision_ == 24 ? static_cast<float>(value) : value;
  };
  inverse_high_ = narrow(1 / divisor_);
  if (std::fma(-inverse_high_, divisor_, 1) < 0) {
    inverse_high_ = precision_ == 24 ? std::nextafter(static_cast<float>(inverse_high_), 0.0F)
                                     : std::nextafter(inverse_high_, 0.0);
  }
  inverse_low_ = std::fma(-inverse_high_, divisor_, 1) / divisor_;
}

Rounding EstimateBounds::common(Rounding::Method method, const SampleRange& range) const {
  return {.method = method,
          .scale = static_cast<double>(map_.numerator) / divisor_,
          .offset = offset_,
          .zero_point = static_cast<std::int32_t>(map_.output_zero),
          .non_finite = range.non_finite};
}

double EstimateBounds::largest_result(const SampleRange& range) const {
  return range.largest * gain_ * ratio_ + std::abs(offset_);
}

double EstimateBounds::largest_error(const SampleRange& range) const {
  return largest_result(range) * relative_error_;
}

// Exact sums: every partial sum is a whole number of quanta, and below 2^p of them. Gives what to
// take off each sample, besides its zero point, to make that so.
std::optional<double> EstimateBounds::exact_centre(const SampleRange& range) const {
  const auto zero = static_cast<double>(map_.input_zero);
  const double limit = range.quantum * static_cast<double>(std::int64_t{1} << precision_);
  const auto fits = [&](double largest_sum) { return largest_sum * (1 + 0x1p-20) <= limit; };
  if (!whole_ || map_.numerator != 1) return std::nullopt;
  if (fits((range.largest * gain_ + std::abs(zero)) * denominator_)) return 0;

  // With no negative sample, the negative weights, which sum to (1 − G)/2, are all that can lower a
  // sum. Starting from the middle gains a bit; an even centre leaves ties as they are.
  const double centre = (range.largest + 1) / 2 - 2 * std::floor(zero / 2);
  const double reach = range.largest * gain_ / 2 + std::abs(range.largest / 2 - (centre + zero));
  if (early_growth_ != 0 && !range.negative && fits(range.largest * early_growth_) &&
      fits(reach * denominator_)) {
    return centre;
  }
  return std::nullopt;
}

std::optional<Rounding> EstimateBounds::exact(const SampleRange& range) const {
  const std::optional<double> centre = exact_centre(range);
  if (!centre) return std::nullopt;
  Rounding rounding = common(Rounding::Method::as_is, range);
  // Never −0, which a sum of zeros would keep.
  rounding.offset = 0 - (static_cast<double>(map_.input_zero) + *centre) * denominator_ * factor_;
  rounding.zero_point += static_cast<std::int32_t>(*centre);
  if (divisor_ == 1) return rounding;

  // Exact division: the divisor, times the odd part of any rounding boundary, is below 2^(p − 3).
  const auto limit = static_cast<double>(std::int64_t{1} << precision_);
  double boundary = 4;  // Where the output is the working type, there is no second rounding.
  if (output_.is_int()) {
    const auto span = static_cast<double>(highest_integer(output_) - lowest_integer(output_));
    boundary = 2 * (std::min(largest_result(range), span) + std::abs(*centre)) + 3;
  } else if (output_.precision < precision_) {
    boundary = static_cast<double>(std::int64_t{2} << output_.precision);
  }
  if (boundary * divisor_ >= limit / 8) return std::nullopt;
  rounding.method = Rounding::Method::divide;
  rounding.scale = inverse_high_;
  rounding.scale_low = inverse_low_;
  return rounding;
}

Rounding EstimateBounds::bracket(const SampleRange& range) const {
  Rounding rounding = common(Rounding::Method::bracket, range);
  if (precision_ == 24 && output_.bits == 8) {
    // One unit covers the rounding to a whole number, and that of the 1/2 as part of the sum.
    const double reach = std::ceil(largest_error(range) * 0x1p16) + 1;
    rounding.method = Rounding::Method::fixed_point;
    rounding.scale *= 0x1p16;
    rounding.offset = (offset_ + 0.5) * 0x1p16 + reach;
    rounding.error = 2 * reach;
    return rounding;
  }
  rounding.high_scale = rounding.scale;
  if (!range.negative && !negative_weights_ && offset_ == 0) {
    // Nothing cancels, so each sum is its own magnitude.
    rounding.high_scale *= 1 + relative_error_;
    rounding.scale *= 1 - relative_error_;
  } else {
    rounding.high_offset = offset_ + largest_error(range);
    rounding.offset = offset_ - largest_error(range);
  }
  return rounding;
}

Rounding EstimateBounds::per_element(const SampleRange& range, Rows magnitudes) const {
  Rounding rounding = common(Rounding::Method::per_element, range);
  rounding.error = relative_error_ * rounding.scale;
  rounding.error_floor = relative_error_ * std::abs(offset_);
  rounding.magnitudes = magnitudes;
  return rounding;
}

WideBounds::WideBounds(const Nest& nest, const OutputMap& map) {
  double error = wide_pass_error(nest.x.width()) + wide_pass_error(nest.y.width());
  if (!nest.outer.empty()) {
    // A slice's weight is two products of pairs for each dimension.
    error += wide_pass_error(1) + nest.outer_taps() * wide_pass_error(2) +
             40.0 * static_cast<double>(nest.outer.size());
  }
  // Taking off the zero point, the ratio, and adding the error to the low part.
  constexpr double kLastSteps = 32;
  const auto numerator = static_cast<double>(map.numerator);
  auto denominator = static_cast<double>(map.denominator);
  const double ratio = numerator / denominator;
  rounding_.output = facts_of(nest.output_type);
  rounding_.input_zero = static_cast<double>(map.input_zero);
  rounding_.scale = std::ldexp(ratio, map.exponent);
  rounding_.scale_low =
      std::ldexp(std::fma(-ratio, denominator, numerator) / denominator, map.exponent);
  rounding_.error = (error + kLastSteps) * 0x1p-106 * kSecondOrder * rounding_.scale;
  rounding_.error_floor = kLastSteps * 0x1p-106 * std::abs(rounding_.input_zero) * rounding_.scale;

  // No result has a larger denominator than this, in quanta; so no weight is below its inverse.
  for (const AxisTaps* taps : nest.all_taps()) {
    denominator *= taps->common_denominator != 0 ? static_cast<double>(taps->common_denominator)
                                                 : std::ldexp(1.0, taps->weight_bits);
  }
  rounding_.inverse_denominator = 1 / (denominator * kSecondOrder);
  rounding_.grain = std::ldexp(rounding_.inverse_denominator, map.exponent);
  least_safe_quantum_ = denominator * 0x1p-850;
}

WideRounding WideBounds::rounding(const SampleRange& range) const {
  WideRounding rounding = rounding_;
  rounding.grain *= range.quantum;
  // An underflow errs by 2^-1075. Even 2^40 of them, with a gain of 2^30, stay under 2^-1000; and
  // that is lost in the bound on any magnitude above 2^-850.
  if (range.quantum != 0 && range.quantum < least_safe_quantum_) rounding.error_floor += 0x1p-1000;
  return rounding;
}

}  // namespace halfpixel::cpu
