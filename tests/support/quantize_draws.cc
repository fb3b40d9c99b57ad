#include "support/quantize_draws.h"

#include <algorithm>
#include <bit>

#include "core/element_type.h"
#include "core/layout.h"
#include "support/data.h"
#include "support/draws.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

// Most are small, for speed; the others cross the edges of chunks and of threads' shares.
Shape draw_shape() {
  std::int64_t elements = one_in(12) ? 20000 : one_in(3) ? 2000 : 150;
  Shape shape(one_in(30) ? 0 : between(1, 4));
  const Shape axes = shuffled_axes(std::ssize(shape));
  for (const std::int64_t axis : axes) {
    std::int64_t length = between(1, axis == axes.back() ? elements : one_of(Shape{3, 9, 70}));
    if (one_in(3)) length = std::bit_floor<std::uint64_t>(length) + one_of(Shape{0, 1, -1});
    shape[axis] = one_in(60) ? 0 : std::clamp<std::int64_t>(length, 1, elements);
    elements /= std::max<std::int64_t>(shape[axis], 1);
  }
  return shape;
}

std::uint64_t draw_seed() { return between(0, 1 << 20); }

Tensor draw_codes(ElementType type, const Shape& shape) {
  if (type == int32) return generate(type, shape, one_of(kAllData), draw_seed());
  Random random(draw_seed());
  Tensor tensor(type, shape);
  for (std::int64_t i = 0; i < tensor.numbers(); ++i)
    tensor.set_bits(i, random.below(1 << facts_of(type).bits));
  return tensor;
}

Tensor draw_values(ElementType type, const Shape& shape) {
  return generate(type, shape, one_in(3) ? one_of(kAllData) : Data::ordinary, draw_seed());
}

// Within a few binades of 1, so that most outputs neither vanish nor saturate. Some tensors have a
// few of any bits at all, beside which the others must stay right.
Tensor draw_scales(ElementType type, const Shape& shape) {
  const TypeFacts facts = facts_of(type);
  const std::uint64_t binade = facts.is_int() ? 100 : std::uint64_t{1} << (facts.precision - 1);
  const std::uint64_t least = facts.is_int() ? 1 : (between(-8, 6) - facts.min_exponent) * binade;
  const bool wild = one_in(4);
  Random random(draw_seed());
  Tensor tensor(type, shape);
  for (std::int64_t i = 0; i < tensor.numbers(); ++i) {
    const std::uint64_t bits = least + random.below(3 * binade);
    tensor.set_bits(i, wild && random.one_in(5) ? random.bits() * random.below(4) : bits);
  }
  return tensor;
}

Shape draw_single() { return one_in(2) ? Shape{1} : Shape{}; }

// Returns the scale's shape.
Shape draw_granularity(const Shape& shape, QuantizeOptions& options) {
  if (shape.empty() || one_in(5)) return draw_single();
  const std::int64_t rank = std::ssize(shape);
  const std::int64_t axis = between(0, rank - 1);
  options.axis = one_in(3) ? axis - rank : axis;
  if (one_in(3)) return {shape[axis]};
  options.block_size =
      one_in(2) ? std::int64_t{1} << between(0, 7) : between(1, one_in(2) ? 9 : shape[axis] + 2);
  Shape blocks = shape;
  blocks[axis] = (shape[axis] + options.block_size - 1) / options.block_size;
  return blocks;
}

void draw_parameters(ElementType scale_type, ElementType code_type, QuantizeCase& call) {
  const Shape shape = draw_granularity(call.input().shape, call.options);
  call.operands.push_back({draw_scales(scale_type, shape)});
  if (one_in(4)) return;
  Tensor zero_point = draw_codes(
      code_type, shape.size() < 2 && Tensor(uint8, shape).elements() == 1 ? draw_single() : shape);
  if (one_in(4)) std::ranges::fill(zero_point.bytes, std::byte{0});
  call.operands.push_back({zero_point});
}

}  // namespace

QuantizeCase draw_quantize() {
  const ElementType input_type = one_in(2) ? one_of(std::array{float16, bfloat16, int32}) : float32;
  const ElementType scale_type =
      one_in(2) ? one_of(std::array{float16, bfloat16, int32, float8e8m0}) : float32;
  const ElementType output_type = one_of(kQuantizedTypes);
  QuantizeCase call{Quantizer::quantize,
                    {{draw_values(input_type, draw_shape())}},
                    {.output_type = output_type, .saturate = !one_in(3)}};
  if (one_in(4)) call.options.precision = one_of(std::array{float32, float16, bfloat16, float64});
  draw_parameters(scale_type, output_type, call);
  return call;
}

QuantizeCase draw_dequantize() {
  const ElementType input_type = one_in(10) ? int32 : one_of(kQuantizedTypes);
  QuantizeCase call{Quantizer::dequantize, {{draw_codes(input_type, draw_shape())}}};
  if (one_in(3)) call.options.output_type = one_of(kFloatTypes);
  draw_parameters(one_in(2) ? one_of(std::array{float16, bfloat16, float8e8m0}) : float32,
                  input_type, call);
  return call;
}

QuantizeCase draw_dynamic() { return dynamic_case(draw_values(float32, draw_shape())); }

Shape draw_broadcast(Shape shape) {
  shape.erase(shape.begin(), shape.begin() + (one_in(3) ? between(0, std::ssize(shape)) : 0));
  for (std::int64_t& length : shape) {
    if (!one_in(2)) length = 1;
  }
  return shape;
}

QuantizeCase draw_fake() {
  const ElementType input_type = one_in(3) ? one_of(kFloatTypes) : float32;
  QuantizeCase call{Quantizer::fake_quantize, {{draw_values(input_type, draw_shape())}}};
  call.levels = one_of(Shape{256, 255, 16, 2, 65536, between(2, std::int64_t{1} << 32)});
  Shape shape = draw_broadcast(call.input().shape);
  for (int bound = 0; bound < 4; ++bound) {
    if (one_in(3)) shape = draw_broadcast(call.input().shape);
    call.operands.push_back({draw_values(one_in(4) ? one_of(kFloatTypes) : float32, shape)});
  }
  return call;
}

void draw_layouts(ElementType output_type, QuantizeCase& call) {
  const Packing packing = call.options.packing;
  for (auto& [tensor, strides] : call.operands) {
    if (!is_packed(tensor.type, packing) && !one_in(3)) strides = draw_input_strides(tensor);
  }
  if (!is_packed(output_type, packing) && !one_in(3))
    call.output_strides = draw_strides(call.input().shape);
}

}  // namespace halfpixel::test
