#include <algorithm>

#include "operators/layers/cases/cases.h"

namespace halfpixel::cases {
namespace {

using namespace layers;

void describe_window(const Window& window, Traits& traits) {
  const auto any = [&](std::int64_t WindowAxis::* field) {
    return std::ranges::max(window.each(field)) > 1;
  };
  traits.add_feature("spatial axes", std::to_string(window.rank));
  traits.add_feature_if(window.has_padding(), "padding");
  traits.add_feature_if(any(&WindowAxis::stride), "strides");
  traits.add_feature_if(any(&WindowAxis::dilation), "dilations");
}

void describe_products(const Layer& layer, Traits& traits) {
  const Products& products = layer.products;
  const std::string_view weights = facts_of(products.weights.layout.type).name;
  add_if(true, traits.types, weights);
  traits.add_feature("weights", weights);
  if (products.weight_scales.columns > 1 || products.weight_zeros.columns > 1)
    traits.mode = "per-axis";
  traits.add_feature(traits.mode);
  traits.add_feature_if(products.has_bias, products.has_real_bias ? "float bias" : "bias");
  if (products.groups > 1) {
    const char* const grouped = products.is_depthwise() ? "depthwise" : "groups";
    traits.add_feature(products.groups_are_matrices ? "a batch of weights" : grouped);
  }
  const std::int64_t terms = layer.window.taps() * products.channels;
  traits.add_feature_if(terms > 512, "long sums");
  // 255 · 255 · 33,026 is the least that passes 2^31.
  add_if(terms > 33025 && layer.form != Form::unit, traits.left_open, "sum-overflow");
}

}  // namespace

void describe_layer(const Layer& layer, Traits& traits) {
  const std::string_view input = facts_of(layer.inputs.front().layout.type).name;
  traits.types = {input};
  traits.mode = "per-tensor";
  traits.add_feature("type", input);
  if (layer.gives_codes()) add_if(true, traits.types, facts_of(layer.output.type).name);
  traits.add_feature_if(facts_of(layer.output.type).is_float(), "float output");
  if (layer.window.rank > 0) describe_window(layer.window, traits);
  if (layer.work() == Work::products) describe_products(layer, traits);
  traits.add_feature_if(layer.counts_padding, "count_include_pad");
  traits.add_feature_if(layer.output.low > -kUnbounded || layer.output.high < kUnbounded, "clamp");

  const bool is_function =
      layer.kind == layers::Kind::sigmoid || layer.kind == layers::Kind::tanh ||
      layer.kind == layers::Kind::hard_sigmoid || layer.kind == layers::Kind::hard_swish ||
      layer.kind == layers::Kind::leaky_relu;
  add_if(layer.work() == Work::products || layer.work() == Work::mean, traits.rules, "I1");
  add_if(layer.form != Form::integer, traits.rules, "I2");
  add_if(is_function, traits.rules, "I3");
  add_if(layer.gives_codes() && !layer.is_bare, traits.left_open, "requantization");
}

}  // namespace halfpixel::cases
