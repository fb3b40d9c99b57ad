// The last step of a layer in other people's arithmetic.
#include "operators/layers/finish.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "arithmetic/rounding.h"
#include "operators/layers/functions.h"

namespace halfpixel::layers {
namespace {

using namespace conventions;

constexpr RequantizeChoices kOnce{.scaling = Scaling::fixed_point};
constexpr RequantizeChoices kTwice{.scaling = Scaling::fixed_point, .double_rounding = true};

float narrow(double value) { return static_cast<float>(value); }

float dequantized(const Codes& codes, std::int64_t centred, const QuantizerChoices& quantizer) {
  const float scale = narrow(codes.scale);
  if (!quantizer.fused_dequantize) return static_cast<float>(centred) * scale;
  return std::fma(static_cast<float>(centred + codes.zero), scale,
                  -(scale * static_cast<float>(codes.zero)));
}

float function_of(const Layer& layer, float v, bool is_rational) {
  const auto ramp = [&](float slope, float offset) {
    return std::clamp((slope * v) + offset, 0.0F, 1.0F);
  };
  const auto nearest = [](const Ratio& value) { return value.nearest(Precision::float32); };
  if (!std::isfinite(v)) return v;
  switch (layer.kind) {
    case Kind::sigmoid:
      return is_rational ? rational_sigmoid(v) : narrow(settled(sigmoid_of, v, nearest));
    case Kind::tanh: return is_rational ? rational_tanh(v) : narrow(settled(tanh_of, v, nearest));
    case Kind::hard_sigmoid: return ramp(narrow(layer.alpha), narrow(layer.beta));
    case Kind::hard_swish: return v * ramp(1.0F / 6, 0.5F);
    case Kind::leaky_relu: return v < 0 ? v * narrow(layer.alpha) : v;
    default: return v;
  }
}

bool is_function(Kind kind) {
  return kind == Kind::sigmoid || kind == Kind::tanh || kind == Kind::hard_sigmoid ||
         kind == Kind::hard_swish || kind == Kind::leaky_relu;
}

}  // namespace

std::uint64_t Finisher::requantized(double sum, const Scales& scales) const {
  return clamped(conventions::requantized(sum, scales, choices_, type_, layer_.output.zero));
}

float Finisher::in_float32(const Terms& terms) const {
  const auto input = [&](std::size_t index, std::int64_t centred) {
    return dequantized(layer_.inputs[index], centred, choices_.quantizer);
  };
  switch (layer_.work()) {
    case Work::products: {
      const Scales own = scales(terms.place);
      const float scale = narrow(own.input) * narrow(own.weight);
      const Real exact = real(terms);
      const float bias =
          narrow(exact.second[0]) * narrow(exact.second[1] * exact.second[2] * exact.second[3]);
      return (narrow(exact.first[0]) * scale) + bias;
    }
    case Work::mean:
      return std::bit_cast<float>(static_cast<std::uint32_t>(terms.first)) /
             narrow(count(terms.place));
    case Work::two_codes: {
      const float first = input(0, terms.first);
      const float second = input(1, terms.second);
      if (layer_.kind == Kind::mul) return first * second;
      return layer_.kind == Kind::sub ? first - second : first + second;
    }
    case Work::one_code: break;
  }
  return function_of(layer_, input(terms.second, terms.first), choices_.layer.rational_functions);
}

std::uint64_t Finisher::bits_of_products(const Terms& terms) const {
  const Scales own = scales(terms.place);
  const auto sum = static_cast<double>(accumulated(terms));
  const Bias form = choices_.layer.bias;
  if ((form != Bias::float32 && form != Bias::float32_reciprocal) ||
      choices_.requantize.scaling == Scaling::fixed_point) {
    return requantized(sum + whole_bias(terms.place), own);
  }
  const float scale = narrow(own.input) * narrow(own.weight);
  const float bias = narrow(layer_.products.bias_scales ? real_bias(terms.place)
                                                        : whole_bias(terms.place) * scale);
  return requantized(
      form == Bias::float32 ? narrow(sum) + (bias / scale) : std::fma(bias, 1 / scale, narrow(sum)),
      own);
}

std::uint64_t Finisher::bits_of_sum(const Terms& terms) const {
  const Codes& first = layer_.inputs[0];
  const Codes& second = layer_.inputs[1];
  const double step = layer_.output.scale;
  const std::array<double, 2> scales{first.scale,
                                     layer_.kind == Kind::sub ? -second.scale : second.scale};
  const std::array<std::int64_t, 2> codes{terms.first, terms.second};
  const std::array<float, 2> ratios{narrow(scales[0]) / narrow(step),
                                    narrow(scales[1]) / narrow(step)};
  const int bits = choices_.layer.add_bits;
  const auto both = [](const auto& term) { return Int128{term(0)} + term(1); };
  if (!std::isnormal(ratios[0]) || !std::isnormal(ratios[1])) return exact_bits(terms);

  switch (choices_.layer.add_form) {
    case AddForm::plain: break;
    case AddForm::fused: {
      const auto real = [](std::int64_t code) { return static_cast<float>(code); };
      const bool ignores = choices_.quantizer.zero_point == ZeroPoint::ignored;
      const float constant = real(ignores ? 0 : layer_.output.zero) -
                             std::fma(ratios[0], real(first.zero), ratios[1] * real(second.zero));
      const float sum = std::fma(real(codes[0] + first.zero), ratios[0],
                                 std::fma(real(codes[1] + second.zero), ratios[1], constant));
      return clamped(encode_integer(type_, binary_of(double{sum}), choices_.output));
    }
    case AddForm::shared_shift: {
      const int shift = bits - std::ilogb(std::max(ratios[0], std::abs(ratios[1])));
      return encode(binary_of(
          both([&](int i) { return codes[i] * std::llrint(std::ldexp(double{ratios[i]}, shift)); }),
          shift));
    }
    case AddForm::shifted:
    case AddForm::shifted_once: {
      const bool once = choices_.layer.add_form == AddForm::shifted_once;
      const double common = 2 * std::max(first.scale, second.scale);
      const Int128 sum = both([&](int i) {
        return rounded(fixed_product(Int128{codes[i]} << bits, fixed_multiplier(scales[i] / common),
                                     once ? kOnce : kTwice),
                       once ? Rounding::half_up : Rounding::half_away);
      });
      return encode(fixed_product(sum, fixed_multiplier(common / std::ldexp(step, bits)), kTwice));
    }
    case AddForm::each_input: {
      const Rounding each =
          choices_.output.plus_half ? Rounding::half_up : choices_.output.rounding;
      return encode(binary_of(both([&](int i) {
                                const Multiplier multiplier = fixed_multiplier(scales[i] / step);
                                return rounded(fixed_product(codes[i], multiplier, kOnce), each);
                              }),
                              0));
    }
  }
  return exact_bits(terms);
}

std::uint64_t Finisher::bits_of_mean(const Terms& terms) const {
  const Scales own = scales(terms.place);
  const auto n = static_cast<std::uint64_t>(own.count);
  const std::int64_t sum = accumulated(terms);
  const RequantizeChoices& fixed = choices_.requantize;
  const Rounding rounding = choices_.output.rounding;
  switch (choices_.layer.pool_form) {
    case PoolForm::plain: break;
    case PoolForm::divided_multiplier: {
      const auto [value, shift] = fixed_multiplier(own.input / own.output, fixed);
      const int more = static_cast<int>(std::bit_width(n)) - 1;
      const Multiplier divided{static_cast<std::int64_t>((Int128{value} << more) / n),
                               shift + more};
      return encode(fixed_product(sum, divided, fixed));
    }
    case PoolForm::code_sum: {
      const std::int64_t zero = layer_.inputs[0].zero;
      const float multiplier = narrow(own.input) / (narrow(own.count) * narrow(own.output));
      const float offset = static_cast<float>(zero) * narrow(own.input) / narrow(own.output);
      const BinaryNumber mean = fixed_product(sum + (zero * static_cast<std::int64_t>(n)),
                                              fixed_multiplier(multiplier, fixed), fixed);
      return encode(static_cast<double>(rounded(mean, rounding)) - std::round(double{offset}));
    }
    case PoolForm::reciprocal_count: {
      const int more = static_cast<int>(std::bit_width(n - 1));
      const Multiplier reciprocal{static_cast<std::int64_t>((Int128{(1 << 30) + 1} << more) / n),
                                  30 + more};
      const auto mean =
          static_cast<double>(rounded(fixed_product(sum, reciprocal, kOnce), Rounding::half_up));
      return scales_sums(choices_) ? requantized(mean, {own.input, 1, own.output})
                                   : encode(mean * own.input / own.output);
    }
    case PoolForm::quantized_twice:
      return encode(narrow(value_of(type_, exact_bits(terms))) / narrow(own.output));
  }
  return scales_sums(choices_) ? requantized(static_cast<double>(sum), own) : exact_bits(terms);
}

std::optional<std::uint64_t> Finisher::chosen_bits(const Terms& terms) const {
  const bool adds = layer_.kind == Kind::add || layer_.kind == Kind::sub;
  const bool in_steps = choices_.requantize.scaling == Scaling::float32_steps;
  if (!layer_.gives_codes()) {
    if (choices_.requantize.scaling == Scaling::exact) return std::nullopt;
    // Only a mean in steps has the sum that in_float32() takes.
    if (layer_.work() == Work::mean && !in_steps) return std::nullopt;
    return encode(double{in_float32(terms)});
  }
  if (adds && choices_.layer.add_form != AddForm::plain) return bits_of_sum(terms);
  if (quantizer_) {
    const std::array parameters{layer_.output.scale, static_cast<double>(layer_.output.zero)};
    return clamped(quantizer_->bits_of(in_float32(terms), parameters));
  }
  if (layer_.work() == Work::mean) return bits_of_mean(terms);
  if (!scales_sums(choices_) || adds || is_function(layer_.kind)) return std::nullopt;
  if (layer_.work() == Work::products) return bits_of_products(terms);
  if (layer_.kind == Kind::mul) {
    return requantized(static_cast<double>(terms.first * terms.second),
                       {layer_.inputs[0].scale, layer_.inputs[1].scale, layer_.output.scale});
  }
  return requantized(static_cast<double>(terms.first),
                     {layer_.inputs[terms.second].scale, 1, layer_.output.scale});
}

}  // namespace halfpixel::layers
