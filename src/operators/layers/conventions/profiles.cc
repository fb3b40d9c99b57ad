// docs/operators/layers.md has each package's arithmetic, and what it was checked on.
#include "operators/layers/conventions/profiles.h"

#include <algorithm>
#include <cmath>

#include "arithmetic/refusal.h"
#include "operators/layers/finish.h"
#include "operators/profiles.h"

namespace halfpixel::layers {
namespace {

using namespace conventions;
using enum ElementType;
using enum Rounding;

class Call {
 public:
  Call(const Definition& definition, const Layer& given, std::string_view name)
      : layer(given), setting(definition.setting), definition_(definition), name_(name) {}

  [[noreturn]] void refuse(const std::string& what, const std::string& why) const {
    throw Refusal(definition_.name, Ground::unmodelled, what, why, name_);
  }
  [[noreturn]] void refuse_operator() const {
    refuse("this operator", "its arithmetic there is not known");
  }
  void require(bool holds, const char* what, const char* why) const {
    if (!holds) refuse(what, why);
  }

  // Of every activation.
  [[nodiscard]] bool has_type(ElementType type) const {
    return (layer.form == Form::integer || layer.output.type == type) &&
           std::ranges::all_of(layer.inputs,
                               [&](const Codes& each) { return each.layout.type == type; });
  }
  [[nodiscard]] bool has_bytes() const { return has_type(uint8) || has_type(int8); }
  [[nodiscard]] ElementType weights() const { return layer.products.weights.layout.type; }
  [[nodiscard]] bool is_depthwise() const {
    return layer.products.is_depthwise() && layer.products.groups > 1;
  }
  [[nodiscard]] bool has_symmetric_weights() const {
    return weights() == int8 && std::ranges::all_of(layer.products.weight_zeros.values,
                                                    [](double zero) { return zero == 0; });
  }

  // Whether a Relu or a Clip does more than the saturation does.
  [[nodiscard]] bool clamps() const {
    const Finisher finisher(layer, {});
    const TypeFacts type = facts_of(layer.output.type);
    return finisher.lowest() != type.lowest() || finisher.highest() != type.highest();
  }

  // Whether its bias is whole numbers at the scale of the sum, as a quantizer leaves it.
  [[nodiscard]] bool has_usual_bias() const {
    const Products& products = layer.products;
    if (!products.bias_scales) return true;
    const Finisher finisher(layer, {});
    for (std::int64_t column = 0; column < products.output_pitch(); ++column) {
      const Scales scales = finisher.scales(column);
      const double ratio =
          layer.beta * products.bias_scales->at(0, column) / (scales.input * scales.weight);
      if (!(std::abs(ratio - 1) < 0x1p-22)) return false;
    }
    return !products.has_real_bias && products.bias.rows == 1;
  }

  [[nodiscard]] bool keeps_quantization() const {
    return std::ranges::all_of(layer.inputs, [&](const Codes& each) {
      return each.scale == layer.output.scale && each.zero == layer.output.zero;
    });
  }

  static bool is_broadcast(const Codes& codes) {
    const TensorLayout& layout = codes.layout;
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
      if (layout.shape[axis] > 1 && layout.strides[axis] == 0) return true;
    }
    return false;
  }
  [[nodiscard]] bool broadcasts() const { return std::ranges::any_of(layer.inputs, is_broadcast); }

  [[nodiscard]] bool is_function() const {
    return layer.kind == Kind::sigmoid || layer.kind == Kind::tanh ||
           layer.kind == Kind::hard_sigmoid || layer.kind == Kind::hard_swish ||
           layer.kind == Kind::leaky_relu;
  }

  // It gives codes that it was given, and so every package gives the answer.
  [[nodiscard]] bool only_moves() const {
    return layer.is_bare || (layer.work() == Work::one_code && !is_function() && !layer.padding &&
                             has_type(layer.output.type) && keeps_quantization() && !clamps());
  }

