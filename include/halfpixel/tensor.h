#pragma once

#include <cstdint>
#include <vector>

namespace halfpixel {

// The values are those of ONNX's TensorProto.DataType.
enum class ElementType : std::int32_t {
  float32 = 1,
  uint8 = 2,
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  boolean = 9,
  float16 = 10,
  float64 = 11,
  uint32 = 12,
  uint64 = 13,
  complex64 = 14,
  complex128 = 15,
  bfloat16 = 16,
};

using Shape = std::vector<std::int64_t>;

// How a tensor lies in memory. Its data pointer addresses element [0, ..., 0], at any alignment.
struct TensorLayout {
  ElementType type = ElementType::float32;
  Shape shape{};
  // In elements; negative is allowed, and zero in an input. Empty means dense and row-major.
  std::vector<std::int64_t> strides{};
};

}  // namespace halfpixel
