// What a case asks of a runtime, in ONNX's own terms, so that it maps onto a model and back.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cases/tensors.h"
#include "core/operator.h"
#include "core/quantize_spec.h"
#include "halfpixel/resize_options.h"

namespace halfpixel::cases {

// How the operands other than the data reach the node.
enum class Delivery : std::uint8_t { initializer, constant_node, graph_input };

using Attribute =
    std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>>;

struct Operand {
  std::string name;  // As in the operator's schema.
  Tensor tensor;
};

// One node with its inputs. A Resize below opset 10 is an Upsample. One with a y_scale stands for
// DequantizeLinear (if it has an x_scale), Resize and QuantizeLinear, as one unit (R8).
struct Operation {
  Operator kind = Operator::resize;
  int opset = 0;
  std::map<std::string, Attribute, std::less<>> attributes{};  // Only those that it states.
  std::vector<Operand> operands{};                             // The data comes first.
  Delivery delivery = Delivery::initializer;
  bool is_text = false;  // The data's integers stand for strings, and 0 for the empty one.

  [[nodiscard]] const Tensor& data() const { return operands.front().tensor; }
  [[nodiscard]] Tensor& data() { return operands.front().tensor; }

  // Null if it is absent.
  [[nodiscard]] const Tensor* operand(std::string_view name) const;
  [[nodiscard]] Tensor* operand(std::string_view name);

  template <class T>
  [[nodiscard]] T attribute(std::string_view name, const T& absent) const {
    const auto found = attributes.find(name);
    return found == attributes.end() ? absent : std::get<T>(found->second);
  }
};

// ONNX's name, or "QuantizedResize" for the unit.
std::string_view operator_name(const Operation& operation);

// The rest throw Error if the operation is not valid.

ResizeOptions resize_options(const Operation& resize);

// Of any other operator.
QuantizeSpec quantize_spec(const Operation& operation);

// The type and shape of the first output.
TensorLayout output_layout(const Operation& operation);

// Every output.
std::vector<Tensor> answer(const Operation& operation);

}  // namespace halfpixel::cases
