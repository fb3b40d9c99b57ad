// Dense tensors of any element type, compared by their bits.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "halfpixel/resize_options.h"
#include "halfpixel/tensor.h"

namespace halfpixel::test {

inline constexpr std::array kRealTypes{
    ElementType::float32, ElementType::uint8,   ElementType::int8,     ElementType::uint16,
    ElementType::int16,   ElementType::float16, ElementType::bfloat16, ElementType::float64,
    ElementType::int32,   ElementType::uint32,  ElementType::int64,    ElementType::uint64};

// Positions count numbers in row-major order; a complex element is two of them.
struct Tensor {
  Tensor(ElementType element_type, Shape lengths);

  [[nodiscard]] TensorLayout layout() const { return {type, shape}; }
  [[nodiscard]] std::int64_t elements() const;
  [[nodiscard]] std::int64_t numbers() const;
  [[nodiscard]] std::uint64_t bits(std::int64_t position) const;
  void set_bits(std::int64_t position, std::uint64_t encoding);
  // To the nearest double.
  [[nodiscard]] std::vector<double> values() const;

  ElementType type;
  Shape shape;
  std::vector<std::byte> bytes;
};

// The encoding of the nearest value that the type has.
std::uint64_t bits_of(double value, ElementType type);

Tensor tensor_of(ElementType type, const Shape& shape, const std::vector<double>& values);
Tensor vector_of(ElementType type, const std::vector<double>& values);
Tensor vector_of_bits(ElementType type, const std::vector<std::uint64_t>& encodings);

// float32 0, 1, 2 ...
Tensor ramp(const Shape& shape);

// The index of the element at a row-major position.
Shape index_of(std::int64_t element, const Shape& shape);

std::string hex_float(double value);

// "0x1.8p+1 (bits 0x40400000)", or "3".
std::string number_text(const Tensor& tensor, std::int64_t position);

testing::AssertionResult same_bits(const Tensor& actual, const Tensor& expected);

Tensor reference_resize(const Tensor& input, const ResizeOptions& options);

}  // namespace halfpixel::test