  // Of a package that has kernels of its own, and no ONNX.
  void require_plain_products() const {
    require(layer.kind != Kind::conv_transpose && layer.form != Form::integer &&
                layer.products.input_scales.rows == 1 && layer.alpha == 1,
            "this form of a product", "it has only Conv and fully connected layers");
    require(has_usual_bias(), "a bias at another scale than the sum's", "it takes whole numbers");
  }

  const Layer& layer;
  std::string_view setting;

 private:
  const Definition& definition_;
  std::string_view name_;
};

Choices with_zero_point_inside(Choices choices) {
  choices.quantizer.zero_point = ZeroPoint::before_rounding;
  return choices;
}

Choices onnxruntime_products(const Call& call) {
  const Layer& layer = call.layer;
  const bool is_unit = layer.form == Form::unit;
  call.require(layer.kind != Kind::conv_transpose && facts_of(call.weights()).bits == 8 &&
                   layer.products.input_scales.rows == 1 && layer.products.input_zeros.rows == 1,
               "this form of a product", "it has no integer kernel for it");
  call.require(call.has_type(uint8) || call.weights() == int8 || layer.form == Form::integer,
               "int8 codes with uint8 weights", "it has no such kernel");
  const bool ignores_scale =
      layer.kind == Kind::gemm && !layer.products.has_real_bias && layer.beta == 1;
  call.require(!is_unit || (call.has_usual_bias() && layer.beta == 1) || ignores_scale,
               "a bias at another scale than the sum's", "it may then compute in floats");
  call.require(!is_unit || layer.kind != Kind::gemm || layer.products.states_zero_points,
               "a Gemm whose quantizers state no zero point", "it then computes in floats");
  Choices choices = in_float32();
  choices.layer.bias = Bias::ignores_scale;
  choices.layer.accumulator_bits = 32;
  // Its depthwise kernel also takes a Conv of one channel in all.
  const bool is_spared =
      layer.kind == Kind::conv && (layer.form == Form::integer || layer.products.is_depthwise());
  if (call.setting == "avx2" && call.has_type(uint8) && !is_spared) {
    choices.layer.pair_saturation = Pairs::flat;
  }
  return choices;
}

// With its optimiser, which fuses a unit into the QLinear operator where it has one.
Choices onnxruntime(const Call& call) {
  const Layer& layer = call.layer;
  Choices steps = in_float32(Scaling::float32_steps);
  steps.layer.rational_functions = true;
  if (layer.work() == Work::one_code || layer.kind == Kind::sub) {
    call.require(layer.gives_codes() || !call.is_function(), "a function with a float output",
                 "its last bits are not known");
    return steps;
  }
  call.require(call.has_bytes(), "these types", "it fuses only 8-bit codes of one type");
  if (layer.form == Form::unit) {
    call.require(call.has_type(uint8), "a unit of int8 codes",
                 "whether it is fused, or moved to uint8, depends on the nodes around it");
    call.require(!call.clamps(), "a Relu or a Clip that is more than the saturation",
                 "it then computes in floats");
  }
  switch (layer.kind) {
    case Kind::add:
      call.require(!Call::is_broadcast(layer.inputs[0]), "an Add that broadcasts its first input",
                   "it swaps the two in some layouts");
      return adding(AddForm::fused, half_even);
    case Kind::mul: return with_zero_point_inside(in_float32());
    case Kind::global_average_pool: return in_float32();
    case Kind::average_pool: {
      const auto is_whole = [](const WindowAxis& axis) {
        return axis.taps == axis.input && axis.before == 0 && axis.after == 0;
      };
      if (std::ranges::all_of(layer.window.axes, is_whole)) return in_float32();
      for (const WindowAxis& axis : layer.window.axes) {
        const bool overhangs = axis.counted_taps(axis.output - 1, true) < axis.taps;
        call.require(axis.dilation == 1 && !(overhangs && layer.counts_padding), "this window",
                     "its integer kernel counts otherwise than ONNX");
      }
      return with_zero_point_inside(in_float32(Scaling::float32_steps));
    }
    case Kind::reduce_mean: call.refuse_operator();
    default: return onnxruntime_products(call);
  }
}

Choices openvino(const Call& call) {
  const Layer& layer = call.layer;
  if (layer.kind != Kind::conv || layer.form != Form::unit) call.refuse_operator();
  call.require(call.has_type(uint8) && call.has_symmetric_weights() && call.has_usual_bias(),
               "this Conv", "only uint8 codes with symmetric int8 weights are known");
  for (const WindowAxis& axis : layer.window.axes) {
    call.require(std::max(axis.before, axis.after) < axis.taps, "padding as wide as the kernel",
                 "it can be wrong where a window holds only padding");
  }
  Choices choices = in_float32(Scaling::float32_steps);
  choices.quantizer.lowering = Lowering::fused;
  choices.layer.pair_saturation = Pairs::pixel;
  return choices;
}

Choices pytorch(const Call& call) {
  const Layer& layer = call.layer;
  const bool is_mobile = call.setting == "qnnpack";
  call.require(call.has_type(uint8), "these types", "its activations are uint8");
  if (layer.kind == Kind::mul) return in_float32(Scaling::float32_reciprocal);
  call.require(layer.kind != Kind::add || !call.broadcasts(), "an Add that broadcasts",
               "it has another formula for that");
  if (layer.kind == Kind::add && is_mobile) return adding(AddForm::shared_shift, half_away, 21);
  if (layer.kind == Kind::add) {
    call.require(layer.outputs() % 64 == 0, "an Add unless its elements come in groups of 64",
                 "it has another formula for the rest");
    Choices choices = in_float32(Scaling::float32_steps);
    choices.quantizer = {.reciprocal = true, .fused_dequantize = true};
    return choices;
  }
  if (layer.work() != Work::products) call.refuse_operator();
  call.require_plain_products();
  call.require(call.has_symmetric_weights(), "these weights", "they are int8, with no zero point");
  if (is_mobile) return in_float32(Scaling::float32_reciprocal);
  Choices choices = in_float32();
  const bool is_per_channel = layer.products.weight_scales.columns > 1;
  choices.layer.bias = is_per_channel ? Bias::float32 : Bias::float32_reciprocal;
  choices.layer.pair_saturation = Pairs::flat;
  if (call.setting != "onednn") return choices;
  call.require(layer.kind == Kind::conv, "a fully connected layer", "its formula is not known");
  choices = with_zero_point_inside(in_float32(Scaling::float32_steps));
  choices.quantizer.reciprocal = true;
  choices.layer.pair_saturation = Pairs::pixel;
  return choices;
}

// The mean of the stored codes, with ties away from code 0.
Choices mean_of_codes(const Call& call) {
  call.require(call.keeps_quantization() && !call.layer.counts_padding, "this AveragePool",
               "its own keeps the scale and the zero point, and counts no padding");
  return with_zero_point_inside({.output = {.rounding = half_away}});
}

Choices tflite(const Call& call) {
  const Layer& layer = call.layer;
  const bool is_default = call.setting == "default";
  const bool is_builtin = call.setting == "builtin";
  call.require(call.has_type(int8), "these types", "its layers are int8");
  const Choices twice = in_fixed_point(true, is_builtin ? half_up : half_away);
  if (layer.kind == Kind::add && is_default) return adding(AddForm::shared_shift, half_up);
  if (layer.kind == Kind::add) {
    call.require(!is_builtin || (!call.broadcasts() && layer.outputs() % 16 == 0),
                 "an Add unless its inputs have one shape, in groups of 16",
                 "it rounds the rest otherwise");
    return adding(is_builtin ? AddForm::shifted_once : AddForm::shifted, half_away);
  }
  if (layer.kind == Kind::mul) return is_default ? in_float32() : in_fixed_point(true, half_away);
  if (layer.kind == Kind::average_pool) return mean_of_codes(call);
  if (layer.kind == Kind::global_average_pool || layer.kind == Kind::reduce_mean) {
    call.require(!is_default, "a mean with the default kernels", "their formula is not known");
    Choices choices = twice;
    choices.layer.pool_form = is_builtin ? PoolForm::code_sum : PoolForm::divided_multiplier;
    return choices;
  }
  if (layer.work() != Work::products) call.refuse_operator();
  call.require_plain_products();
  call.require(call.has_symmetric_weights(), "these weights", "they are int8, with no zero point");
  if (is_default) return in_float32();
  const bool is_by_channel = layer.products.channels == 1 && layer.products.groups > 1;
  call.require(!is_builtin || !is_by_channel || layer.products.output_pitch() % 8 == 0,
               "a depthwise Conv unless its channels come in groups of 8",
               "it rounds the rest otherwise");
  if (layer.kind == Kind::conv || call.setting != "reference") return twice;
  Choices choices = in_float32(Scaling::float64);
  choices.output.rounding = half_away;
  return choices;
}

// TOSA and CMSIS-NN take a multiplier and a shift. These are formed as TensorFlow Lite does.
Choices rescaling(const Call& call, const Definition& definition) {
  const Layer& layer = call.layer;
  const bool is_tosa = definition.profile->package == Package::tosa;
  if (is_tosa && layer.form == Form::integer) return {};
  call.require(call.has_type(int8), "these types", "only its int8 layers are modelled");
  if (layer.work() == Work::products) {
    call.require_plain_products();
    return rescale_of(definition);
  }
  if (layer.kind == Kind::mul) return rescale_of(definition);
  if (layer.kind == Kind::add && !is_tosa && call.setting == "double") {
    return adding(AddForm::shifted, half_away);
  }
  if (layer.work() != Work::mean) call.refuse_operator();
  if (!is_tosa && layer.kind != Kind::average_pool) call.refuse_operator();
  if (!is_tosa) return mean_of_codes(call);
  call.require(layer.inputs[0].scale == layer.output.scale && !layer.counts_padding,
               "this AveragePool", "its own keeps the scale, and counts no padding");
  return {.layer = {.pool_form = PoolForm::reciprocal_count}};
}

Scope scope_of_call(const Call& call) {
  switch (call.layer.kind) {
    case Kind::conv:
    case Kind::conv_transpose: return call.is_depthwise() ? Scope::depthwise : Scope::conv;
    case Kind::matmul:
    case Kind::gemm: return Scope::matmul;
    case Kind::add:
    case Kind::sub: return Scope::add;
    case Kind::mul: return Scope::mul;
    case Kind::average_pool: return Scope::pool;
    case Kind::global_average_pool:
    case Kind::reduce_mean: return Scope::global_pool;
    default: return call.is_function() ? Scope::function : Scope::move;
  }
}

}  // namespace

