#include "operators/layers/finish.h"

#include <algorithm>
#include <cmath>

#include "arithmetic/rounding.h"
#include "operators/layers/functions.h"

namespace halfpixel::layers {
namespace {

using namespace conventions;

bool is_transcendental(Kind kind) { return kind == Kind::sigmoid || kind == Kind::tanh; }

double product_of(const std::array<double, 4>& factors) {
  return factors[0] * factors[1] * factors[2] * factors[3];
}

// Whether the estimate lost nothing, as with scales that are powers of two. Ties are then common,
// and this spares them the big numbers.
bool is_exact(const Real& real, double scale, double steps) {
  bool exact = true;
  const auto times = [&](double first, double second) {
    exact = exact && std::fma(first, second, -(first * second)) == 0;
    return first * second;
  };
  const auto all = [&](const std::array<double, 4>& each) {
    return times(times(times(each[0], each[1]), each[2]), each[3]);
  };
  const double first = all(real.first);
  const double second = all(real.second);
  const double sum = first + second;
  const double back = times(steps, times(scale, real.divisor));
  return exact && back == sum && sum - first == second && sum - second == first;
}

}  // namespace

bool sums_in_float32(const Layer& layer, const Choices& choices) {
  return layer.work() == Work::mean && choices.requantize.scaling == Scaling::float32_steps;
}

std::uint64_t float32_sum_bits(double sum) {
  const float held = std::clamp(static_cast<float>(sum), -0x1p31F, 0x1p31F - 128);
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(held));
}

Ratio Real::exactly() const {
  const auto all = [](const std::array<double, 4>& factors) {
    Ratio product{1};
    for (const double factor : factors) {
      if (factor == 1) continue;
      const auto [top, bottom] = Ratio::of(factor);
      product = {product.top * top, product.bottom * bottom};
    }
    return product;
  };
  const Ratio one = all(first);
  const Ratio other = all(second);
  return {one.top * other.bottom + other.top * one.bottom,
          one.bottom * other.bottom * static_cast<std::int64_t>(divisor)};
}

Finisher::Finisher(const Layer& layer, const Choices& choices)
    : layer_(layer),
      choices_(layer.is_bare ? Choices{} : choices),
      type_(facts_of(layer.output.type)) {
  const Output& output = layer.output;
  choices_.layer.wraps_first &= layer.gives_codes();
  if (choices_.layer.wraps_first) choices_.output.overflow = Overflow::wrap;
  if (choices_.requantize.scaling == Scaling::float32_steps && layer.gives_codes()) {
    const TensorLayout real{ElementType::float32, {}};
    quantizer_.emplace(read_quantize(real, real, TensorLayout{output.type, {}}, {}), choices_);
  }
  is_answer_ = choices_ == Choices{};
  // Rounding never falls, so to clamp a real result is to clamp its output to those of the ends.
  const auto end = [&](double bound) {
    const bool ignores = choices_.quantizer.zero_point == ZeroPoint::ignored;
    if (choices_.layer.clips_input_codes && layer.kind == Kind::clip) {
      bound = std::floor(bound / layer.inputs[0].scale) * layer.inputs[0].scale;
    }
    BinaryNumber steps = binary_of(bound);
    if (std::isfinite(bound) && bound != 0) {
      const auto [top, bottom] = Ratio::of(bound);
      const Ratio scale = Ratio::of(output.scale);
      steps = Ratio{top * scale.bottom, bottom * scale.top}.binary();
    }
    return value_of(type_, round_to_bits(type_, steps, ignores ? 0 : output.zero));
  };
  low_ = end(output.low);
  high_ = end(output.high);
}

double Finisher::parameter(const Spread& spread, std::int64_t place) const {
  if (spread.values.size() == 1) return spread.values.front();
  const std::int64_t pitch = layer_.products.output_pitch();
  return spread.at(place / pitch, place % pitch);
}

double Finisher::count(std::int64_t place) const {
  if (layer_.work() != Work::mean) return 1;
  const Window& window = layer_.window;
  if (!window.has_padding()) return static_cast<double>(window.taps());
  return static_cast<double>(
      window.counted_taps(window.pixel_at(place / layer_.products.groups),
                          choices_.layer.count_include_pad.value_or(layer_.counts_padding)));
}

