// One call of a quantization operator, with its data and the way that its tensors lie in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "halfpixel/quantize_options.h"
#include "operators/quantize/quantizer.h"
#include "operators/quantize/spec.h"
#include "support/tensor.h"

namespace halfpixel::test {

// Those that QuantizeLinear writes.
inline constexpr std::array kQuantizedTypes{
    ElementType::uint8,          ElementType::int8,       ElementType::uint16,
    ElementType::int16,          ElementType::uint4,      ElementType::int4,
    ElementType::uint2,          ElementType::int2,       ElementType::float8e4m3fn,
    ElementType::float8e4m3fnuz, ElementType::float8e5m2, ElementType::float8e5m2fnuz,
    ElementType::float6e2m3,     ElementType::float6e3m2, ElementType::float4e2m1};
inline constexpr std::array kFloatTypes{ElementType::float32, ElementType::float16,
                                        ElementType::bfloat16};

struct Operand {
  Tensor tensor;  // An element of fewer than 8 bits has a byte to itself, whatever the packing.
  Shape strides{};
};

struct QuantizeCase {
  Quantizer operation = Quantizer::quantize;
  std::vector<Operand> operands{};  // The input, then the parameters in ONNX's order.
  QuantizeOptions options{};        // DequantizeLinear takes those that it has.
  std::int64_t levels = 0;
  std::string origin{};  // How the data was made, where it is too large to print.
  Shape output_strides{};
  std::size_t misalignment = 0;  // In bytes, of every tensor.

  [[nodiscard]] const Tensor& input() const { return operands.front().tensor; }
  [[nodiscard]] TensorLayout layout(std::size_t operand) const;
  [[nodiscard]] std::optional<TensorLayout> zero_point_layout() const;
  [[nodiscard]] FakeQuantizeBounds<TensorLayout> bound_layouts() const;
  [[nodiscard]] DequantizeOptions dequantize_options() const;
};

struct Answer {
  Tensor output;
  DynamicQuantization chosen{};
};

QuantizeCase quantize_case(const Tensor& input, const Tensor& scale,
                           const std::optional<Tensor>& zero_point,
                           const QuantizeOptions& options = {});
QuantizeCase dequantize_case(const Tensor& input, const Tensor& scale,
                             const std::optional<Tensor>& zero_point,
                             const QuantizeOptions& options = {});
QuantizeCase dynamic_case(const Tensor& input);
QuantizeCase fake_case(const Tensor& input, const FakeQuantizeBounds<float>& bounds,
                       std::int64_t levels);

QuantizeSpec spec_of(const QuantizeCase& call);

Answer reference_answer(const QuantizeCase& call);

// All that it takes to run the case again, with floats in hex.
std::string reproducer(const QuantizeCase& call);

// The nearest values that a type has, other than float8e8m0. Unlike vector_of, it keeps −0.
Tensor numbers(ElementType type, const std::vector<double>& values);
Tensor scalar(ElementType type, double value);
Tensor scalar_of_bits(ElementType type, std::uint64_t bits);
Tensor reshaped(Tensor tensor, const Shape& shape);

// Each encoding of a type of at most 16 bits, in order.
Tensor every_code(ElementType type);

}  // namespace halfpixel::test