Scope scope_of(const Layer& layer) {
  const Definition none;
  return scope_of_call(Call(none, layer, ""));
}

Choices in_float32(Scaling scaling) { return {.requantize = {.scaling = scaling}}; }

Choices in_fixed_point(bool rounds_twice, Rounding last) {
  return {.output = {.rounding = last},
          .requantize = {.scaling = Scaling::fixed_point, .double_rounding = rounds_twice}};
}

Choices adding(AddForm form, Rounding last, int bits) {
  return {.output = {.rounding = last}, .layer = {.add_form = form, .add_bits = bits}};
}

Choices choices_for(const std::optional<Convention>& like, const Layer& layer,
                    std::string_view operator_name) {
  if (!like) return {};
  const Definition& definition = like->definition();
  const Call call(definition, layer, operator_name);
  if (definition.profile == nullptr) return definition.choices.in(scope_of_call(call));
  if (call.only_moves()) return {};
  switch (definition.profile->package) {
    case Package::onnxruntime: return onnxruntime(call);
    case Package::openvino: return openvino(call);
    case Package::pytorch: return pytorch(call);
    case Package::tflite: return tflite(call);
    case Package::tosa:
    case Package::cmsis_nn: return rescaling(call, definition);
    case Package::tvm:
    case Package::opencv:
    case Package::pillow: break;
  }
  call.refuse("a quantized layer", "the package has none");
}

}  // namespace halfpixel::layers
