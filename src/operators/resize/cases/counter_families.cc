// The families that aim at counters, indices and strides of too few bits.
//
// Such a fault belongs to one kernel, so each type and mode has its own cases.
#include <array>
#include <optional>
#include <utility>

#include "operators/resize/cases/cases.h"
#include "operators/resize/cases/draft.h"

namespace halfpixel::cases {
namespace {

using enum ElementType;

enum class LongAxis : std::uint8_t { rows, columns, channels };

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

constexpr auto kFamilies = std::to_array<Family>({
    {"resize_counters", 144, resize_past_8_bits, 2},
    {"resize_quantized_counters", 18, quantized_resize_past_8_bits, 2},
    {"resize_wide_counters", 48, resize_past_16_bits, 2},
});

}  // namespace

std::span<const Family> resize_counter_families() { return kFamilies; }

}  // namespace halfpixel::cases
