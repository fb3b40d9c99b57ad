#include "operators/layers/layer.h"

#include <algorithm>
#include <cmath>

#include "core/layout.h"
#include "core/text.h"
#include "operation/operator.h"
#include "operators/layers/reading.h"
#include "operators/unit.h"

namespace halfpixel::layers {
namespace {

using enum ElementType;

// A MatMul's may have one for each row, which its own reader takes.
double only_value(const Reader& reader, const Layer& layer, const std::vector<double>& values,
                  const std::string& name) {
  const bool may_have_rows = layer.kind == Kind::matmul && name.starts_with("x_");
  if (values.size() > 1 && !may_have_rows) {
    reader.refuse(name + " has " + std::to_string(values.size()) +
                  " values; only weights and a bias may have one for each channel");
  }
  return values.front();
}

Codes read_codes(const Reader& reader, const Layer& layer, const std::string& name) {
  Codes codes{reader.view(name).layout};
  const ElementType type = codes.layout.type;
  const std::vector<double> scales = reader.scales(name);
  if (layer.is_bare) {
    const bool only_moves = layer.kind != Kind::max_pool && layer.kind != Kind::relu &&
                            layer.kind != Kind::clip && layer.kind != Kind::pad;
    if (!facts_of(type).is_int() || !scales.empty()) {
      reader.refuse(name + " is " + std::string(facts_of(type).name) +
                    ", and outside a quantized unit only integers are taken");
    }
    if (!only_moves) reader.require_type(name, type, {uint8, int8, uint16, int16});
    return codes;
  }
  if (layer.form != Form::integer) {
    if (scales.empty()) reader.refuse(name + " comes from no DequantizeLinear, so it is no unit");
    codes.scale = only_value(reader, layer, scales, parameter_name(name, "_scale"));
  }
  reader.require_type(name, type, {uint8, int8, uint16, int16});
  codes.zero = static_cast<std::int64_t>(
      only_value(reader, layer, reader.zeros(name, type), parameter_name(name, "_zero_point")));
  return codes;
}

void read_output(const Reader& reader, Layer& layer) {
  Output& output = layer.output;
  const ElementType input = layer.inputs.front().layout.type;
  const std::vector<double> scales = reader.scales("y");
  if (reader.find("x_scale") != nullptr) {
    const auto stated = reader.operation.attribute<std::int64_t>("x_output_dtype", 0);
    layer.reals =
        stated != 0 ? static_cast<ElementType>(stated) : reader.view("x_scale").layout.type;
    reader.require_type("x_scale", layer.reals, {float32, float16, bfloat16});
  }
  if (layer.form == Form::integer) {
    output.type = int32;
  } else if (layer.is_bare) {
    output.type = input;
    if (!scales.empty()) reader.refuse("X comes from no DequantizeLinear, so it is no unit");
  } else if (scales.empty()) {
    output.type = layer.reals;
  } else {
    const Operand* const zero = reader.find("y_zero_point");
    output.type = zero != nullptr ? zero->view().layout.type : uint8;
    if (zero == nullptr && layer.form == Form::qlinear) output.type = input;
    reader.require_type("y_zero_point", output.type, {uint8, int8, uint16, int16});
    output.scale = only_value(reader, layer, scales, "y_scale");
    output.zero = static_cast<std::int64_t>(
        only_value(reader, layer, reader.zeros("y", output.type), "y_zero_point"));
  }
}

double finite(const Reader& reader, std::string_view name, float absent) {
  const double value = reader.real(name).value_or(absent);
  if (!std::isfinite(value) || value != static_cast<float>(value)) {
    reader.refuse(std::string(name) + " is " + number_text(value) + "; give a finite float32");
  }
  return value;
}

void read_function(const Reader& reader, Layer& layer) {
  layer.output.shape = layer.inputs.front().layout.shape;
  if (layer.kind == Kind::relu) layer.output.then_clamp(0, kUnbounded);
  if (layer.kind == Kind::clip) {
    layer.output.then_clamp(reader.real("min").value_or(-kUnbounded),
                            reader.real("max").value_or(kUnbounded));
  }
  if (layer.kind == Kind::leaky_relu) layer.alpha = finite(reader, "alpha", 0.01F);
  if (layer.kind == Kind::hard_sigmoid) {
    layer.alpha = finite(reader, "alpha", 0.2F);
    layer.beta = finite(reader, "beta", 0.5F);
    layer.output.then_clamp(0, 1);
  }
}

void read_pair(const Reader& reader, Layer& layer) {
  TensorLayout& first = layer.inputs[0].layout;
  TensorLayout& second = layer.inputs.at(1).layout;
  const std::optional<Shape> shape = broadcast(first.shape, second.shape);
  if (!shape) {
    reader.refuse("the shapes " + to_text(first.shape) + " and " + to_text(second.shape) +
                  " do not broadcast");
  }
  layer.output.shape = *shape;
  first = broadcast_to(first, *shape);
  second = broadcast_to(second, *shape);
}

void read_shapes(const Reader& reader, Layer& layer) {
  using enum Kind;
  switch (layer.kind) {
    case conv:
    case conv_transpose: read_conv(reader, layer); break;
    case gemm:
      layer.alpha = finite(reader, "alpha", 1);
      layer.beta = finite(reader, "beta", 1);
      [[fallthrough]];
    case matmul: read_matmul(reader, layer); break;
    case add:
    case sub:
    case mul: read_pair(reader, layer); break;
    case average_pool:
    case global_average_pool:
    case reduce_mean:
    case max_pool: read_pool(reader, layer); break;
    case relu:
    case clip:
    case sigmoid:
    case tanh:
    case hard_sigmoid:
    case hard_swish:
    case leaky_relu: read_function(reader, layer); break;
    case concat:
    case identity:
    case reshape:
    case flatten:
    case transpose:
    case squeeze:
    case unsqueeze:
    case slice:
    case split:
    case pad: read_move(reader, layer); break;
  }
}

}  // namespace

// As in Clip, all is `most` if that is below `least`.
void Output::then_clamp(double least, double most) {
  low = std::min(std::max(low, least), most);
  high = std::min(std::max(high, least), most);
}

TensorLayout Output::layout() const { return {type, shape, dense_strides(shape, channels_last)}; }

Work Layer::work() const {
  using enum Kind;
  switch (kind) {
    case conv:
    case conv_transpose:
    case matmul:
    case gemm: return Work::products;
    case average_pool:
    case global_average_pool:
    case reduce_mean: return Work::mean;
    case add:
    case sub:
    case mul: return Work::two_codes;
    default: return Work::one_code;
  }
}

Layer read_layer(Kind kind, Form form, const Operation& operation) {
  const Reader reader(operation);
  const Schema& schema = operation.op->schema();
  Layer layer{.kind = kind,
              .form = form,
              .is_bare = schema.takes_codes && reader.find("x_scale") == nullptr};
  for (const Operand& each : operation.operands) {
    if (operation.role_of(each) != Role::data) continue;
    layer.inputs.push_back(read_codes(reader, layer, each.name()));
    layer.output.channels_last |= has_channels_last(layer.inputs.back().layout);
  }
  read_output(reader, layer);
  read_shapes(reader, layer);
  layer.output.then_clamp(reader.real("activation_min").value_or(-kUnbounded),
                          reader.real("activation_max").value_or(kUnbounded));
  checked_element_count(layer.output.type, layer.output.shape,
                        std::string(schema.name) + ": the output");
  return layer;
}

}  // namespace halfpixel::layers
