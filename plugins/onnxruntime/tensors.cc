#include "tensors.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>

namespace halfpixel::plugin {
namespace {

float widened(Ort::Float16_t element) { return element.ToFloat(); }
auto widened(auto element) { return element; }

template <class Stored, class Value>
std::vector<Value> elements(const TensorView& tensor) {
  const Shape& shape = tensor.layout.shape;
  const auto count =
      std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
  const auto* first = static_cast<const Stored*>(tensor.data);
  std::vector<Value> values(count);
  std::transform(first, first + count, values.begin(),
                 [](Stored element) { return static_cast<Value>(widened(element)); });
  return values;
}

[[noreturn]] void refuse_type(const TensorView& tensor, const std::string& wanted) {
  throw TypeError("halfpixel: a parameter has ONNX's element type " +
                  std::to_string(static_cast<int>(tensor.layout.type)) + "; it must be " + wanted);
}

}  // namespace

// The host's codes are ONNX's only up to float4: it added the next three in another order.
std::optional<ElementType> element_type(ONNXTensorElementDataType code) {
  constexpr int kFloat8e8m0 = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2 + 1;  // 1.24 has no name for it.
  switch (static_cast<int>(code)) {
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED:
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING: return std::nullopt;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2: return ElementType::uint2;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2: return ElementType::int2;
    case kFloat8e8m0: return ElementType::float8e8m0;
    default:
      if (code > ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT4E2M1) return std::nullopt;
      return static_cast<ElementType>(code);
  }
}

TensorView view_of(Ort::ConstValue tensor) {
  const auto info = tensor.GetTensorTypeAndShapeInfo();
  const std::optional<ElementType> type = element_type(info.GetElementType());
  if (!type) {
    throw TypeError("halfpixel: a tensor has ONNX Runtime's element type " +
                    std::to_string(info.GetElementType()) + ", which the plugin does not know");
  }
  return {tensor.GetTensorRawData(), {*type, info.GetShape()}};
}

std::vector<double> reals_of(const TensorView& tensor) {
  switch (tensor.layout.type) {
    case ElementType::float16: return elements<Ort::Float16_t, double>(tensor);
    case ElementType::float32: return elements<float, double>(tensor);
    case ElementType::float64: return elements<double, double>(tensor);
    default: refuse_type(tensor, "float16, float32 or float64");
  }
}

std::vector<std::int64_t> integers_of(const TensorView& tensor) {
  switch (tensor.layout.type) {
    case ElementType::uint8: return elements<std::uint8_t, std::int64_t>(tensor);
    case ElementType::int8: return elements<std::int8_t, std::int64_t>(tensor);
    case ElementType::uint16: return elements<std::uint16_t, std::int64_t>(tensor);
    case ElementType::int16: return elements<std::int16_t, std::int64_t>(tensor);
    case ElementType::int64: return elements<std::int64_t, std::int64_t>(tensor);
    default: refuse_type(tensor, "int64 or an integer of 8 or 16 bits");
  }
}

}  // namespace halfpixel::plugin
