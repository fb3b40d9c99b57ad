#include "operators/resize/cpu/pass_weights.h"

#include <type_traits>

#include "cpu/workspace.h"
#include "operators/resize/cpu/short_weights.h"

namespace halfpixel::cpu {

PassWeights::PassWeights(const AxisTaps* taps, WeightType type, std::int64_t denominator,
                         double factor, std::int64_t outputs)
    : taps_(taps), type_(type), most_taps_(taps != nullptr ? taps->width : 1) {
  if (taps == nullptr) {
    float32_ = {static_cast<float>(type == WeightType::float32 ? factor : 0)};
    float64_ = {factor};
    return;
  }
  // Kernels take 16-bit weights in pairs.
  stride_ = type == WeightType::int16 ? (taps->width + 1) / 2 * 2 : taps->width;
  switch (type) {
    case WeightType::int16:
      if (short_weights_of(*taps, denominator) == ShortWeights::approximate) {
        int16_.resize(static_cast<std::size_t>(taps->size() * stride_));
        scales_.resize(taps->first.size());
        error_ = approximate_weights(*taps, outputs, stride_, int16_, scales_);
        break;
      }
      fill(int16_, denominator, 1);
      scales_.reserve(taps->first.size());
      for (const double inverse : taps->inverse_high) {
        scales_.push_back(denominator != 0 ? 1 : static_cast<float>(inverse));
      }
      break;
    case WeightType::float32: fill(float32_, denominator, factor); break;
    case WeightType::float64: fill(float64_, denominator, factor); break;
    case WeightType::wide: stride_ = taps->stride; break;
  }
}

PassWeights PassWeights::padded(const AxisTaps& taps, int multiple) {
  PassWeights weights(&taps, WeightType::wide, 0, 1);
  weights.type_ = WeightType::float64;
  weights.most_taps_ = static_cast<int>(round_up(taps.width, multiple));
  weights.stride_ = weights.most_taps_;
  weights.fill(weights.float64_, 0, 1);
  return weights;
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
                   .most_taps = most_taps_,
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
