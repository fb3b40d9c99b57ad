// The quantizers' families that aim at counters, indices and strides of too few bits.
#include <array>
#include <optional>
#include <utility>

#include "operators/quantize/cases/cases.h"
#include "operators/quantize/cases/draft.h"

namespace halfpixel::cases {
namespace {

using enum ElementType;

constexpr std::array kLinearQuantizers{Quantizer::quantize, Quantizer::dequantize};
constexpr std::array kGranularities{Granularity::per_tensor, Granularity::per_axis,
                                    Granularity::blocked};

// The scales lie along the long axis, so they are many too.
Operation long_quantizer(Quantizer kind, ElementType type, Granularity granularity, int bits,
                         Draw& draw) {
  QuantizerDraft draft{.kind = kind,
                       .code_type = type,
                       .shape = {1, length_past(bits, draw) + 2},
                       .granularity = granularity};
  if (facts_of(type).is_small_float()) draft.zero_points = ZeroPoints::zero;
  return finish(draft, draw);
}

Operation quantization_past_8_bits(Draw& draw) {
  const ElementType type = draw.in_turn(kCodeTypes);
  const Granularity granularity = draw.in_turn(kGranularities);
  return long_quantizer(draw.in_turn(kLinearQuantizers), type, granularity, 8, draw);
}

Operation int32_past_8_bits(Draw& draw) {
  return long_quantizer(Quantizer::dequantize, int32, draw.in_turn(kGranularities), 8, draw);
}

Operation quantization_past_16_bits(Draw& draw) {
  const Granularity granularity = draw.in_turn(kGranularities);
  const ElementType type = draw.in_turn({uint8, int8});
  const int bits = granularity == Granularity::per_tensor ? 16 : 12;
  return long_quantizer(draw.in_turn(kLinearQuantizers), type, granularity, bits, draw);
}

Operation range_quantizers(Draw& draw) {
  const bool is_dynamic = draw.in_turn({true, false});
  const Shape shape{1, length_past(draw.in_turn({8, 12, 16}), draw) + 1};
  Operation node{.op = &quantizer_operator(Quantizer::dynamic_quantize), .opset = 11};
  node.operands.emplace_back(is_dynamic ? "x" : "X", Tensor(float32, shape));
  if (!is_dynamic) {
    node.op = &quantizer_operator(Quantizer::fake_quantize);
    node.opset = 1;
    node.attributes["levels"] = std::int64_t{256};
    for (const auto& [name, bound] : {std::pair{"input_low", -32.0},
                                      {"input_high", 31.75},
                                      {"output_low", 0.0},
                                      {"output_high", 255.0}}) {
      node.operands.emplace_back(name, tensor_of(float32, {}, {bound}));
    }
  }
  fill(node, Data::noise, draw);
  return node;
}

constexpr auto kFamilies = std::to_array<Family>({
    {"quantization_counters", 90, quantization_past_8_bits, 2},
    {"dequantize_int32_counters", 3, int32_past_8_bits, 2},
    {"quantization_wide_counters", 12, quantization_past_16_bits, 2},
    {"range_counters", 6, range_quantizers, 2},
});

}  // namespace

std::span<const Family> quantize_counter_families() { return kFamilies; }

}  // namespace halfpixel::cases
