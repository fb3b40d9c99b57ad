// Below, u is the unit roundoff 2^-p of the working type, and a sum's magnitude is Σ|weight ·
// sample|.
#include "operators/resize/cpu/error_bounds.h"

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

// Of the dimensions that have one.
std::uint64_t product_of(const Denominators& denominators) {
  std::uint64_t product = 1;
  denominators.for_each([&](std::int64_t each) {
    product *= static_cast<std::uint64_t>(std::max<std::int64_t>(each, 1));
  });
  return product;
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

double pass_factor(const Denominators& denominators, const OutputMap& map) {
  return std::ldexp(1.0, map.exponent - std::countr_zero(product_of(denominators)));
}

EstimateBounds::EstimateBounds(const Nest& nest, const Sums& sums, const OutputMap& map, bool fused)
    : output_(facts_of(nest.output_type)),
      map_(map),
      precision_(sums.precision == WeightType::float32 ? 24 : 53),
      whole_(sums.denominators.are_whole()),
      factor_(pass_factor(sums.denominators, map)),
      ratio_(ratio_of(map)) {
  for (const AxisTaps* taps : nest.all_taps()) {
    gain_ *= taps->gain;
    negative_weights_ = negative_weights_ || taps->has_negative_weights;
  }
  if (sums.weight_error != 0) {
    // The weights' errors sum to zero, so they act on each sample's distance from the middle of its
    // 8-bit range. The other pass then magnifies that by its gain.
    const double own_gain = (sums.ends_down_columns ? nest.x : nest.y).taps->gain;
    weight_error_ = 127.5 * sums.weight_error * (gain_ / own_gain) * ratio_ * kSecondOrder;
    gain_ *= 1 + sums.weight_error;
  }
  const std::uint64_t product = product_of(sums.denominators);
  denominator_ = static_cast<double>(product);
  odd_denominator_ = static_cast<double>(product >> std::countr_zero(product));
  offset_ = map.input_zero == 0 ? 0 : -static_cast<double>(map.input_zero) * ratio_;
  divisor_ = odd_denominator_ * static_cast<double>(map.denominator);
  if (fused && whole_ && output_.is_int() && precision_ == 24 && ratio_ == 1 &&
      sums.ends_down_columns && nest.y.taps != nullptr) {
    early_growth_ =
        gain_ / nest.y.taps->gain * (denominator_ / static_cast<double>(sums.denominators.y));
  }

  // The scale rounds as a float64 twice and a bracket's once more, or else to float32 once; then
  // come the product and the sum, and per_element adds its error in a step of its own.
  const double last_roundings = precision_ == 24 ? (fused ? 2 : 3) : 7;
  relative_error_ = (sums.roundings + last_roundings) * std::ldexp(kSecondOrder, -precision_);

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
  return largest_result(range) * relative_error_ + weight_error_;
}

double EstimateBounds::largest_sum(const SampleRange& range) const {
  return (range.largest * gain_ + std::abs(static_cast<double>(map_.input_zero))) * denominator_;
}

// Exact sums: every partial sum is a whole number of quanta, and below 2^p of them. Gives what to
// take off each sample, besides its zero point, to make that so.
std::optional<double> EstimateBounds::exact_centre(const SampleRange& range) const {
  const auto zero = static_cast<double>(map_.input_zero);
  const double limit = range.quantum * static_cast<double>(std::int64_t{1} << precision_);
  const auto fits = [&](double sum) { return sum * (1 + 0x1p-20) <= limit; };
  if (!whole_ || map_.numerator != 1) return std::nullopt;
  if (fits(largest_sum(range))) return 0;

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
  // Exact multiplication: the inverse errs by at most u/2, and the sums have a bit to spare.
  if (precision_ == 53 && output_.is_float() && output_.bits == 32 &&
      std::abs(std::fma(-rounding.scale, divisor_, 1)) <= 0x1p-54 &&
      2 * largest_sum(range) <= limit * range.quantum) {
    rounding.method = Rounding::Method::multiply;
    return rounding;
  }
  rounding.method = Rounding::Method::divide;
  rounding.scale = inverse_high_;
  rounding.scale_low = inverse_low_;
  return rounding;
}

double EstimateBounds::least_exact_quantum(const SampleRange& range) const {
  int exponent = 0;
  std::frexp(range.largest * gain_ * denominator_ * (1 + 0x1p-19), &exponent);
  return std::ldexp(1.0, exponent - precision_);
}

bool EstimateBounds::may_cancel(const SampleRange& range) const {
  return range.negative || negative_weights_ || offset_ != 0 || weight_error_ != 0;
}

// An estimate is more than 2^-53 of itself from the next, so one of at least `least` in size errs
// by fewer than `reach` units in its last place. Its low 29 bits say how far it is from a boundary
// of float32, which has them at 2^28.
Rounding EstimateBounds::guarded(const SampleRange& range) const {
  // About as many estimates of normal data then fail for their size as for their low bits.
  constexpr double kSmallShare = 0x1p-13;
  constexpr double kLeastNormal = 0x1p-125;  // Subnormals have other boundaries.
  Rounding rounding = common(Rounding::Method::guarded, range);
  const bool cancels = may_cancel(range);
  (cancels ? rounding.error_floor : rounding.error) =
      cancels ? largest_error(range) : relative_error_;
  const double least = std::max(cancels ? largest_result(range) * kSmallShare : 0, kLeastNormal);
  const double reach = std::ceil(relative_error_ * 0x1p53 / (cancels ? kSmallShare : 1)) + 1;
  // The boundary below a power of two is only 2^27 units from it. A reach that could span that
  // takes all the low bits instead, and fails every estimate.
  const auto units = static_cast<std::uint64_t>(reach < 0x1p26 ? reach : 0x1p28);
  // Where nothing cancels, an estimate of 0 is right. Taking 1 off its high word lets it pass.
  const std::uint64_t high_shift = cancels ? 0 : 0xFFFFFFFF;
  const std::uint64_t high_least = (std::bit_cast<std::uint64_t>(least) >> 32U) + 1;
  rounding.guard = {.shift = high_shift << 32U | ((1U << 28U) + units),
                    .least = high_least << 32U | (2 * units + 1)};
  return rounding;
}

Rounding EstimateBounds::bracket(const SampleRange& range) const {
  if (precision_ == 53 && output_.is_float() && output_.bits == 32 && offset_ == 0) {
    return guarded(range);
  }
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
  if (!may_cancel(range)) {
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
