// Making and cutting small tensors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "operation/tensor.h"

namespace halfpixel {

std::int64_t element_count(const Shape& shape);

// The largest and the lowest finite value. For 64-bit integers, the nearest doubles.
double highest_of(const TypeFacts& type);
double lowest_of(const TypeFacts& type);

// The nearest element. What is finite stays so. float8e8m0 takes the power of two at or below it.
std::uint64_t encode(const TypeFacts& type, double value);

inline void set_value(Tensor& tensor, std::int64_t position, double value) {
  tensor.set_bits(position, encode(tensor.scalar(), value));
}

Tensor tensor_of(ElementType type, const Shape& shape, const std::vector<double>& values);

template <class Number>
Tensor vector_of(ElementType type, const std::vector<Number>& values) {
  return tensor_of(type, {std::ssize(values)}, {values.begin(), values.end()});
}

std::vector<double> values_of(const Tensor& tensor);

bool same_bits(const Tensor& first, const Tensor& second);

// The indices from `begin` up to `end` of one axis.
Tensor sliced(const Tensor& tensor, std::size_t axis, std::int64_t begin, std::int64_t end);

// The shape has as many elements as the tensor.
Tensor reshaped(const Tensor& tensor, const Shape& shape);

}  // namespace halfpixel
