#include "graph.h"

#include <algorithm>

#include "tensors.h"

namespace halfpixel::plugin {
namespace {

Ort::ConstTensorTypeAndShapeInfo tensor_info(Value value) {
  const OrtTypeInfo* info = nullptr;
  if (value == nullptr || !Ort::Status(Ort::GetApi().GetValueInfoTypeInfo(value, &info)).IsOK()) {
    return {};
  }
  const Ort::ConstTypeInfo type(info);
  if (info == nullptr || type.GetONNXType() != ONNX_TYPE_TENSOR) return {};
  return type.GetTensorTypeAndShapeInfo();
}

}  // namespace

bool is_one_of(Node node, std::initializer_list<std::string_view> operators) {
  return node != nullptr && std::ranges::count(operators, node.GetOperatorType()) > 0;
}

bool is_resize(Node node) {
  return is_one_of(node, {"Resize", "Upsample"}) && node.GetDomain().empty();
}

Value input_of(Node node, std::size_t index) {
  const std::vector<Value> inputs = node.GetInputs();
  return index < inputs.size() ? inputs[index] : Value{};
}

Value output_of(Node node) {
  const std::vector<Value> outputs = node.GetOutputs();
  return outputs.empty() ? Value{} : outputs.front();
}

Node producer_of(Value value) {
  if (value == nullptr || value.IsFromOuterScope()) return {};
  return value.GetProducerNode().node;
}

std::vector<Node> consumers_of(Value value) {
  std::vector<Node> nodes;
  if (value == nullptr) return nodes;
  for (const auto& use : value.GetConsumers()) nodes.push_back(use.node);
  return nodes;
}

Node sole_consumer_of(Value value) {
  const std::vector<Node> nodes = consumers_of(value);
  return nodes.size() == 1 && !value.IsGraphOutput() ? nodes.front() : Node{};
}

bool is_read(Node node) {
  return std::ranges::any_of(node.GetOutputs(), [](Value value) {
    return value != nullptr && (value.IsGraphOutput() || !consumers_of(value).empty());
  });
}

std::optional<ElementType> type_of(Value value) {
  const auto info = tensor_info(value);
  if (info == nullptr) return std::nullopt;
  return element_type(info.GetElementType());
}

std::optional<Shape> shape_of(Value value) {
  const auto info = tensor_info(value);
  if (info == nullptr || !info.HasShape()) return std::nullopt;
  return info.GetShape();
}

std::optional<TensorView> constant_of(Value value) {
  Ort::ConstValue tensor;
  if (value == nullptr || !value.IsConstantInitializer() || !value.GetInitializer(tensor).IsOK() ||
      tensor == nullptr) {
    return std::nullopt;
  }
  return view_of(tensor);
}

std::optional<TensorLayout> layout_of(Value value) {
  const std::optional<ElementType> type = type_of(value);
  std::optional<Shape> shape = shape_of(value);
  if (!type || !shape) return std::nullopt;
  std::ranges::replace_if(*shape, [](std::int64_t length) { return length < 0; }, 1);
  return TensorLayout{*type, *shape};
}

bool has_type(Value value, std::initializer_list<ElementType> types) {
  const std::optional<ElementType> type = type_of(value);
  return type && std::ranges::count(types, *type) > 0;
}

}  // namespace halfpixel::plugin
