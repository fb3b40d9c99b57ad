#include "cuda/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace halfpixel::cuda {
namespace {

// Beyond any difference of two float32 exponents, and of zero's.
constexpr int kAnySpread = 1000;

cpu::Sums sums_for(const cpu::Nest& nest, cpu::WeightType precision) {
  cpu::Sums sums{.precision = precision, .denominators = cpu::choose_denominators(nest, precision)};
  sums.roundings =
      cpu::slice_roundings(nest) +
      cpu::float_pass_roundings(nest.x, sums.denominators.x, precision, /*fused=*/true) +
      cpu::float_pass_roundings(nest.y, sums.denominators.y, precision, /*fused=*/true);
  return sums;
}

// A whole number over the denominator, or with none, the weight to within one rounding.
double weight_of(const AxisTaps& taps, std::size_t output, int tap, std::int64_t denominator) {
  const std::size_t index = output * taps.stride + tap;
  const double high = taps.high[index];
  const double inverse = taps.inverse_high[output];
  if (denominator != 0) {
    return cpu::nearest_whole(high * (inverse * static_cast<double>(denominator)));
  }
  const double low = taps.low.empty() ? 0 : taps.low[index];
  return std::fma(high, inverse, high * taps.inverse_low[output] + low * inverse);
}

struct Pass {
  const AxisTaps& taps;
  std::int64_t denominator;
  double factor;
  int depth;
};

template <class Weight>
void add_filter(const Pass& pass, Filter& filter, Tables& tables) {
  const AxisTaps& taps = pass.taps;
  std::vector<Window> windows = windows_of(taps);
  std::vector<Weight> weights(windows.size() * std::max(taps.width, pass.depth));
  const std::int32_t last_start = samples_reached(taps) - pass.depth;
  for (std::size_t output = 0; output < windows.size(); ++output) {
    Window& window = windows[output];
    const int padding = std::max(window.first - last_start, 0);
    for (int tap = 0; tap < window.count; ++tap) {
      weights[(padding + tap) * windows.size() + output] =
          static_cast<Weight>(weight_of(taps, output, tap, pass.denominator) * pass.factor);
    }
    if (pass.depth != 0) window = {window.first - padding, pass.depth};
  }
  tables.add(filter.windows, windows);
  tables.add(filter.weights, weights);
}

}  // namespace

cpu::Dimension z_of(const cpu::Nest& nest) {
  return nest.outer.empty() ? cpu::Dimension{} : nest.outer.front();
}

const AxisTaps& taps_of(const cpu::Dimension& dimension) {
  static const AxisTaps kMissing = [] {
    AxisTaps taps;
    taps.first = {0};
    taps.count = {1};
    taps.numerators = taps.sums = {1};
    taps.high = taps.inverse_high = {1};
    taps.inverse_low = {0};
    taps.weight_bits = 1;
    return taps;
  }();
  return dimension.taps != nullptr ? *dimension.taps : kMissing;
}

std::int32_t samples_reached(const AxisTaps& taps) {
  std::int32_t end = 0;
  for (const Window window : windows_of(taps)) end = std::max(end, window.first + window.count);
  return end;
}

std::vector<Window> windows_of(const AxisTaps& taps) {
  std::vector<Window> windows(taps.first.size());
  for (std::size_t output = 0; output < windows.size(); ++output) {
    windows[output] = {taps.first[output], taps.count.empty() ? 1 : taps.count[output]};
  }
  return windows;
}

Arithmetic::Arithmetic(const cpu::Nest& nest, const OutputMap& map, cpu::WeightType precision)
    : nest_(nest),
      map_(map),
      sums_(sums_for(nest, precision)),
      bounds_(nest, sums_, map, /*fused=*/true) {}

std::optional<SingleRounding> Arithmetic::single_rounding() const {
  const cpu::SampleRange range = cpu::range_before_scan(nest_.input_type);
  // An estimate becomes an int32 with 16 bits of fraction, and the factor may not underflow.
  if (bounds_.largest_result(range) >= 0x1p14 || std::abs(map_.exponent) > 40) return std::nullopt;
  if (const auto exact = bounds_.exact(range)) {
    return SingleRounding{.start = static_cast<float>(exact->offset),
                          .scale = static_cast<float>(exact->scale),
                          .scale_low = static_cast<float>(exact->scale_low)};
  }
  if (bounds_.largest_error(range) > 0x1p-6) return std::nullopt;
  const cpu::Rounding fixed = bounds_.bracket(range);
  return SingleRounding{.scale = static_cast<float>(fixed.scale),
                        .offset = static_cast<float>(fixed.offset),
                        .margin = static_cast<std::int32_t>(fixed.error)};
}

DoubleRounding Arithmetic::double_rounding() const {
  const TypeFacts input = facts_of(nest_.input_type);
  std::optional<cpu::Rounding> exact;
  int spread = -kAnySpread;
  if (input.is_int()) {
    exact = bounds_.exact(cpu::range_before_scan(nest_.input_type));
    if (exact) spread = kAnySpread;
  } else {
    // Samples whose exponents differ by s are below 2^(s + precision) quanta. Their size matters
    // only to a division into integers, where the largest is the worst.
    constexpr double kQuantum = 0x1p300;
    for (int wider = 0; wider < 53; ++wider) {
      const double largest = std::ldexp(kQuantum, wider + input.precision);
      const auto found = bounds_.exact({.largest = largest, .quantum = kQuantum, .negative = true});
      if (!found) break;
      exact = found;
      spread = wider;
    }
  }

  // The bound is affine in the largest sample. The estimate meets no more roundings than the CPU's
  // per_element does: where sums may be exact, those of an exact division; else the same.
  DoubleRounding rounding{.slope = bounds_.largest_error({.largest = 1}),
                          .floor = bounds_.largest_error({.largest = 0}),
                          .exact_spread = spread};
  const cpu::Rounding chosen = exact.value_or(bounds_.per_element({}, {}));
  (exact ? rounding.start : rounding.offset) = chosen.offset;
  rounding.scale = chosen.scale;
  rounding.scale_low = chosen.scale_low;
  return rounding;
}

void Arithmetic::add_filters(ResizeJob& job, Filter ResizedAxis::* filter, int depth,
                             Tables& tables) const {
  const auto add =
      sums_.precision == cpu::WeightType::float32 ? add_filter<float> : add_filter<double>;
  const auto& [x, y, outer] = sums_.denominators;
  add({taps_of(nest_.x), x, 1, depth}, job.x.*filter, tables);
  add({taps_of(nest_.y), y, cpu::pass_factor(sums_.denominators, map_), depth}, job.y.*filter,
      tables);
  add({taps_of(z_of(nest_)), outer.empty() ? 1 : outer.front(), 1, 0}, job.z.*filter, tables);
}

}  // namespace halfpixel::cuda
