#include "operators/resize/reference/resize.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <vector>

#include "core/element_type.h"
#include "core/layout.h"
#include "operators/resize/reference/weighted_sum.h"
#include "operators/resize/reference/weights.h"
#include "operators/resize/spec.h"
#include "reference/element.h"
#include "reference/number.h"

namespace halfpixel::reference {
namespace {

// R3, R4
bool copies_bits(const ResizeSpec& spec) {
  return spec.keeps_encoding() &&
         (spec.mode == ResizeMode::nearest || std::ranges::none_of(spec.axes, &AxisSpec::resized));
}

// R8: the real value that a sum of input elements stands for.
Value dequantized(const ResizeSpec& spec, const Value& sum) {
  const auto& [scale, zero_point] = spec.input_quantization;
  return ((Number::of(sum) - Number::whole(zero_point)) * Number::of(Value::of(scale))).value;
}

// R6, R8: the element that stands for a real value.
Bits quantized(const ResizeSpec& spec, const Value& real) {
  if (!facts_of(spec.output_type).is_int()) return round_to(real, spec.output_type);
  const auto& [scale, zero_point] = spec.output_quantization;
  const Number steps = nearest_whole(Number::of(real) / Number::of(Value::of(scale)));
  return round_to((steps + Number::whole(zero_point)).value, spec.output_type);
}

void write_element(const ResizeSpec& spec, const std::byte* input, const TensorLayout& layout,
                   std::span<const Weights* const> weights, std::byte* element) {
  const TypeFacts from = facts_of(spec.input_type);
  const TypeFacts to = facts_of(spec.output_type);

  if (std::ranges::any_of(weights, &Weights::outside)) {  // R3
    const Value fill =
        decode(std::bit_cast<std::uint32_t>(spec.extrapolation_value), ElementType::float32);
    std::memset(element, 0, to.bytes());  // An imaginary part is +0.
    store(quantized(spec, fill), spec.output_type, element);
    return;
  }

  if (copies_bits(spec)) {
    for (std::size_t axis = 0; axis < weights.size(); ++axis) {
      input += weights[axis]->terms.front().sample * layout.strides[axis] * from.bytes();
    }
    std::memcpy(element, input, to.bytes());
    return;
  }

  const std::ptrdiff_t parts = from.kind == Kind::complex ? 2 : 1;  // R6
  for (std::ptrdiff_t part = 0; part < parts; ++part) {
    const Value sum = weighted_sum(input + (part * from.bytes() / parts), layout, weights);
    store(quantized(spec, dequantized(spec, sum)), spec.output_type,
          element + (part * to.bytes() / parts));
  }
}

}  // namespace

TensorLayout resize_output(const TensorLayout& input, const ResizeOptions& options) {
  const ResizeSpec spec = read_resize_options(input, options);
  return {spec.output_type, spec.output_shape()};
}

void resize(const void* input, const TensorLayout& layout, const ResizeOptions& options,
            void* output) {
  const ResizeSpec spec = read_resize_options(layout, options);
  const TensorLayout strided = with_strides(layout, "resize: the input");
  const Shape shape = spec.output_shape();
  const std::int64_t count = checked_element_count(spec.output_type, shape, "resize: the output");
  if (count == 0) return;

  std::vector<std::vector<Weights>> along(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (std::int64_t j = 0; j < shape[axis]; ++j) along[axis].push_back(weights(spec, axis, j));
  }

  std::vector<const Weights*> chosen(shape.size());
  for (std::int64_t position = 0; position < count; ++position) {
    std::int64_t rest = position;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      chosen[axis] = &along[axis][rest % shape[axis]];
    }
    write_element(
        spec, static_cast<const std::byte*>(input), strided, chosen,
        static_cast<std::byte*>(output) + (position * facts_of(spec.output_type).bytes()));
  }
}

void resize_element(const void* input, const TensorLayout& layout, const ResizeOptions& options,
                    const Shape& index, void* element) {
  const ResizeSpec spec = read_resize_options(layout, options);
  std::vector<Weights> along(index.size());
  std::vector<const Weights*> chosen(index.size());
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    along[axis] = weights(spec, axis, index[axis]);
    chosen[axis] = &along[axis];
  }
  write_element(spec, static_cast<const std::byte*>(input),
                with_strides(layout, "resize: the input"), chosen,
                static_cast<std::byte*>(element));
}

}  // namespace halfpixel::reference
