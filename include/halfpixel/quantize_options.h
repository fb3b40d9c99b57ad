#pragma once

#include <cstdint>
#include <optional>

#include "halfpixel/convention.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

// How a call holds elements of fewer than 8 bits, in all its tensors.
enum class Packing : std::int32_t {
  // As ONNX does: a stream of bits, least significant first, with zeros to fill the last byte. Such
  // a tensor must be dense and row-major.
  packed,
  // As ml_dtypes does: in the low bits of a byte. The others are ignored, and written as zeros.
  byte_each,
};

// The attributes of ONNX QuantizeLinear, with its defaults. Q1 to Q6 are in docs/semantics.md.
struct QuantizeOptions {
  std::int64_t axis = 1;
  std::int64_t block_size = 0;
  // If absent, the zero point's type, or else uint8.
  std::optional<ElementType> output_type{};
  // float16, bfloat16, float32 or float64. If absent, the scale's type decides (Q1).
  std::optional<ElementType> precision{};
  bool saturate = true;
  Packing packing = Packing::packed;
  std::optional<Convention> like{};  // Gives that convention's bits, not the answer's.
};

// Those of DequantizeLinear.
struct DequantizeOptions {
  std::int64_t axis = 1;
  std::int64_t block_size = 0;
  // If absent, the scale's type, or float32 for a float8e8m0 scale.
  std::optional<ElementType> output_type{};
  Packing packing = Packing::packed;
  std::optional<Convention> like{};  // Gives that convention's bits, not the answer's.
};

// What DynamicQuantizeLinear chose.
struct DynamicQuantization {
  float scale = 1;
  std::uint8_t zero_point = 0;
};

// The four bounds of FakeQuantize: their layouts, their data or their values.
template <class Bound>
struct FakeQuantizeBounds {
  Bound input_low{}, input_high{}, output_low{}, output_high{};
};

}  // namespace halfpixel
