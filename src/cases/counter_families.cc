// The families that aim at counters, indices and strides of too few bits.
//
// Such a fault belongs to one kernel, so each type and mode has its own cases.
#include <array>
#include <optional>
#include <utility>

#include "cases/families.h"
#include "cases/linear_draft.h"
#include "cases/resize_draft.h"

namespace halfpixel::cases {
namespace {

using enum ElementType;

enum class LongAxis : std::uint8_t { rows, columns, channels };

// A little more than 2^bits. It is a multiple of 8, so that 9/8 of it is whole.
std::int64_t length_past(int bits, Draw& draw) {
  return (std::int64_t{1} << bits) + (8 * draw.between(2, 4));
}

// The input's and the output's lengths are both past 2^bits, on one axis.
ResizeDraft draw_long_picture(ResizeMode mode, LongAxis where, int bits, Draw& draw) {
  const bool channels_last = draw.percent(30);
  ResizeDraft draft = draw_picture(draw, mode, channels_last);
  const std::int64_t across = bits > 8 ? 1 : 2;
  draft.shape = {1, 1, 1, 1};
  draft.length(0) = draft.length(1) = across;
  draft.options.sizes = Shape(2, (2 * across) - 1);
  draft.data = Data::noise;

  std::int64_t n = length_past(bits, draw);
  if (where == LongAxis::channels) {
    draft.shape[channels_last ? 3 : 1] = n;
    return draft;
  }
  std::int64_t m = n / 8 * 9;
  if (draw.percent(50)) std::swap(n, m);
  const std::size_t axis = where == LongAxis::rows ? 0 : 1;
  draft.length(axis) = n;
  draft.options.sizes[axis] = m;
  return draft;
}

Operation resize_past_8_bits(Draw& draw) {
  const ResizeMode mode = draw.in_turn(kAllModes);
  const LongAxis where = draw.in_turn({LongAxis::rows, LongAxis::columns, LongAxis::channels});
  // An absent type stands for string.
  const auto type = draw.in_turn<std::optional<ElementType>>(
      {int8, float32, uint8, float16, int16, bfloat16, int32, uint16, float64, int64, boolean,
       uint32, complex64, uint64, std::nullopt, complex128});
  const bool only_copies = !type || type == boolean;
  ResizeDraft draft = draw_long_picture(only_copies ? ResizeMode::nearest : mode, where, 8, draw);
  draft.type = type.value_or(int64);
  draft.is_text = !type;
  if (!type) draft.data = Data::ramp;
  // A float32 coordinate's error, times 16-bit noise, would be several levels.
  if (type == int16 || type == uint16) draft.data = Data::ties;
  return finish(draft, draw);
}

Operation quantized_resize_past_8_bits(Draw& draw) {
  const ResizeMode mode = draw.in_turn(kAllModes);
  const LongAxis where = draw.in_turn({LongAxis::rows, LongAxis::columns});
  ResizeDraft draft = draw_long_picture(mode, where, 8, draw);
  draft.type = draw.in_turn({int8, uint8, int16});
  if (draft.type == int16) draft.data = Data::ties;
  draft.options.output_type = draft.type;
  draft.options.input_quantization = Quantization{0.25, draw.between(0, 9)};
  draft.options.output_quantization = draft.options.input_quantization;
  return finish(draft, draw);
}

Operation resize_past_16_bits(Draw& draw) {
  const int bits = draw.in_turn({12, 16});
  const ResizeMode mode = draw.in_turn(kAllModes);
  const LongAxis where = draw.in_turn({LongAxis::rows, LongAxis::columns});
  ResizeDraft draft = draw_long_picture(mode, where, bits, draw);
  draft.type = draw.in_turn({uint8, float32, int8, float16});
  // Small differences between samples keep a float32 coordinate's error under one level.
  draft.data = Data::ties;
  return finish(draft, draw);
}

constexpr std::array kLinearQuantizers{Operator::quantize, Operator::dequantize};
constexpr std::array kGranularities{Granularity::per_tensor, Granularity::per_axis,
                                    Granularity::blocked};

// The scales lie along the long axis, so they are many too.
Operation long_quantizer(Operator kind, ElementType type, Granularity granularity, int bits,
                         Draw& draw) {
  LinearDraft draft{.kind = kind,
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
  return long_quantizer(Operator::dequantize, int32, draw.in_turn(kGranularities), 8, draw);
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
  Operation node{.kind = Operator::dynamic_quantize, .opset = 11};
  node.operands.push_back({is_dynamic ? "x" : "X", Tensor(float32, shape)});
  if (!is_dynamic) {
    node.kind = Operator::fake_quantize;
    node.opset = 1;
    node.attributes["levels"] = std::int64_t{256};
    for (const auto& [name, bound] : {std::pair{"input_low", -32.0},
                                      {"input_high", 31.75},
                                      {"output_low", 0.0},
                                      {"output_high", 255.0}}) {
      node.operands.push_back({name, tensor_of(float32, {}, {bound})});
    }
  }
  fill(node, Data::noise, draw);
  return node;
}

constexpr auto kFamilies = std::to_array<Family>({
    {"resize_counters", 144, resize_past_8_bits},
    {"resize_quantized_counters", 18, quantized_resize_past_8_bits},
    {"resize_wide_counters", 48, resize_past_16_bits},
    {"quantization_counters", 90, quantization_past_8_bits},
    {"dequantize_int32_counters", 3, int32_past_8_bits},
    {"quantization_wide_counters", 12, quantization_past_16_bits},
    {"range_counters", 6, range_quantizers},
});

}  // namespace

std::span<const Family> counter_families() { return kFamilies; }

}  // namespace halfpixel::cases
