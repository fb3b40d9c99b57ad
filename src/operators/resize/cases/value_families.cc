// The families of Resize that aim at filters, types and rounding.
#include <array>
#include <optional>

#include "operators/resize/cases/cases.h"
#include "operators/resize/cases/draft.h"

namespace halfpixel::cases {
namespace {

using enum CoordinateTransformation;
using enum ElementType;
using enum ResizeMode;

Operation linear_filter(Draw& draw) {
  ResizeDraft draft = draw_picture(draw, linear, draw.percent(15));
  draft.options.coordinate_transformation_mode = draw.in_turn(
      {half_pixel, align_corners, asymmetric, pytorch_half_pixel, half_pixel_symmetric});
  draw.in_turn({draw_sizes, draw_whole_scales, draw_sizes})(draft, draw);
  draft.options.exclude_outside = draw.percent(10);
  // Exporters state attributes that the mode does not use.
  if (draw.percent(20)) draft.options.nearest_mode = NearestMode::floor;
  if (draw.percent(10)) draft.data = Data::impulses;
  return finish(draft, draw);
}

Operation cubic_filter(Draw& draw) {
  ResizeDraft draft = draw_picture(draw, cubic, draw.percent(10));
  ResizeOptions& options = draft.options;
  options.coordinate_transformation_mode = draw.in_turn(
      {half_pixel, align_corners, asymmetric, pytorch_half_pixel, half_pixel_symmetric});
  options.cubic_coeff_a = draw.in_turn({-0.75, -0.5, -0.75, -1.0, -0.5, -0.6});
  options.exclude_outside = draw.in_turn({false, true, false});
  draw_lengths(draft, draw);
  if (draw.percent(10)) draft.data = Data::impulses;
  return finish(draft, draw);
}

Operation antialiased(Draw& draw) {
  const ElementType type = draw.in_turn({float32, uint8, float32, int8, float32});
  const ResizeMode mode = draw.in_turn({linear, cubic});
  ResizeDraft draft = draw_picture(draw, mode, draw.percent(20));
  draft.type = type;
  if (draw.percent(50)) draft.options.coordinate_transformation_mode = half_pixel;
  draw_antialias(draft, draw);
  draft.data = type == float32 ? Data::noise
                               : draw.pick({Data::noise, Data::noise, Data::extremes, Data::flat});
  return finish(draft, draw);
}

// Weights of halves and quarters put many sums on ties.
void draw_halving_lengths(ResizeDraft& draft, Draw& draw) {
  const bool corners = draft.options.coordinate_transformation_mode == align_corners;
  for (std::size_t i = 0; i < draft.options.axes.size(); ++i) {
    if (!corners && draw.percent(30)) {
      draft.options.sizes.push_back(draft.length(i));
      draft.length(i) *= 2;
    } else {
      draft.options.sizes.push_back((2 * draft.length(i)) - (corners ? 1 : 0));
    }
  }
}

Operation integer_rounding(Draw& draw) {
  const Data data =
      draw.in_turn({Data::noise, Data::ties, Data::extremes, Data::noise, Data::flat});
  const ElementType type = draw.in_turn({uint8, int8, uint8, int32, uint8, int8, int16});
  const bool overshoots = data == Data::extremes ? draw.percent(70) : draw.percent(15);
  ResizeDraft draft = draw_picture(draw, overshoots ? cubic : linear, draw.percent(30));
  draft.type = type;
  draft.data = data == Data::extremes && type == int32 ? Data::noise : data;
  (data == Data::ties ? draw_halving_lengths : draw_lengths)(draft, draw);
  return finish(draft, draw);
}

Operation every_type(Draw& draw) {
  // An absent type stands for string.
  const auto type = draw.in_turn<std::optional<ElementType>>(
      {float16, uint8, float64, int32, bfloat16, int8, int64, uint16, boolean, int16, complex64,
       uint32, std::nullopt, uint64, complex128, float16, float32});
  const ResizeMode mode = draw.in_turn({linear, nearest, cubic});
  ResizeDraft draft = draw_picture(draw, !type || type == boolean ? nearest : mode);
  draft.type = type.value_or(int64);
  draft.is_text = !type;
  // Wide values show a copy, or a sum, that passed through a narrower type.
  const bool is_wide = draw.in_turn({false, true});
  if (is_wide && type) draft.data = type == boolean ? Data::noise : Data::wide;
  draw_lengths(draft, draw);
  return finish(draft, draw);
}

// Rows and channels that end just below, at and above the width of a vector.
Operation vector_tails(Draw& draw) {
  const std::int64_t count = draw.in_turn({17, 7, 33, 8, 15, 65, 9, 16, 31, 63, 32, 64});
  enum class Where : std::uint8_t { width, last_channels, planes };
  const Where where = draw.in_turn({Where::width, Where::last_channels, Where::planes});
  const ResizeMode mode = draw.pick({nearest, linear, linear, linear, cubic});
  ResizeDraft draft = draw_picture(draw, mode, where == Where::last_channels);
  draft.type = draw.in_turn({float32, uint8, int8, float16});
  draft.data = Data::noise;
  if (where == Where::width) {
    draft.shape = {1, 2, 2, draw.between(count / 2, 2 * count)};
    draft.options.sizes = {3, count};
  } else {
    draft.shape = where == Where::planes ? Shape{1, count, 2, 3} : Shape{1, 2, 3, count};
    draft.options.sizes = {3, 4};
  }
  return finish(draft, draw);
}

Operation special_floats(Draw& draw) {
  const Data data = draw.in_turn({Data::infinities, Data::nan, Data::tiny, Data::extremes});
  ResizeDraft draft = draw_picture(draw, draw.in_turn({nearest, linear, cubic, linear}));
  draft.type = draw.in_turn({float32, float32, float16});
  draft.data = data;
  // With align_corners, every other output then has a neighbour of weight zero.
  draw.pick({draw_halving_lengths, draw_lengths})(draft, draw);
  return finish(draft, draw);
}

Quantization draw_quantization(ElementType type, Draw& draw) {
  const TypeFacts facts = facts_of(type);
  const std::int64_t middle = (facts.lowest() + facts.highest() + 1) / 2;
  return {draw.pick({0.25, 0.3, 0.1, 6.0 / 255, draw.real(0.01, 0.5)}),
          draw.pick({middle, facts.lowest() + 3, middle + draw.between(-40, 40), middle - 7})};
}

// R8.
Operation quantized(Draw& draw) {
  const ElementType type = draw.in_turn({uint8, int8, uint8, int8, uint8, int8, int16});
  const ResizeMode mode = draw.in_turn({linear, nearest, linear, linear, cubic});
  ResizeDraft draft = draw_picture(draw, mode, draw.percent(25));
  ResizeOptions& options = draft.options;
  draft.type = type;
  Quantization parameters = draw_quantization(type, draw);
  options.input_quantization = parameters;
  options.output_type = type;
  if (draw.in_turn({false, true, false})) {
    if (type != int16 && draw.percent(30)) options.output_type = type == uint8 ? int8 : uint8;
    parameters.scale *= draw.pick({2.0, 0.5, 0.75, 1.3});
    parameters.zero_point = draw_quantization(*options.output_type, draw).zero_point;
  }
  options.output_quantization = parameters;
  draft.data = Data::noise;
  draw.pick({draw_halving_lengths, draw_lengths})(draft, draw);
  return finish(draft, draw);
}

constexpr auto kFamilies = std::to_array<Family>({
    {"resize_linear", 105, linear_filter},
    {"resize_cubic", 90, cubic_filter},
    {"resize_antialias", 110, antialiased},
    {"resize_integers", 175, integer_rounding},
    {"resize_types", 102, every_type},
    {"resize_tails", 144, vector_tails},
    {"resize_specials", 48, special_floats},
    {"resize_quantized", 105, quantized},
});

}  // namespace

std::span<const Family> resize_value_families() { return kFamilies; }

}  // namespace halfpixel::cases
