#include "operators/layers/reference/layer.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "core/fraction.h"
#include "operation/plan.h"
#include "operators/layers/functions.h"

namespace halfpixel::reference {
namespace {

using namespace layers;

class Evaluation {
 public:
  Evaluation(const Layer& layer, std::span<const void* const> data)
      : layer_(layer), type_(facts_of(layer.output.type)) {
    for (std::size_t i = 0; i < data.size(); ++i) {
      inputs_.push_back(Tensor::copy_of(layer.inputs[i].in(data[i]), "an input"));
    }
    if (layer.work() == Work::products)
      weights_ = std::make_unique<Tensor>(Tensor::copy_of(layer.products.weights, "W"));
  }

  [[nodiscard]] std::uint64_t bits_at(std::int64_t position, const Shape& index) const {
    if (layer_.form == Form::integer) {
      return static_cast<std::uint32_t>(sum_at(place_of(index)));  // I1
    }
    if (layer_.is_bare && type_.bits > 16) return moved_bits(position, index);
    const Fraction v = real_at(position, index);
    if (layer_.kind != layers::Kind::sigmoid && layer_.kind != layers::Kind::tanh)
      return rounded(v);
    return settled(layer_.kind == layers::Kind::tanh ? tanh_of : sigmoid_of, v.convert_to<double>(),
                   [&](const conventions::Ratio& end) { return rounded({end.top, end.bottom}); });
  }

 private:
  // I2
  [[nodiscard]] std::uint64_t rounded(Fraction v) const {
    const Output& output = layer_.output;
    if (output.low > -kUnbounded && output.low < kUnbounded)
      v = std::max(v, stored_value(output.low));
    if (output.high < kUnbounded && output.high > -kUnbounded)
      v = std::min(v, stored_value(output.high));
    v /= stored_value(output.scale);
    if (type_.is_float()) {
      return round_to_bits(type_, conventions::Ratio::of(v).binary());
    }
    BigInt whole = floor_of(v + Fraction(1, 2));
    if (whole - v == Fraction(1, 2) && whole % 2 != 0) whole -= 1;
    whole = std::clamp<BigInt>(whole + output.zero, type_.lowest(), type_.highest());
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(whole)) & low_ones(type_.bits);
  }

  [[nodiscard]] Fraction real_of(std::size_t input, std::int64_t position) const {
    const Codes& codes = layer_.inputs[input];
    return stored_value(codes.scale) * (stored_value(inputs_[input].value(position)) - codes.zero);
  }

  // An output's number, with the channels last.
  [[nodiscard]] std::int64_t place_of(const Shape& index) const {
    const Shape strides = dense_strides(layer_.output.shape, layer_.output.channels_last);
    std::int64_t place = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis) place += index[axis] * strides[axis];
    return place;
  }

  // The position in the input of each term of an output's sum, or −1 for padding.
  [[nodiscard]] std::vector<std::int64_t> sources_of(std::int64_t place) const {
    const Products& products = layer_.products;
    const std::int64_t row = place / products.output_pitch();
    const std::int64_t first =
        place % products.output_pitch() / products.columns * products.channels;
    std::vector<std::int64_t> sources;
    const auto add = [&](std::int64_t pixel) {
      for (std::int64_t channel = first; channel < first + products.channels; ++channel) {
        sources.push_back(pixel < 0 ? -1 : (pixel * products.input_pitch()) + channel);
      }
    };
    if (products.groups_are_matrices) {
      add(row);
    } else {
      layer_.window.for_each_tap(layer_.window.pixel_at(row), add);
    }
    return sources;
  }

  [[nodiscard]] std::int64_t sum_at(std::int64_t place) const {
    const Products& products = layer_.products;
    const std::int64_t row = place / products.output_pitch();
    const std::int64_t column = place % products.output_pitch();
    const std::int64_t matrix = products.groups_are_matrices ? row / layer_.window.pixels() : 0;
    const std::vector<std::int64_t> sources = sources_of(place);
    std::int64_t weight = ((matrix * products.columns) + column) * std::ssize(sources);
    std::int64_t sum = 0;
    for (const std::int64_t source : sources) {
      const double w = weights_->value(weight++) - products.weight_zeros.at(0, column);
      if (source < 0) continue;
      const double x = inputs_[0].value(source) - products.input_zeros.at(row, 0);
      sum += static_cast<std::int64_t>(x * w);
    }
    return sum;
  }

