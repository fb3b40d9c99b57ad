#include "operators/quantize/diagnosis/dynamic_choices.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace halfpixel::diagnose {

DynamicQuantization with_choices(DynamicQuantization chosen, const conventions::ValueRange& range,
                                 const DynamicChoices& choices) {
  const float width = range.high - range.low;
  if (choices.nan_enters_range && range.has_nan) {
    chosen.scale = std::nanf("");
  } else if (width / 255 == 0) {
    chosen.scale = choices.scale_of_zeros;
  } else if (choices.reciprocals) {
    chosen.scale = width * (1.0F / 255);
  }
  const float zero_point =
      choices.reciprocals ? -range.low * (1 / chosen.scale) : -range.low / chosen.scale;
  if (std::isnan(zero_point)) {
    chosen.zero_point = choices.nan_zero_point;
  } else if (choices.reciprocals || chosen.scale == 0) {
    chosen.zero_point = static_cast<std::uint8_t>(std::min(std::rint(zero_point), 255.0F));
  }
  return chosen;
}

Tensor quotients_by_reciprocal(const Tensor& input, const conventions::ValueRange& range) {
  Tensor quotients(ElementType::float32, input.shape());
  const float reciprocal = 1 / (range.high - range.low);
  for (std::int64_t position = 0; position < input.size(); ++position) {
    const float quotient = static_cast<float>(input.value(position)) * 255 * reciprocal;
    quotients.set_bits(position, std::bit_cast<std::uint32_t>(quotient));
  }
  return quotients;
}

}  // namespace halfpixel::diagnose
