// The families of the four quantization operators.
#include <array>
#include <optional>
#include <utility>

#include "operators/quantize/cases/cases.h"
#include "operators/quantize/cases/draft.h"

namespace halfpixel::cases {
namespace {

using enum ElementType;

// With ordinary parameters for the type.
QuantizerDraft draw_linear(Quantizer kind, ElementType code_type, Draw& draw) {
  QuantizerDraft draft{.kind = kind, .code_type = code_type, .shape = draw_shape(draw)};
  draft.scales = draw.pick({Scales::powers_of_two, Scales::everyday, Scales::any});
  if (draw.percent(facts_of(code_type).is_small_float() ? 85 : 15)) {
    draft.zero_points = draw.pick({ZeroPoints::zero, ZeroPoints::zero, ZeroPoints::absent});
  }
  draft.data = kind == Quantizer::quantize ? Data::ties : Data::noise;
  return draft;
}

Operation thresholds(Draw& draw) {
  const ElementType type = draw.in_turn({int8, uint8, int16, int8, uint8, uint16});
  QuantizerDraft draft = draw_linear(Quantizer::quantize, type, draw);
  draft.scales = draw.in_turn({Scales::everyday, Scales::powers_of_two, Scales::any, Scales::one});
  draft.zero_points =
      draw.in_turn({ZeroPoints::odd, ZeroPoints::zero, ZeroPoints::any, ZeroPoints::absent});
  return finish(draft, draw);
}

Operation quantized_types(Draw& draw) {
  QuantizerDraft draft = draw_linear(Quantizer::quantize, draw.in_turn(kCodeTypes), draw);
  draft.data = draw.in_turn({Data::ties, Data::extremes, Data::noise, Data::infinities, Data::nan,
                             Data::extremes, Data::ties});
  const TypeFacts type = facts_of(draft.code_type);
  if (type.is_small_float() && type.bits == 8) draft.saturate = draw.percent(60);
  return finish(draft, draw);
}

Operation limits(Draw& draw) {
  const Data data =
      draw.in_turn({Data::extremes, Data::infinities, Data::nan, Data::extremes, Data::tiny});
  QuantizerDraft draft = draw_linear(Quantizer::quantize,
                                     draw.in_turn({int8, uint8, int8, uint8, int16, uint16}), draw);
  draft.data = data;
  if (draw.percent(20)) draft.granularity = Granularity::per_axis;
  if (draw.percent(5)) draft.scales = Scales::negative;
  return finish(draft, draw);
}

// Q1.
Operation precisions(Draw& draw) {
  struct Types {
    ElementType real, scale;
    std::optional<ElementType> precision{};
  };
  const auto types = draw.in_turn<Types>({{float16, float16},
                                          {float32, float16},
                                          {bfloat16, bfloat16},
                                          {int32, float32},
                                          {float16, float16, float32},
                                          {float32, float32, float16},
                                          {float16, float32},
                                          {float32, float8e8m0},
                                          {int32, int32},
                                          {float32, bfloat16},
                                          {float32, float32, bfloat16},
                                          {float32, float32, float64},
                                          {float16, float16}});
  QuantizerDraft draft = draw_linear(Quantizer::quantize, draw.pick({int8, uint8}), draw);
  draft.real_type = types.real;
  draft.scale_type = types.scale;
  draft.precision = types.precision;
  draft.scales = draw.in_turn({Scales::everyday, Scales::thousands, Scales::one, Scales::any});
  if (draw.percent(30)) draft.data = Data::noise;
  return finish(draft, draw);
}

template <Quantizer kKind>
Operation granularities(Draw& draw) {
  const ElementType type =
      draw.in_turn({int8, uint8, int4, int8, uint8, uint4, int16, float8e4m3fn});
  QuantizerDraft draft = draw_linear(kKind, type, draw);
  draft.granularity =
      draw.in_turn({Granularity::per_axis, Granularity::blocked, Granularity::per_axis});
  if (draw.percent(10)) draft.real_type = float16;
  return finish(draft, draw);
}

// A scalar, lengths around those of vectors and of packed bytes, and nothing at all.
Operation lengths(Draw& draw) {
  const auto shape =
      draw.in_turn<Shape>({{7}, {}, {17}, {1}, {33}, {3, 5}, {0}, {16}, {4099}, {1, 2, 1, 3, 3}});
  const Quantizer kind = draw.in_turn({Quantizer::quantize, Quantizer::dequantize});
  QuantizerDraft draft = draw_linear(kind, draw.in_turn({uint8, int4, int8}), draw);
  draft.shape = shape;
  return finish(draft, draw);
}

Operation every_code(Draw& draw) {
  QuantizerDraft draft = draw_linear(Quantizer::dequantize, draw.in_turn(kCodeTypes), draw);
  draft.real_type = draw.in_turn({float32, float16, float32, bfloat16});
  if (facts_of(draft.code_type).bits <= 8) {
    draft.shape = {1, 1, 16, facts_of(draft.code_type).bits == 8 ? 16 : 5};
    draft.data = Data::ramp;
  }
  if (draw.percent(15)) draft.scale_type = draw.pick({float32, float16, bfloat16, float8e8m0});
  return finish(draft, draw);
}

// Q4: differences that the type cannot hold, and products that need more than one rounding.
Operation products(Draw& draw) {
  QuantizerDraft draft =
      draw_linear(Quantizer::dequantize, draw.in_turn({int8, uint8, int32, int16, uint16}), draw);
  draft.data = draw.in_turn({Data::noise, Data::extremes, Data::wide});
  draft.scale_type = draw.in_turn({float32, float32, float32, float8e8m0});
  return finish(draft, draw);
}

Operation dynamic(Draw& draw) {
  const Data data = draw.in_turn({Data::ties, Data::noise, Data::ties, Data::flat, Data::ties,
                                  Data::extremes, Data::ties, Data::noise, Data::ties, Data::nan,
                                  Data::ties, Data::tiny, Data::ties, Data::infinities});
  Operation node{.op = &quantizer_operator(Quantizer::dynamic_quantize), .opset = 11};
  node.operands.emplace_back("x", Tensor(float32, draw_shape(draw)));
  fill(node, data, draw);
  return node;
}

enum class Bounds : std::uint8_t { to_codes, unchanged, other_range, reversed };

// Input low and high, then output low and high.
std::array<double, 4> draw_bounds(Bounds bounds, std::int64_t levels, Draw& draw) {
  const double step = draw_scale(draw.pick({Scales::powers_of_two, Scales::everyday}), draw) /
                      (levels > 256 ? 64 : 1);
  const auto steps = static_cast<double>(levels - 1);
  const auto below =
      static_cast<double>(draw.pick<std::int64_t>({0, levels / 2, draw.between(0, levels - 1)}));
  const double low = 0 - (below * step);
  const double high = (steps - below) * step;
  switch (bounds) {
    case Bounds::to_codes: return {low, high, 0, steps};
    case Bounds::other_range: return {low, high, draw.real(-4, 0), draw.real(1, 9)};
    case Bounds::reversed: return {high, low, low, high};
    case Bounds::unchanged: break;
  }
  return {low, high, low, high};
}

Operation fake(Draw& draw) {
  const std::int64_t levels = draw.in_turn({256, 255, 16, 256, 2, 65536, 5});
  const Data data =
      draw.in_turn({Data::ties, Data::noise, Data::extremes, Data::ties, Data::ties,
                    Data::infinities, Data::ties, Data::nan, Data::ties, Data::noise});
  const Bounds bounds = draw.percent(6)
                            ? Bounds::reversed
                            : draw.pick({Bounds::to_codes, Bounds::unchanged, Bounds::other_range});
  ElementType type = float32;
  if (levels == 16 || levels == 5) type = draw.pick({float32, float32, float16, bfloat16});
  const Shape shape{draw.between(1, 2), draw.between(2, 4), 5, draw.between(5, 9)};
  const auto bound_shape =
      draw.pick<Shape>({{}, {}, {1}, {1, shape[1], 1, 1}, {1, shape[1], 1, 1}, {shape[3]}});

  Operation node{.op = &quantizer_operator(Quantizer::fake_quantize),
                 .opset = 1,
                 .delivery = draw_delivery(draw)};
  node.attributes["levels"] = levels;
  node.operands.emplace_back("X", Tensor(type, shape));
  for (const char* name : {"input_low", "input_high", "output_low", "output_high"}) {
    node.operands.emplace_back(name, Tensor(type, bound_shape));
  }
  for (std::int64_t i = 0; i < element_count(bound_shape); ++i) {
    const std::array<double, 4> values = draw_bounds(bounds, levels, draw);
    for (std::size_t k = 0; k < values.size(); ++k) {
      set_value(node.operands[k + 1].tensor(), i, values[k]);
    }
  }
  fill(node, data, draw);
  return node;
}

constexpr auto kFamilies = std::to_array<Family>({
    {"quantize_ties", 96, thresholds},
    {"quantize_types", 105, quantized_types},
    {"quantize_limits", 60, limits},
    {"quantize_precision", 52, precisions},
    {"quantize_axes", 72, granularities<Quantizer::quantize>},
    {"quantization_lengths", 40, lengths},
    {"dequantize_codes", 60, every_code},
    {"dequantize_products", 60, products},
    {"dequantize_axes", 48, granularities<Quantizer::dequantize>},
    {"dynamic_quantize", 42, dynamic},
    {"fake_quantize", 70, fake},
});

}  // namespace

std::span<const Family> quantize_families() { return kFamilies; }

}  // namespace halfpixel::cases
