#include "operators/resize/cpu/short_weights.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "operators/resize/cpu/pass_weights.h"

namespace halfpixel::cpu {
namespace {

constexpr double kLargest = std::numeric_limits<std::int16_t>::max();
// The sum of so many products with bytes stays within 31 bits.
constexpr int kMostTaps = 256;
// With a far larger gain, rounding could leave ΣW near zero.
constexpr double kMostGain = 4;

// Candidates for the largest W, tried together so that the compiler can use vectors.
constexpr int kBatch = 8;
constexpr int kMostBatches = 4;
// A further batch spares about as much in doubts as it costs, when an entry makes so many outputs.
constexpr std::int64_t kOutputsForEachBatch = 128;

float nearest_small_whole(float value) { return (value + 0x1.8p23F) - 0x1.8p23F; }

struct Candidate {
  float top = 0;
  float error = std::numeric_limits<float>::infinity();
};

// Only a search, in float32: the error is measured afterwards. `ratios` are the weights over the
// largest, and `peak` is that one. With residues r, W/ΣW − w is about (r − w·Σr)·peak/top.
Candidate best_of_batch(std::span<const float> ratios, float peak, int batch) {
  std::array<float, kBatch> tops{}, excess{}, errors{};
  // Far apart, or the residue of a small weight would hardly change. The step is near 0.38 of the
  // range.
  for (int i = 0; i < kBatch; ++i)
    tops[i] = static_cast<float>(INT16_MAX - (batch * kBatch + i) * 3129 % 8192);
  const auto residue = [](float value) { return nearest_small_whole(value) - value; };
  for (const float ratio : ratios) {
    for (int i = 0; i < kBatch; ++i) excess[i] += residue(tops[i] * ratio);
  }
  for (const float ratio : ratios) {
    const float weight = ratio * peak;
    for (int i = 0; i < kBatch; ++i) {
      errors[i] += std::abs(residue(tops[i] * ratio) - weight * excess[i]);
    }
  }
  for (int i = 0; i < kBatch; ++i) errors[i] *= peak / tops[i];
  const auto best = std::ranges::min_element(errors) - errors.begin();
  return {tops[best], errors[best]};
}

}  // namespace

ShortWeights short_weights_of(const AxisTaps& taps, std::int64_t denominator) {
  const auto fits = [](double numerator) { return std::abs(numerator) <= kLargest; };
  if (denominator != 0 && static_cast<double>(denominator) * taps.gain <= kLargest) {
    return ShortWeights::whole;
  }
  // Their sum of products with bytes must stay within 31 bits.
  if (taps.weight_bits <= 15 || (taps.weight_bits <= 23 && std::ranges::all_of(taps.high, fits))) {
    return ShortWeights::numerators;
  }
  return ShortWeights::approximate;
}

bool can_have_short_weights(const AxisTaps& taps) {
  return (taps.width <= kMostTaps && taps.gain <= kMostGain) ||
         short_weights_of(taps, 0) == ShortWeights::numerators;
}

// As measured. The worst entry is one that the search cannot help, with a weight below one unit.
double usual_short_weight_error(const AxisTaps& taps) {
  return (taps.has_negative_weights ? 0.9 : 0.45) / kLargest;
}

double approximate_weights(const AxisTaps& taps, std::int64_t outputs, std::ptrdiff_t stride,
                           std::span<std::int16_t> weights, std::span<float> scales) {
  const auto batches = static_cast<int>(
      std::clamp<std::int64_t>(outputs / taps.size() / kOutputsForEachBatch, 1, kMostBatches));
  std::array<float, kMostTaps> ratios{};
  // Only the worst entry counts, so the search stops once an entry is no worse than that.
  double worst = 0;
  for (std::ptrdiff_t j = 0; j < taps.size(); ++j) {
    const std::span numerators(taps.high.data() + j * taps.stride, taps.count[j]);
    const double inverse = taps.inverse_high[j];
    double largest = 0;
    for (const double numerator : numerators) largest = std::max(largest, std::abs(numerator));
    const double to_ratio = 1 / largest;
    std::ranges::transform(numerators, ratios.begin(),
                           [&](double each) { return static_cast<float>(each * to_ratio); });
    Candidate best;
    for (int batch = 0; batch < batches && best.error > worst; ++batch) {
      const Candidate next = best_of_batch(std::span(ratios).first(numerators.size()),
                                           static_cast<float>(largest * inverse), batch);
      if (next.error < best.error) best = next;
    }

    std::int16_t* whole = weights.data() + j * stride;
    int sum = 0;
    for (std::size_t t = 0; t < numerators.size(); ++t) {
      whole[t] = static_cast<std::int16_t>(nearest_whole(numerators[t] * to_ratio * best.top));
      sum += whole[t];
    }
    const double scale = 1.0 / sum;
    double error = 0;
    for (std::size_t t = 0; t < numerators.size(); ++t) {
      error += std::abs(whole[t] * scale - numerators[t] * inverse);
    }
    scales[j] = static_cast<float>(scale);
    worst = std::max(worst, error);
  }
  // Each of 256 terms is at most 4, and was computed with fewer than 8 roundings.
  return worst + 0x1p-40;
}

}  // namespace halfpixel::cpu
