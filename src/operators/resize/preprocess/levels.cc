#include "operators/resize/preprocess/levels.h"

#include <algorithm>
#include <cmath>

#include "arithmetic/rounding.h"

namespace halfpixel::preprocess {
namespace {

using conventions::binary_of;
using conventions::encode_float;

float normalised(const Settings& settings, std::size_t channel, float x) {
  const double factor =
      settings.factor.value_or(settings.rescale == Rescale::divide ? 255 : 1.0 / 255);
  auto mean = static_cast<float>(settings.mean[channel]);
  auto deviation = static_cast<float>(settings.deviation[channel]);
  switch (settings.rescale) {
    case Rescale::none: break;
    case Rescale::divide: x /= static_cast<float>(factor); break;
    case Rescale::multiply: x *= static_cast<float>(factor); break;
    case Rescale::multiply_float64: x = static_cast<float>(x * factor); break;
    case Rescale::fused:
      mean *= static_cast<float>(1 / factor);
      deviation *= static_cast<float>(1 / factor);
  }
  return (x - mean) / deviation;
}

// An integer type follows QuantizeLinear in float32.
std::uint32_t encoded(const Settings& settings, float value) {
  const TypeFacts type = facts_of(settings.type);
  if (!std::isfinite(value)) throw Error("preprocess: factor, mean and std overflow float32");
  if (type.is_float()) return static_cast<std::uint32_t>(encode_float(type, binary_of(value)));
  const float steps = value / static_cast<float>(settings.scale.value_or(1));
  return static_cast<std::uint32_t>(
      conventions::encode_integer(type, binary_of(steps), {}, settings.zero_point.value_or(0)));
}

}  // namespace

Levels levels_of(const Settings& settings) {
  Levels levels{.zero = encoded(settings, 0)};
  for (std::size_t channel = 0; channel < kColours; ++channel) {
    for (std::size_t level = 0; level < 256; ++level) {
      levels.of_channel[channel][level] =
          encoded(settings, normalised(settings, channel, static_cast<float>(level)));
    }
  }
  return levels;
}

}  // namespace halfpixel::preprocess
