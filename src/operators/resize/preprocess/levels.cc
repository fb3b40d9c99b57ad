#include "operators/resize/preprocess/levels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "arithmetic/rounding.h"

namespace halfpixel::preprocess {
namespace {

using conventions::binary_of;
using conventions::encode_float;
using cpu::LevelFormula;

double factor_of(const Settings& settings) {
  return settings.factor.value_or(settings.rescale == Rescale::divide ? 255 : 1.0 / 255);
}

// The mean and the deviation, in the units of the rescaled level.
std::pair<float, float> moments_of(const Settings& settings, std::size_t channel) {
  const bool is_fused = settings.rescale == Rescale::fused;
  const float unit = is_fused ? static_cast<float>(1 / factor_of(settings)) : 1;
  return {static_cast<float>(settings.mean[channel]) * unit,
          static_cast<float>(settings.deviation[channel]) * unit};
}

float normalised(const Settings& settings, std::size_t channel, float x) {
  const double factor = factor_of(settings);
  if (settings.rescale == Rescale::divide) x /= static_cast<float>(factor);
  if (settings.rescale == Rescale::multiply) x *= static_cast<float>(factor);
  if (settings.rescale == Rescale::multiply_float64) x = static_cast<float>(x * factor);
  const auto [mean, deviation] = moments_of(settings, channel);
  return (x - mean) / deviation;
}

// It is a guess, and is used only if it gives every level's bits.
LevelFormula formula_for(const Settings& settings, std::size_t channel) {
  const auto [mean, deviation] = moments_of(settings, channel);
  const double given = factor_of(settings);
  if (settings.rescale == Rescale::multiply) return {static_cast<float>(given), 0, mean, deviation};
  double factor = 1;
  if (settings.rescale == Rescale::divide) factor /= static_cast<float>(given);
  if (settings.rescale == Rescale::multiply_float64) factor = given;
  // With 16 bits, its product with a level is exact.
  const auto high =
      std::bit_cast<float>(std::bit_cast<std::uint32_t>(static_cast<float>(factor)) & ~0xFFU);
  return {high, static_cast<float>(factor - high), mean, deviation};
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
  std::array<LevelFormula, kColours> formulas;
  bool formulas_hold =
      settings.type == ElementType::float32 && cpu::convention_kernels().write_plane != nullptr;
  for (std::size_t channel = 0; channel < kColours; ++channel) {
    formulas[channel] = formula_for(settings, channel);
    for (std::size_t level = 0; level < 256; ++level) {
      const auto x = static_cast<float>(level);
      const std::uint32_t bits = encoded(settings, normalised(settings, channel, x));
      levels.of_channel[channel][level] = bits;
      const auto [high, low, mean, deviation] = formulas[channel];
      const float guess = ((x * high) + (x * low) - mean) / deviation;
      formulas_hold = formulas_hold && std::bit_cast<std::uint32_t>(guess) == bits;
    }
  }
  if (formulas_hold) levels.formulas = formulas;
  return levels;
}

}  // namespace halfpixel::preprocess
