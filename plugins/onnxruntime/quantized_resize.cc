#include "quantized_resize.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "resize_kernel.h"
#include "tensors.h"

namespace halfpixel::plugin {
namespace {

// `codes` is the integer tensor that the node reads or writes.
bool is_per_tensor(Node quantizer, Value codes) {
  using enum ElementType;
  const Value scale = input_of(quantizer, 1);
  const std::optional<Shape> shape = shape_of(scale);
  if (!has_type(codes, {uint8, int8, uint16, int16}) || !has_type(scale, {float32, float16}) ||
      !shape || !std::ranges::all_of(*shape, [](auto length) { return length == 1; }) ||
      Attributes(quantizer).integer("precision", 0) != 0) {
    return false;
  }
  const std::optional<TensorView> constant = constant_of(scale);
  return !constant || std::ranges::all_of(reals_of(*constant), [](double value) {
    return std::isfinite(value) && value > 0;
  });
}

Node find(const std::vector<Node>& nodes, std::string_view name) {
  const auto found =
      std::ranges::find_if(nodes, [&](Node node) { return is_one_of(node, {name}); });
  return found == nodes.end() ? Node{} : *found;
}

// Where an input of an original node is among those of the fused one.
std::size_t place_of(Node node, std::size_t index, Node fused) {
  const Value value = node == nullptr ? Value{} : input_of(node, index);
  if (value == nullptr) return kNoInput;
  const std::vector<Value> inputs = fused.GetInputs();
  const auto found = std::ranges::find(inputs, value.GetName(), &Value::GetName);
  if (found == inputs.end()) throw Error("halfpixel: the fused node lacks " + value.GetName());
  return static_cast<std::size_t>(found - inputs.begin());
}

}  // namespace

std::vector<Node> quantized_resize_around(Node resize) {
  const Node quantize = sole_consumer_of(output_of(resize));
  if (!is_one_of(resize, {"Resize"}) || !is_one_of(quantize, {"QuantizeLinear"}) ||
      input_of(quantize, 0) != output_of(resize) || !is_per_tensor(quantize, output_of(quantize))) {
    return {};
  }
  const Value data = input_of(resize, 0);
  const Node dequantize = producer_of(data);
  if (is_one_of(dequantize, {"DequantizeLinear"}) && sole_consumer_of(data) != nullptr &&
      is_per_tensor(dequantize, input_of(dequantize, 0))) {
    return {dequantize, resize, quantize};
  }
  return {resize, quantize};
}

std::unique_ptr<Kernel> make_quantized_resize_kernel(const std::vector<Node>& nodes, Node fused) {
  const Node dequantize = find(nodes, "DequantizeLinear");
  const Node resize = find(nodes, "Resize");
  const Node quantize = find(nodes, "QuantizeLinear");
  const Attributes attributes(resize);
  ResizeOptions options = resize_attributes(attributes);
  options.output_type = type_of(output_of(quantize));
  const ResizeInputs own = resize_inputs(attributes);
  const ResizeInputs inputs{.data = place_of(dequantize == nullptr ? resize : dequantize, 0, fused),
                            .roi = place_of(resize, own.roi, fused),
                            .scales = place_of(resize, own.scales, fused),
                            .sizes = place_of(resize, own.sizes, fused)};
  const auto side = [&](Node quantizer) {
    return QuantizationInputs{place_of(quantizer, 1, fused), place_of(quantizer, 2, fused)};
  };
  return make_resize_kernel(std::move(options), inputs, side(dequantize), side(quantize));
}

}  // namespace halfpixel::plugin
