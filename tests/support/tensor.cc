#include "support/tensor.h"

#include <bit>
#include <functional>
#include <numeric>
#include <sstream>
#include <utility>

#include "core/element_type.h"
#include "core/layout.h"
#include "operators/resize/reference/resize.h"
#include "reference/element.h"
#include "reference/number.h"

namespace halfpixel::test {
namespace {

std::int64_t number_bytes(ElementType type) { return facts_of(part_type(type)).bytes(); }

double value_of(std::uint64_t bits, ElementType type) {
  const reference::Value value = facts_of(type).is_small_float()
                                     ? reference::number_of(bits, type).value
                                     : reference::decode(bits, type);
  return std::bit_cast<double>(reference::round_to(value, ElementType::float64));
}

}  // namespace

Tensor::Tensor(ElementType element_type, Shape lengths)
    : type(element_type), shape(std::move(lengths)), bytes(elements() * facts_of(type).bytes()) {}

std::int64_t Tensor::elements() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

std::int64_t Tensor::numbers() const { return std::ssize(bytes) / number_bytes(type); }

std::uint64_t Tensor::bits(std::int64_t position) const {
  return reference::load(&bytes.at(position * number_bytes(type)), type);
}

void Tensor::set_bits(std::int64_t position, std::uint64_t encoding) {
  reference::store(encoding, type, &bytes.at(position * number_bytes(type)));
}

std::vector<double> Tensor::values() const {
  std::vector<double> all(numbers());
  for (std::int64_t i = 0; i < numbers(); ++i) all[i] = value_of(bits(i), type);
  return all;
}

std::uint64_t bits_of(double value, ElementType type) {
  return reference::round_to(
      reference::decode(std::bit_cast<std::uint64_t>(value), ElementType::float64), type);
}

Tensor tensor_of(ElementType type, const Shape& shape, const std::vector<double>& values) {
  Tensor tensor(type, shape);
  EXPECT_EQ(tensor.numbers(), std::ssize(values));
  for (std::int64_t i = 0; i < std::ssize(values); ++i)
    tensor.set_bits(i, bits_of(values[i], type));
  return tensor;
}

Tensor vector_of(ElementType type, const std::vector<double>& values) {
  return tensor_of(type, {std::ssize(values)}, values);
}

Tensor vector_of_bits(ElementType type, const std::vector<std::uint64_t>& encodings) {
  Tensor tensor(type, {std::ssize(encodings)});
  for (std::int64_t i = 0; i < std::ssize(encodings); ++i) tensor.set_bits(i, encodings[i]);
  return tensor;
}

Tensor ramp(const Shape& shape) {
  std::vector<double> values(Tensor(ElementType::float32, shape).elements());
  std::iota(values.begin(), values.end(), 0.0);
  return tensor_of(ElementType::float32, shape, values);
}

Shape index_of(std::int64_t element, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis]) {
    index[axis] = element % shape[axis];
  }
  return index;
}

std::string hex_float(double value) {
  std::ostringstream text;
  text << std::hexfloat << value;
  return text.str();
}

std::string number_text(const Tensor& tensor, std::int64_t position) {
  const std::uint64_t bits = tensor.bits(position);
  if (facts_of(tensor.type).is_signed_int()) {
    return std::to_string(
        reference::decode(bits, tensor.type).numerator.convert_to<std::int64_t>());
  }
  if (facts_of(tensor.type).is_int()) return std::to_string(bits);
  std::ostringstream text;
  text << hex_float(value_of(bits, tensor.type)) << " (bits 0x" << std::hex << bits << ")";
  return text.str();
}

testing::AssertionResult same_bits(const Tensor& actual, const Tensor& expected) {
  if (actual.type != expected.type || actual.shape != expected.shape) {
    return testing::AssertionFailure()
           << "got " << facts_of(actual.type).name << to_text(actual.shape) << ", expected "
           << facts_of(expected.type).name << to_text(expected.shape);
  }
  if (actual.bytes == expected.bytes) return testing::AssertionSuccess();

  constexpr int kShown = 4;
  testing::AssertionResult failure = testing::AssertionFailure();
  const std::int64_t parts = actual.numbers() / actual.elements();
  std::int64_t differing = 0;
  for (std::int64_t i = 0; i < actual.numbers(); ++i) {
    if (actual.bits(i) == expected.bits(i) || ++differing > kShown) continue;
    failure << "\n  at " << to_text(index_of(i / parts, actual.shape)) << " got "
            << number_text(actual, i) << ", expected " << number_text(expected, i);
  }
  return failure << "\n  " << differing << " of " << actual.numbers() << " differ";
}

Tensor reference_resize(const Tensor& input, const ResizeOptions& options) {
  const TensorLayout layout = reference::resize_output(input.layout(), options);
  Tensor output(layout.type, layout.shape);
  reference::resize(input.bytes.data(), input.layout(), options, output.bytes.data());
  return output;
}

}  // namespace halfpixel::test