Scales Finisher::scales(std::int64_t place) const {
  const Products& products = layer_.products;
  return {layer_.alpha * parameter(products.input_scales, place),
          parameter(products.weight_scales, place), layer_.output.scale, count(place)};
}

double Finisher::real_bias(std::int64_t place) const {
  return product_of(real({.place = place}).second);
}

bool Finisher::has_whole_bias(std::int64_t place) const {
  const Real own = real({.place = place});
  if (own.second[0] == 0 || !layer_.products.bias_scales) return true;
  return Real{{-whole_bias(place), own.first[1], own.first[2], own.first[3]}, own.second}
             .exactly()
             .top == 0;
}

double Finisher::whole_bias(std::int64_t place) const {
  const Products& products = layer_.products;
  const double code = parameter(products.bias, place);
  if (!products.bias_scales || code == 0) return code;
  if (choices_.layer.bias == Bias::ignores_scale && !products.has_real_bias) return code;
  const Scales own = scales(place);
  const double ratio =
      layer_.beta * parameter(*products.bias_scales, place) / (own.input * own.weight);
  // A quantizer stores the product of the two scales in float32, and means that product.
  const bool is_meant = std::abs(ratio - 1) < 0x1p-22 && !products.has_real_bias;
  if (is_meant || std::isnan(ratio)) return code;
  return std::clamp(std::nearbyint(code * ratio), -0x1p52, 0x1p52);
}

std::int64_t Finisher::accumulated(const Terms& terms) const {
  const std::optional<int> bits = choices_.layer.accumulator_bits;
  if (!bits) return terms.first;
  const auto bias = static_cast<std::int64_t>(whole_bias(terms.place));
  const std::int64_t half = std::int64_t{1} << (*bits - 1);
  const std::int64_t sum = terms.first + bias;
  if (choices_.layer.accumulator_saturates) return std::clamp(sum, -half, half - 1) - bias;
  return ((sum + half) & ((2 * half) - 1)) - half - bias;
}

Real Finisher::real_of_code(const Terms& terms) const {
  if (terms.second == Terms::kConstant) {
    return {{layer_.padding ? layer_.padding->value : 0, 1, 1, 1}};
  }
  // It has 24 + 17 bits.
  const double v = layer_.inputs[terms.second].scale * static_cast<double>(terms.first);
  if (layer_.kind == Kind::hard_sigmoid) return {{v, layer_.alpha, 1, 1}, {layer_.beta, 1, 1, 1}};
  if (layer_.kind == Kind::leaky_relu && v < 0) return {{v, layer_.alpha, 1, 1}};
  if (layer_.kind == Kind::hard_swish && v <= -3) return {};
  if (layer_.kind == Kind::hard_swish && v < 3) return {{v, v, 1, 1}, {v, 3, 1, 1}, 6};
  return {{v, 1, 1, 1}};
}

Real Finisher::real(const Terms& terms) const {
  if (layer_.work() == Work::one_code) return real_of_code(terms);
  if (layer_.work() == Work::two_codes) {
    const double first = layer_.inputs[0].scale * static_cast<double>(terms.first);
    const double second = layer_.inputs[1].scale * static_cast<double>(terms.second);
    if (layer_.kind == Kind::mul) return {{first, second, 1, 1}};
    return {{first, 1, 1, 1}, {layer_.kind == Kind::sub ? -second : second, 1, 1, 1}};
  }
  const Products& products = layer_.products;
  const auto at = [&](const Spread& spread) { return parameter(spread, terms.place); };
  Real result{{static_cast<double>(accumulated(terms)), at(products.input_scales),
               at(products.weight_scales), layer_.alpha}};
  result.divisor = count(terms.place);
  result.second = result.first;
  result.second[0] = at(products.bias);
  const bool ignores = choices_.layer.bias == Bias::ignores_scale && !products.has_real_bias;
  if (products.bias_scales && !ignores) {
    result.second = {at(products.bias), at(*products.bias_scales), layer_.beta, 1};
  }
  return result;
}