  [[nodiscard]] Fraction product_at(std::int64_t place) const {
    const Products& products = layer_.products;
    const auto at = [&](const Spread& spread) {
      return stored_value(
          spread.at(place / products.output_pitch(), place % products.output_pitch()));
    };
    const Fraction scale =
        stored_value(layer_.alpha) * at(products.input_scales) * at(products.weight_scales);
    const Fraction bias_scale =
        products.bias_scales ? stored_value(layer_.beta) * at(*products.bias_scales) : scale;
    return (scale * sum_at(place)) + (bias_scale * at(products.bias));
  }

  [[nodiscard]] Fraction pooled_at(std::int64_t place) const {
    std::vector<Fraction> values;
    for (const std::int64_t source : sources_of(place)) {
      if (source >= 0) values.push_back(real_of(0, source));
    }
    if (layer_.kind == layers::Kind::max_pool) return std::ranges::max(values);
    Fraction sum = 0;
    for (const Fraction& each : values) sum += each;
    const Pixel pixel = layer_.window.pixel_at(place / layer_.products.groups);
    return sum /
           (layer_.counts_padding ? layer_.window.counted_taps(pixel, true) : std::ssize(values));
  }

  struct Source {
    std::size_t input = 0;
    std::int64_t position = 0;
  };

  // Absent for a Pad's constant.
  [[nodiscard]] std::optional<Source> source_of(std::int64_t position, Shape index) const {
    if (layer_.reshapes || index.empty()) return Source{0, position};
    Source source;
    while (!layer_.padding && index[layer_.axis] >= inputs_[source.input].shape()[layer_.axis]) {
      index[layer_.axis] -= inputs_[source.input++].shape()[layer_.axis];
    }
    const Shape& shape = inputs_[source.input].shape();
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      const std::int64_t own =
          layer_.padding ? layer_.padding->source(axis, index[axis], shape[axis]) : index[axis];
      if (own < 0) return std::nullopt;
      source.position = (source.position * shape[axis]) + own;
    }
    return source;
  }

  [[nodiscard]] std::uint64_t moved_bits(std::int64_t position, const Shape& index) const {
    const Source source = source_of(position, index).value_or(Source{});
    return inputs_[source.input].bits(source.position);
  }

  // Of a Sigmoid or a Tanh, its argument.
  [[nodiscard]] Fraction function_of(const Fraction& v) const {
    const Fraction alpha = stored_value(layer_.alpha);
    switch (layer_.kind) {
      case layers::Kind::hard_sigmoid: return (alpha * v) + stored_value(layer_.beta);
      case layers::Kind::hard_swish:
        return v * std::clamp<Fraction>((v / 6) + Fraction(1, 2), 0, 1);
      case layers::Kind::leaky_relu: return v < 0 ? alpha * v : v;
      default: return v;
    }
  }

  [[nodiscard]] Fraction real_at(std::int64_t position, const Shape& index) const {
    if (layer_.work() == Work::products) return product_at(place_of(index));
    if (layer_.window.rank > 0) return pooled_at(place_of(index));
    if (layer_.work() == Work::two_codes) {
      const Fraction first = real_of(0, position);
      const Fraction second = real_of(1, position);
      if (layer_.kind == layers::Kind::mul) return first * second;
      return layer_.kind == layers::Kind::sub ? first - second : first + second;
    }
    if (const std::optional<Source> source = source_of(position, index)) {
      return function_of(real_of(source->input, source->position));
    }
    return stored_value(layer_.padding ? layer_.padding->value : 0);
  }

  const Layer& layer_;
  TypeFacts type_;
  std::vector<Tensor> inputs_;  // Row-major copies of the layer's views.
  std::unique_ptr<Tensor> weights_;
};

}  // namespace

void run_layer(const Layer& layer, std::span<const void* const> data, void* output) {
  Tensor result(layer.output.type, layer.output.shape);
  if (result.size() == 0) return;
  const Evaluation evaluation(layer, data);
  for (std::int64_t position = 0; position < result.size(); ++position) {
    result.set_bits(position, evaluation.bits_at(position, result.index_of(position)));
  }
  std::memcpy(output, result.data(), result.size() * result.scalar().bytes());
}

}  // namespace halfpixel::reference
