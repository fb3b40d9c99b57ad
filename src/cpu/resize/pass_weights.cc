#include "cpu/resize/pass_weights.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace halfpixel::cpu {

bool fits_int16(const AxisTaps& taps, std::int64_t denominator) {
  constexpr double kMost = std::numeric_limits<std::int16_t>::max();
  if (denominator != 0) return static_cast<double>(denominator) * taps.gain <= kMost;
  // The numerators themselves, whose sum of products with bytes must stay within 31 bits.
  return taps.weight_bits <= 23 &&
         std::ranges::all_of(taps.high, [](double each) { return std::abs(each) <= kMost; });
}

PassWeights::PassWeights(const AxisTaps* taps, WeightType type, std::int64_t denominator,
                         double factor)
    : taps_(taps), type_(type) {
  if (taps == nullptr) {
    float32_ = {static_cast<float>(type == WeightType::float32 ? factor : 0)};
    float64_ = {factor};
    return;
  }
  // Kernels take 16-bit weights in pairs.
  stride_ = type == WeightType::int16 ? (taps->width + 1) / 2 * 2 : taps->width;
  switch (type) {
    case WeightType::int16:
      fill(int16_, denominator, 1);
      for (const double inverse : taps->inverse_high) {
        scales_.push_back(denominator != 0 ? 1 : static_cast<float>(inverse));
      }
      break;
    case WeightType::float32: fill(float32_, denominator, factor); break;
    case WeightType::float64: fill(float64_, denominator, factor); break;
    case WeightType::wide: stride_ = taps->stride; break;
  }
}

template <class Weight>
void PassWeights::fill(std::vector<Weight>& weights, std::int64_t denominator, double factor) {
  const AxisTaps& taps = *taps_;
  weights.resize(static_cast<std::size_t>(taps.size() * stride_));
  const double* from = taps.high.data();
  Weight* to = weights.data();
  for (const double inverse : taps.inverse_high) {
    if (denominator != 0) {
      const double scale = inverse * static_cast<double>(denominator);
      for (int t = 0; t < taps.width; ++t) {
        to[t] = static_cast<Weight>(nearest_whole(from[t] * scale) * factor);
      }
    } else {
      const double scale = std::is_integral_v<Weight> ? 1 : inverse * factor;
      for (int t = 0; t < taps.width; ++t) to[t] = static_cast<Weight>(from[t] * scale);
    }
    from += taps.stride;
    to += stride_;
  }
}

RowFilter PassWeights::filter(std::int64_t begin, int count) const {
  RowFilter filter{.outputs = count,
                   .first = taps_ != nullptr ? taps_->first.data() + begin : nullptr,
                   .count = taps_ != nullptr ? taps_->count.data() + begin : nullptr,
                   .most_taps = taps_ != nullptr ? taps_->width : 1,
                   .weight_stride = stride_};
  const std::ptrdiff_t offset = begin * stride_;
  if (type_ == WeightType::int16) {
    filter.weights = int16_.data() + offset;
    filter.scales = scales_.data() + begin;
  } else if (type_ == WeightType::float32) {
    filter.weights = float32_.data() + offset;
  } else if (type_ == WeightType::float64 || taps_ == nullptr) {
    filter.weights = float64_.data() + offset;
  } else {
    filter.weights = taps_->high.data() + offset;
    filter.weights_low = taps_->low.empty() ? nullptr : taps_->low.data() + offset;
    filter.inverse_high = taps_->inverse_high.data() + begin;
    filter.inverse_low = taps_->inverse_low.data() + begin;
  }
  return filter;
}

std::size_t PassWeights::bytes() const {
  return 2 * int16_.size() + 8 * float64_.size() + 4 * (float32_.size() + scales_.size());
}

}  // namespace halfpixel::cpu
