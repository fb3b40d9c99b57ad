#include "operators/resize/reference/weights.h"

#include <algorithm>
#include <map>
#include <string>

#include "halfpixel/error.h"

namespace halfpixel::reference {
namespace {

using WeightOfSample = std::map<std::int64_t, Fraction>;

Fraction half() { return Fraction(1) / 2; }

// R4
BigInt nearest_sample(const Fraction& c, NearestMode mode, const Fraction& scale) {
  switch (mode) {
    case NearestMode::round_prefer_floor: return ceil_of(c - half());
    case NearestMode::round_prefer_ceil: return floor_of(c + half());
    case NearestMode::floor: return floor_of(c);
    case NearestMode::ceil: return ceil_of(c);
    case NearestMode::opset10: break;
  }
  return scale >= 1 ? floor_of(c) : ceil_of(c);
}

// R5: K(x), for x ≥ 0.
Fraction triangle(const Fraction& x) { return x < 1 ? 1 - x : Fraction(0); }

Fraction keys_cubic(const Fraction& x, const Fraction& a) {
  if (x <= 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  if (x < 2) return a * (((x - 5) * x + 8) * x - 4);
  return 0;
}

// The overlap of a sample's cell with one of 1/s, whose centre is x away.
Fraction overlap(const Fraction& x, const Fraction& scale) {
  const Fraction low = std::max<Fraction>(x - half(), -half() / scale);
  const Fraction high = std::min<Fraction>(x + half(), half() / scale);
  return std::max<Fraction>(high - low, 0);
}

Fraction kernel(const ResizeSpec& spec, const AxisSpec& axis, const Fraction& x) {
  switch (spec.mode) {
    case ResizeMode::cubic: return keys_cubic(x, spec.cubic_coeff_a);
    case ResizeMode::area: return overlap(x, axis.scale);
    case ResizeMode::lanczos:
      return precise_lanczos_weight(numerator(x), denominator(x), spec.lobes);
    default: return triangle(x);
  }
}

// R5, up to the division by the sum.
WeightOfSample filter(const ResizeSpec& spec, const AxisSpec& axis, const Fraction& c) {
  const Fraction g = spec.antialias && axis.scale < 1 ? axis.scale : Fraction(1);
  const Fraction reach = spec.reach(axis);
  const auto first = ceil_of(c - reach).convert_to<std::int64_t>();
  const auto last = floor_of(c + reach).convert_to<std::int64_t>();

  WeightOfSample weight_of;
  for (std::int64_t k = first; k <= last; ++k) {
    const std::int64_t sample = std::clamp<std::int64_t>(k, 0, axis.input_length - 1);
    if (sample != k && spec.exclude_outside) continue;
    const Fraction x = g * abs(k - c);
    weight_of[sample] += kernel(spec, axis, x);
  }
  return weight_of;
}

// R5: each weight over the sum of them all, which may be zero.
Weights normalized(const WeightOfSample& weight_of) {
  BigInt common = 1;
  for (const auto& [sample, weight] : weight_of) {
    const BigInt own = denominator(weight);
    if (common % own != 0) common = lcm(common, own);
  }
  Weights result{{}, 0};
  for (const auto& [sample, weight] : weight_of) {
    if (weight == 0) continue;
    result.terms.push_back({sample, common / BigInt(denominator(weight)) * numerator(weight)});
    result.denominator += result.terms.back().weight;
  }
  if (result.denominator < 0) {
    result.denominator = -result.denominator;
    for (Term& term : result.terms) term.weight = -term.weight;
  }
  return result;
}

}  // namespace

Fraction coordinate(const ResizeSpec& spec, std::size_t axis, std::int64_t j) {
  const AxisSpec& along = spec.axes[axis];
  if (!along.resized) return j;
  const Fraction n = along.input_length;
  const std::int64_t m = along.output_length;
  const Fraction& s = along.scale;
  const Fraction& a = along.roi_start;
  const Fraction& b = along.roi_end;

  using enum CoordinateTransformation;
  switch (spec.transformation) {
    case half_pixel: return (j + half()) / s - half();
    case half_pixel_symmetric: return (j + half()) / s - half() + (n / 2) * (1 - m / (n * s));
    case pytorch_half_pixel: return m == 1 ? Fraction(0) : (j + half()) / s - half();
    case asymmetric: return j / s;
    case tf_half_pixel_for_nn: return (j + half()) / s;
    case align_corners: return m == 1 ? Fraction(0) : j * (n - 1) / (m - 1);
    case tf_crop_and_resize: break;
  }
  return m == 1 ? (a + b) * (n - 1) / 2 : a * (n - 1) + j * (b - a) * (n - 1) / (m - 1);
}

Weights weights(const ResizeSpec& spec, std::size_t axis, std::int64_t j) {
  const AxisSpec& along = spec.axes[axis];
  if (!along.resized) return {{{j, 1}}};

  const std::int64_t last = along.input_length - 1;
  const Fraction c = coordinate(spec, axis, j);
  const bool crop = spec.transformation == CoordinateTransformation::tf_crop_and_resize;
  if (crop && (c < 0 || c > last)) return {};

  if (spec.mode == ResizeMode::nearest) {
    const auto sample =
        nearest_sample(c, spec.nearest_mode, along.scale).convert_to<std::int64_t>();
    return {{{std::clamp<std::int64_t>(sample, 0, last), 1}}};
  }
  Weights result = normalized(filter(spec, along, c));
  if (result.denominator == 0) {
    throw Error("resize: the weights of output " + std::to_string(j) + " on axis " +
                std::to_string(axis) + ", at coordinate " + to_text(c) +
                ", sum to zero, so they cannot be divided by their sum (R5)");
  }
  return result;
}

}  // namespace halfpixel::reference
