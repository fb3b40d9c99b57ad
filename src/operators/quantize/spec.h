// A quantization operator with its layouts and options checked. Granularities and broadcasting end
// here: all that is left of them is which value of a parameter each element reads.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "halfpixel/quantize_options.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

// Input element [i0, i1, ...] reads the value that lies Σ (i[a] / blocks[a]) · strides[a] elements
// from the parameter's data pointer.
struct ParameterSpec {
  ElementType type = ElementType::float32;
  Shape strides;  // One for each axis of the input; 0 where it is broadcast.
  Shape blocks;   // Likewise; from 1 to 2^31 − 1.
};

struct QuantizeSpec {
  enum class Operation : std::uint8_t { quantize, dequantize, fake_quantize };

  Operation operation = Operation::quantize;
  TensorLayout input;  // With its strides filled in.
  ElementType output_type = ElementType::uint8;
  // The scale, then the zero point if there is one; or the four bounds.
  std::vector<ParameterSpec> parameters;
  Packing packing = Packing::packed;
  std::optional<ElementType> precision;  // Of the quotient; absent where that is exact (Q1).
  bool saturate = true;
  std::int64_t levels = 0;  // From 2 to 2^32.
};

// Each throws Error on a bad type, shape or option, and on tensors that are too long or too large.
QuantizeSpec read_quantize(const TensorLayout& input, const TensorLayout& scale,
                           const std::optional<TensorLayout>& zero_point,
                           const QuantizeOptions& options);
QuantizeSpec read_dequantize(const TensorLayout& input, const TensorLayout& scale,
                             const std::optional<TensorLayout>& zero_point,
                             const DequantizeOptions& options);
// The step after the range is found: a quantize with one float32 scale and one uint8 zero point.
QuantizeSpec read_dynamic_quantize(const TensorLayout& input);
QuantizeSpec read_fake_quantize(const TensorLayout& input,
                                const FakeQuantizeBounds<TensorLayout>& bounds,
                                std::int64_t levels);

}  // namespace halfpixel
