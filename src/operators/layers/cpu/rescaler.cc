#include "operators/layers/cpu/rescaler.h"

#include <cmath>

namespace halfpixel::layers {
namespace {

using namespace conventions;

constexpr double kInt32End = 0x1p31;
constexpr float kNeverInDoubt = 1;
constexpr float kAlwaysInDoubt = -1;

// With u = 2^-24, t = fl(fl(fl(S)·m) + c), where m and c are rounded once. Where t is not clamped,
// |t| ≤ 256, and so |S·m| ≤ 256 + |c|. The product is then off by 3u·(256 + |c|), c by u·|c|, and
// the sum by 256u: 4u·(256 + |c|) in all. 5u covers the terms of higher order, the doubles that m
// and c came from, and an m that underflows. A t that is clamped lies within that error of its end
// or beyond it, and so rounds to it.
float limit_for(double addend) {
  const double error = 5 * 0x1p-24 * (256 + std::abs(addend));
  return error < 0.25 ? std::nextafter(static_cast<float>(0.5 - error), 0.0F) : kAlwaysInDoubt;
}

// Then S·m is exact, unless S needs over 24 bits, where the result is far beyond 8 bits.
bool is_coarse_power_of_two(const Scales& scales) {
  const double top = scales.input * scales.weight;
  const double bottom = scales.output * scales.count;
  int exponent = 0;
  return std::fma(scales.input, scales.weight, -top) == 0 && scales.count < 0x1p29 &&
         std::frexp(top / bottom, &exponent) == 0.5 && exponent > -14 &&
         top / bottom * bottom == top;
}

bool is_float32(Scaling scaling) {
  return scaling == Scaling::float32 || scaling == Scaling::float32_reciprocal;
}

}  // namespace

bool Rescaler::suits(const Layer& layer, const Weights& weights, const Choices& choices) {
  const Products& products = layer.products;
  const Scaling scaling = choices.requantize.scaling;
  const LayerChoices& own = choices.layer;
  const bool counts_alike = layer.work() == Work::products || !layer.window.has_padding();
  const bool is_plain = choices.output == OutputChoices{} &&
                        choices.quantizer.zero_point == ZeroPoint::after_rounding &&
                        own.accumulator_bits.value_or(32) >= 32 &&
                        own.pool_form == PoolForm::plain && !own.wraps_first &&
                        (own.bias == Bias::stored || own.bias == Bias::ignores_scale);
  // A tile's sum, the offset and a saturation's loss are each within largest_sum().
  return facts_of(layer.output.type).bits == 8 && facts_of(layer.inputs[0].layout.type).bits == 8 &&
         3 * weights.largest_sum() < kInt32End && products.input_scales.rows == 1 &&
         products.bias.rows == 1 && counts_alike && is_plain &&
         (scaling == Scaling::exact || is_float32(scaling));
}

Rescaler::Rescaler(const Layer& layer, const Finisher& finisher, const cpu::LayerKernels& kernels,
                   const Summer& summer, const Weights& weights, const Choices& choices)
    : layer_(layer), finisher_(finisher), kernels_(kernels) {
  const Products& products = layer.products;
  const bool is_exact = choices.requantize.scaling == Scaling::exact;
  const bool wraps =
      !is_exact && choices.layer.accumulator_bits == 32 && !choices.layer.accumulator_saturates;
  for (std::int64_t line = 0; line < products.groups * products.columns; ++line) {
    const std::int64_t group = line / products.columns;
    const std::int64_t place = products.first_column(group) + (line % products.columns);
    const Scales scales = finisher.scales(place);
    const double unit = scales.input * scales.weight;
    double bias = finisher.whole_bias(place);
    // A quantizer gives a channel of tiny weights a huge bias. The kernel's sum wraps in 32 bits.
    const bool fits = wraps || std::abs(bias) + (3 * weights.largest_sum()) < kInt32End;
    if (!fits) bias = 0;
    double multiplier = multiplier_of(scales, choices.requantize);
    double addend = 0;
    float limit = fits ? kNeverInDoubt : kAlwaysInDoubt;
    if (is_exact) {
      multiplier = unit / (scales.output * scales.count);
      const double real_bias = finisher.real_bias(place);
      addend = (real_bias - (bias * unit)) / scales.output;
      // The two terms of the addend nearly cancel. Each has at most 4 roundings of 2^-53.
      const double cancelled = 0x1p-26 * std::abs(real_bias) / scales.output;
      limit = limit_for(std::abs(addend) + cancelled);
      if (is_coarse_power_of_two(scales) && finisher.has_whole_bias(place) && fits) {
        addend = 0;
        limit = kNeverInDoubt;
      }
      if (!fits && choices.layer.accumulator_bits) limit = kAlwaysInDoubt;
    }
    if (!(std::abs(multiplier) < 0x1p60)) limit = kAlwaysInDoubt;
    const bool is_used = limit != kAlwaysInDoubt;
    lacking_.push_back(summer.offset(group, line % products.columns));
    offsets_.push_back(
        static_cast<std::int32_t>(lacking_.back() + static_cast<std::int64_t>(bias)));
    multipliers_.push_back(is_used ? static_cast<float>(multiplier) : 0);
    addends_.push_back(is_used ? static_cast<float>(addend) : 0);
    limits_.push_back(limit);
  }
  const std::size_t padded = lacking_.size() + cpu::LayerKernels::kMostLanes;
  offsets_.resize(padded);
  for (std::vector<float>* const each : {&multipliers_, &addends_, &limits_}) each->resize(padded);
}

void Rescaler::write(const Tile& tile, std::byte* output) const {
  const Products& products = layer_.products;
  const std::int64_t pitch = products.output_pitch();
  const std::int64_t group =
      products.groups_are_matrices ? tile.place / (pitch * layer_.window.pixels()) : 0;
  const std::int64_t line = (group * products.columns) + tile.column;
  const std::int64_t zero = layer_.output.zero;
  const std::int64_t doubts = kernels_.rescale(
      {tile.sums, tile.stride, tile.rows, tile.columns, &offsets_[line], &multipliers_[line],
       &addends_[line], &limits_[line], static_cast<float>(finisher_.lowest() - zero),
       static_cast<float>(finisher_.highest() - zero), static_cast<std::int32_t>(zero),
       output + tile.place, pitch, tile.spare});
  for (const std::int32_t at : std::span(tile.spare, doubts)) {
    const std::int64_t column = at % tile.stride;
    const std::int64_t place = tile.place + (at / tile.stride * pitch) + column;
    output[place] = static_cast<std::byte>(
        finisher_.bits({.first = tile.sums[at] + lacking_[line + column], .place = place}));
  }
}

}  // namespace halfpixel::layers
