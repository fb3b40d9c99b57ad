#include "operation/tensor_values.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <span>

#include "arithmetic/rounding.h"
#include "arithmetic/small_float.h"

namespace halfpixel {
namespace {

std::span<const std::byte> bytes_of(const Tensor& tensor) {
  return {tensor.data(), static_cast<std::size_t>(tensor.size() * tensor.scalar().bytes())};
}

bool is_power_of_two_only(const TypeFacts& type) { return type.precision == 1; }

}  // namespace

std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

double highest_of(const TypeFacts& type) {
  if (type.kind == Kind::boolean) return 1;
  if (type.is_int()) return std::ldexp(1.0, type.bits - (type.is_signed_int() ? 1 : 0)) - 1;
  if (type.is_float()) return decode(type, infinity_bits(type) - 1);
  return decode(type, encode(type, std::numeric_limits<float>::max()));
}

double lowest_of(const TypeFacts& type) {
  if (type.is_signed_int()) return -std::ldexp(1.0, type.bits - 1);
  return type.is_float() || type.is_small_float() ? -highest_of(type) : 0;
}

std::uint64_t encode(const TypeFacts& type, double value) {
  using namespace conventions;
  if (type.kind == Kind::boolean) return value != 0 ? 1 : 0;
  if (type.is_int()) return encode_integer(type, binary_of(value), {}) & low_ones(type.bits);
  if (is_power_of_two_only(type)) {
    const int exponent = std::clamp(std::ilogb(value), type.min_exponent, -type.min_exponent);
    return static_cast<std::uint64_t>(exponent - type.min_exponent);
  }
  if (type.is_small_float()) {
    return encode_small_float(type, value, Rounding::half_even, true, Overflow::saturate);
  }
  const std::uint64_t bits = encode_float(type, binary_of(value));
  const bool overflowed =
      std::isfinite(value) && (bits & low_ones(type.bits - 1)) == infinity_bits(type);
  return overflowed ? bits - 1 : bits;
}

Tensor tensor_of(ElementType type, const Shape& shape, const std::vector<double>& values) {
  Tensor tensor(type, shape);
  for (std::int64_t i = 0; i < tensor.size(); ++i) set_value(tensor, i, values.at(i));
  return tensor;
}

std::vector<double> values_of(const Tensor& tensor) {
  std::vector<double> values(tensor.size());
  for (std::int64_t i = 0; i < tensor.size(); ++i) values[i] = tensor.value(i);
  return values;
}

bool same_bits(const Tensor& first, const Tensor& second) {
  return first.layout().type == second.layout().type && first.shape() == second.shape() &&
         std::ranges::equal(bytes_of(first), bytes_of(second));
}

Tensor sliced(const Tensor& tensor, std::size_t axis, std::int64_t begin, std::int64_t end) {
  Shape shape = tensor.shape();
  const std::int64_t length = shape[axis];
  shape[axis] = end - begin;
  Tensor result(tensor.layout().type, shape);
  const auto after = shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1;
  const std::int64_t inner = tensor.parts() * element_count({after, shape.end()});
  const std::int64_t run = shape[axis] * inner;
  for (std::int64_t i = 0; i < result.size(); ++i) {
    result.set_bits(i, tensor.bits((((i / run * length) + begin) * inner) + (i % run)));
  }
  return result;
}

Tensor reshaped(const Tensor& tensor, const Shape& shape) {
  Tensor result(tensor.layout().type, shape);
  std::ranges::copy(bytes_of(tensor), result.data());
  return result;
}

}  // namespace halfpixel