// With u = 2^-53, each product rounds at most 3 times, and the sum, the divisor and the quotient
// once each: under 7u of the magnitude. 16u leaves room for adding the error to the estimate. The
// host's exp and tanh are trusted to 2^-40, which is thousands of units in their last place.
Estimate Finisher::estimate(const Terms& terms) const {
  const Real value = real(terms);
  const double first = product_of(value.first);
  const double second = product_of(value.second);
  const double step = layer_.output.scale * value.divisor;
  if (!is_transcendental(layer_.kind)) {
    return {(first + second) / step, 0x1p-49 * (std::abs(first) + std::abs(second)) / step};
  }
  const double v = std::clamp(first, -200.0, 200.0);
  const double steps = (layer_.kind == Kind::tanh ? std::tanh(v) : 1 / (1 + std::exp(-v))) / step;
  return {steps, 0x1p-40 * std::abs(steps)};
}

std::uint64_t Finisher::clamped(std::uint64_t bits) const {
  if (choices_.layer.wraps_first) {
    const std::int64_t zero = layer_.output.zero;
    const double early = value_of(type_, (bits - zero) & low_ones(type_.bits));
    bits = round_to_bits(type_, binary_of(early), zero);
  }
  const double value = value_of(type_, bits);
  if (value >= low_ && value <= high_) return bits;
  return round_to_bits(type_, binary_of(value < low_ ? low_ : high_));
}

std::uint64_t Finisher::encode(const BinaryNumber& steps) const {
  if (type_.is_float()) return clamped(encode_float(type_, steps));
  return clamped(encode_integer(type_, steps, choices_.output, layer_.output.zero,
                                choices_.quantizer.zero_point));
}

std::uint64_t Finisher::encode(double steps) const { return encode(binary_of(steps + 0.0)); }

std::uint64_t Finisher::encode_real(const Ratio& real) const {
  const Ratio scale = Ratio::of(layer_.output.scale);
  return encode(Ratio{real.top * scale.bottom, real.bottom * scale.top}.binary());
}

std::uint64_t Finisher::exact_bits(const Terms& terms) const {
  const auto [steps, error] = estimate(terms);
  if (type_.is_int()) {
    // Every rule of rounding changes its result only at multiples of ½, and the answer's only at
    // the odd ones.
    const double whole = std::nearbyint(steps);
    const double off = std::abs(steps - whole);
    if (is_answer_ && 0.5 - off > error) {
      const double code = std::clamp(whole + static_cast<double>(layer_.output.zero), low_, high_);
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(code)) & low_ones(type_.bits);
    }
    if (std::min(off, 0.5 - off) > error) return encode(steps);
  } else if (const std::uint64_t low = encode(steps - error); low == encode(steps + error)) {
    return low;
  }
  const Real value = real(terms);
  if (is_transcendental(layer_.kind)) {
    // The ends are compared as numbers, and not as bits, since −0 is no other result than +0.
    const auto round = [&](const Ratio& end) { return value_of(type_, encode_real(end)); };
    const double y =
        settled(layer_.kind == Kind::tanh ? tanh_of : sigmoid_of, value.first[0], round);
    return round_to_bits(type_, binary_of(y));
  }
  return is_exact(value, layer_.output.scale, steps) ? encode(steps) : encode_real(value.exactly());
}

std::uint64_t Finisher::bits(const Terms& terms) const {
  if (layer_.form == Form::integer && choices_.layer.float32_sums) {
    return float32_sum_bits(static_cast<double>(accumulated(terms)));
  }
  if (layer_.form == Form::integer) {  // I1
    return static_cast<std::uint64_t>(accumulated(terms)) & low_ones(type_.bits);
  }
  const bool is_constant = layer_.padding && terms.second == Terms::kConstant;
  if (!is_answer_ && !is_constant) {
    if (const std::optional<std::uint64_t> chosen = chosen_bits(terms)) return *chosen;
  }
  return exact_bits(terms);
}

}  // namespace halfpixel::layers
