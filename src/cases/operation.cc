#include "cases/operation.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "core/resize_names.h"
#include "halfpixel/quantize.h"
#include "halfpixel/resize.h"

namespace halfpixel::cases {
namespace {

template <class Enum>
Enum named_attribute(const Operation& operation, std::string_view name,
                     std::span<const std::string_view> values) {
  const auto given = operation.attribute(name, std::string(values.front()));
  const auto found = std::ranges::find(values, given);
  if (found == values.end()) throw Error("resize: " + std::string(name) + " cannot be " + given);
  return static_cast<Enum>(found - values.begin());
}

std::int64_t integer(const Operation& operation, std::string_view name, std::int64_t absent) {
  return operation.attribute(name, absent);
}

std::optional<ElementType> type_attribute(const Operation& operation, std::string_view name) {
  const std::int64_t code = integer(operation, name, 0);
  return code == 0 ? std::nullopt : std::optional(static_cast<ElementType>(code));
}

std::vector<double> values_or_none(const Operation& operation, std::string_view name) {
  const Tensor* tensor = operation.operand(name);
  return tensor != nullptr ? values_of(*tensor) : std::vector<double>{};
}

std::optional<Quantization> quantization(const Operation& operation, const std::string& side) {
  const std::vector<double> scale = values_or_none(operation, side + "_scale");
  if (scale.empty()) return std::nullopt;
  const std::vector<double> zero_point = values_or_none(operation, side + "_zero_point");
  return Quantization{scale[0], zero_point.empty() ? 0 : static_cast<std::int64_t>(zero_point[0])};
}

QuantizeOptions quantize_options(const Operation& operation) {
  return {.axis = integer(operation, "axis", 1),
          .block_size = integer(operation, "block_size", 0),
          .output_type = type_attribute(operation, "output_dtype"),
          .precision = type_attribute(operation, "precision"),
          .saturate = integer(operation, "saturate", 1) != 0,
          .packing = Packing::byte_each};
}

DequantizeOptions dequantize_options(const Operation& operation) {
  const QuantizeOptions same = quantize_options(operation);
  return {same.axis, same.block_size, same.output_type, same.packing};
}

TensorView view_at(const Operation& operation, std::size_t index) {
  return operation.operands.at(index).tensor.view();
}

std::optional<TensorView> zero_point_of(const Operation& operation) {
  return operation.operands.size() > 2 ? std::optional(view_at(operation, 2)) : std::nullopt;
}

FakeQuantizeBounds<TensorView> bounds_of(const Operation& operation) {
  return {view_at(operation, 1), view_at(operation, 2), view_at(operation, 3),
          view_at(operation, 4)};
}

}  // namespace

const Tensor* Operation::operand(std::string_view name) const {
  const auto found = std::ranges::find(operands, name, &Operand::name);
  return found == operands.end() ? nullptr : &found->tensor;
}

Tensor* Operation::operand(std::string_view name) {
  return const_cast<Tensor*>(std::as_const(*this).operand(name));
}

std::string_view operator_name(const Operation& operation) {
  switch (operation.kind) {
    case Operator::quantize: return "QuantizeLinear";
    case Operator::dequantize: return "DequantizeLinear";
    case Operator::dynamic_quantize: return "DynamicQuantizeLinear";
    case Operator::fake_quantize: return "FakeQuantize";
    case Operator::resize: break;
  }
  if (operation.operand("y_scale") != nullptr) return "QuantizedResize";
  return operation.opset < 10 ? "Upsample" : "Resize";
}

ResizeOptions resize_options(const Operation& resize) {
  const std::vector<double> sizes = values_or_none(resize, "sizes");
  ResizeOptions options{
      .scales = resize.attribute("scales", values_or_none(resize, "scales")),
      .sizes = {sizes.begin(), sizes.end()},
      .axes = resize.attribute("axes", Shape{}),
      .roi = values_or_none(resize, "roi"),
      .mode = named_attribute<ResizeMode>(resize, "mode", kModes),
      .coordinate_transformation_mode = named_attribute<CoordinateTransformation>(
          resize, "coordinate_transformation_mode", kTransformations),
      .nearest_mode = named_attribute<NearestMode>(resize, "nearest_mode", kNearestModes),
      .keep_aspect_ratio_policy =
          named_attribute<AspectRatioPolicy>(resize, "keep_aspect_ratio_policy", kPolicies),
      .antialias = integer(resize, "antialias", 0) != 0,
      .exclude_outside = integer(resize, "exclude_outside", 0) != 0,
      .cubic_coeff_a = resize.attribute("cubic_coeff_a", ResizeOptions{}.cubic_coeff_a.value()),
      .extrapolation_value = static_cast<float>(resize.attribute("extrapolation_value", 0.0)),
      .input_quantization = quantization(resize, "x"),
      .output_quantization = quantization(resize, "y")};
  if (resize.opset < 11) {  // R3
    options.coordinate_transformation_mode = CoordinateTransformation::asymmetric;
    options.nearest_mode = NearestMode::opset10;
  }
  if (options.output_quantization) {
    const Tensor* zero_point = resize.operand("y_zero_point");
    options.output_type = zero_point != nullptr ? zero_point->layout().type : ElementType::uint8;
  }
  return options;
}

QuantizeSpec quantize_spec(const Operation& operation) {
  const TensorLayout& input = operation.data().layout();
  if (operation.kind == Operator::dynamic_quantize) return read_dynamic_quantize(input);
  if (operation.kind == Operator::fake_quantize) {
    const auto [il, ih, ol, oh] = bounds_of(operation);
    return read_fake_quantize(input, {il.layout, ih.layout, ol.layout, oh.layout},
                              integer(operation, "levels", 0));
  }
  const TensorLayout scale = view_at(operation, 1).layout;
  std::optional<TensorLayout> zero_point;
  if (const auto given = zero_point_of(operation)) zero_point = given->layout;
  return operation.kind == Operator::quantize
             ? read_quantize(input, scale, zero_point, quantize_options(operation))
             : read_dequantize(input, scale, zero_point, dequantize_options(operation));
}

TensorLayout output_layout(const Operation& operation) {
  if (operation.kind == Operator::resize) {
    return resize_output(operation.data().layout(), resize_options(operation));
  }
  return {quantize_spec(operation).output_type, operation.data().shape()};
}

std::vector<Tensor> answer(const Operation& operation) {
  const TensorLayout layout = output_layout(operation);
  std::vector<Tensor> outputs{Tensor(layout.type, layout.shape)};
  const TensorView x = operation.data().view();
  void* const y = outputs[0].data();
  const Execution alone{.threads = 1};
  switch (operation.kind) {
    case Operator::resize: resize(x.data, x.layout, resize_options(operation), y, alone); break;
    case Operator::quantize:
      quantize_linear(x, view_at(operation, 1), zero_point_of(operation),
                      quantize_options(operation), y, alone);
      break;
    case Operator::dequantize:
      dequantize_linear(x, view_at(operation, 1), zero_point_of(operation),
                        dequantize_options(operation), y, alone);
      break;
    case Operator::fake_quantize:
      fake_quantize(x, bounds_of(operation), integer(operation, "levels", 0), y, alone);
      break;
    case Operator::dynamic_quantize: {
      const DynamicQuantization chosen = dynamic_quantize_linear(x, y, alone);
      outputs.push_back(tensor_of(ElementType::float32, {}, {chosen.scale}));
      outputs.push_back(tensor_of(ElementType::uint8, {}, {1.0 * chosen.zero_point}));
    }
  }
  return outputs;
}

}  // namespace halfpixel::cases
