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
  // These serve quantization only.
  float8e4m3fn = 17,
  float8e4m3fnuz = 18,
  float8e5m2 = 19,
  float8e5m2fnuz = 20,
  uint4 = 21,
  int4 = 22,
  float4e2m1 = 23,
  float8e8m0 = 24,
  uint2 = 25,
  int2 = 26,
  float6e2m3 = 27,
  float6e3m2 = 28,
};

using Shape = std::vector<std::int64_t>;

// How a tensor lies in memory. Its data pointer addresses element [0, ..., 0], at any alignment.
struct TensorLayout {
  ElementType type = ElementType::float32;
  Shape shape{};
  // In elements; negative is allowed, and zero in an input. Empty means dense and row-major.
  std::vector<std::int64_t> strides{};
};

struct TensorView {
  const void* data = nullptr;
  TensorLayout layout{};
};

}  // namespace halfpixel
