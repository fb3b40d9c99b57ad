#include "operators/quantize/reference/quantize.h"

#include <bit>
#include <cstring>
#include <vector>

#include "core/element_type.h"
#include "core/layout.h"
#include "reference/number.h"
#include "reference/packing.h"
#include "reference/small_float.h"

namespace halfpixel::reference {
namespace {

Number in_float32(const Number& number) { return rounded(number, ElementType::float32); }

Number min_of(const Number& a, const Number& b) { return b < a ? b : a; }
Number max_of(const Number& a, const Number& b) { return a < b ? b : a; }

// Q1
Number quotient(const QuantizeSpec& spec, const Number& x, const Number& scale) {
  if (!spec.precision) return x / scale;
  const ElementType precision = *spec.precision;
  return rounded(rounded(x, precision) / rounded(scale, precision), precision);
}

Bits quantize_element(const QuantizeSpec& spec, const Number& x, const Number& scale,
                      const Number& zero_point) {
  const Number ratio = quotient(spec, x, scale);
  const TypeFacts output = facts_of(spec.output_type);
  if (output.is_int()) {  // Q2
    return round_to((nearest_whole(ratio) + zero_point).value, spec.output_type);
  }
  const bool adds = output.bits < 8 || !zero_point.is_zero();  // Q3
  return round_to_small_float(adds ? ratio + zero_point : ratio, spec.output_type, spec.saturate);
}

// Q6
Number fake_quantize_element(const Number& x, const FakeQuantizeBounds<const Number&>& bounds,
                             std::int64_t levels) {
  const auto& [input_low, input_high, output_low, output_high] = bounds;
  if (x <= min_of(input_low, input_high)) return output_low;
  if (max_of(input_low, input_high) < x) return output_high;
  const Number steps = in_float32(Number::whole(levels - 1));
  const Number position =
      in_float32(in_float32(x - input_low) / in_float32(input_high - input_low));
  const Number level = nearest_whole(in_float32(position * steps));
  const Number height =
      in_float32(in_float32(level / steps) * in_float32(output_high - output_low));
  return in_float32(height + output_low);
}

Bits compute(const QuantizeSpec& spec, const Number& x, const std::vector<Number>& parameters) {
  if (spec.operation == QuantizeSpec::Operation::fake_quantize) {
    return bits_of(
        fake_quantize_element(x, {parameters[0], parameters[1], parameters[2], parameters[3]},
                              spec.levels),
        spec.output_type);
  }
  const Number& scale = parameters[0];
  const Number zero_point = parameters.size() > 1 ? parameters[1] : Number{};
  if (spec.operation == QuantizeSpec::Operation::quantize) {
    return quantize_element(spec, x, scale, zero_point);
  }
  return bits_of((x - zero_point) * scale, spec.output_type);  // Q4
}

std::int64_t element_count(const QuantizeSpec& spec) {
  return checked_element_count(spec.input.type, spec.input.shape, "the input", spec.packing);
}

// The value of a tensor for the input element at a row-major position.
Number value_for(const QuantizeSpec& spec, std::int64_t position, const ParameterSpec& tensor,
                 const void* data) {
  const Shape& shape = spec.input.shape;
  std::int64_t offset = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
    offset += position % shape[axis] / tensor.blocks[axis] * tensor.strides[axis];
  }
  return number_of(load_at(data, offset, tensor.type, spec.packing), tensor.type);
}

// The input, read as a parameter is.
ParameterSpec own_elements(const TensorLayout& input) {
  return {input.type, input.strides, Shape(input.shape.size(), 1)};
}

}  // namespace

void quantize(const QuantizeSpec& spec, const void* input, std::span<const void* const> parameters,
              void* output) {
  const std::int64_t count = element_count(spec);
  if (count == 0) return;
  // For the bits that fill the last byte of a packed output.
  std::memset(output, 0, byte_range({spec.output_type, {count}, {1}}, spec.packing).end);

  const ParameterSpec elements = own_elements(spec.input);
  std::vector<Number> values(spec.parameters.size());
  for (std::int64_t position = 0; position < count; ++position) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = value_for(spec, position, spec.parameters[i], parameters[i]);
    }
    const Bits bits = compute(spec, value_for(spec, position, elements, input), values);
    store_at(bits, output, position, spec.output_type, spec.packing);
  }
}

DynamicQuantization choose_quantization(const QuantizeSpec& spec, const void* input) {
  const ParameterSpec elements = own_elements(spec.input);
  const std::int64_t count = element_count(spec);
  Number low;
  Number high;
  for (std::int64_t position = 0; position < count; ++position) {
    // A NaN is neither less nor greater, so it is passed over.
    const Number x = value_for(spec, position, elements, input);
    low = min_of(low, x);
    high = max_of(high, x);
  }

  const Number scale = in_float32(in_float32(high - low) / Number::whole(255));
  if (scale.is_zero()) return {.scale = 1, .zero_point = 0};
  const Number zero_point = -in_float32(low / scale);
  return {std::bit_cast<float>(static_cast<std::uint32_t>(bits_of(scale, ElementType::float32))),
          static_cast<std::uint8_t>(
              zero_point.is_nan() ? 255 : round_to(zero_point.value, ElementType::uint8))};
}

}  // namespace halfpixel::reference
