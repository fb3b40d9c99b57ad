// Pillow's Image.resize().
#include <algorithm>

#include "operators/resize/conventions/call.h"

namespace halfpixel::conventions {

Choices pillow_resize(const ResizeCall& call) {
  using enum ElementType;
  call.require_type({uint8, uint16, int32, float32});
  call.require_transformation({CoordinateTransformation::half_pixel});
  call.require_sizes();
  const auto [height, width] = call.plane();

  Choices choices;
  choices.geometry.scale = ScaleReading::from_sizes;
  call.resize_codes(choices);
  choices.coordinates.precision = Precision::float64;
  if (call.is_nearest()) {
    call.fix_nearest(choices);
    choices.coordinates.formula =
        call.is(uint16) ? CoordinateFormula::multiply : CoordinateFormula::accumulate;
    return choices;
  }

  call.fix_filter(choices, true, -0.5);
  choices.coordinates.formula = CoordinateFormula::multiply;
  choices.weights = {.precision = Precision::float64,
                     .window = Window::support,
                     .cubic_formula = CubicFormula::factored};
  if (call.options.mode == ResizeMode::area) choices.weights.area_form = AreaForm::centres;
  const auto lost = [&](std::size_t axis) { return call.input.shape[axis] - call.shape[axis]; };
  if (lost(height) > std::max<std::int64_t>(0, 2 * lost(width))) {
    choices.sums.order = PassOrder::first_axis_first;
  }
  choices.sums.between_bits = 0;
  if (call.is(uint8)) {
    choices.weights.bits = 22;
    choices.output.rounding = Rounding::half_up;
  } else {
    choices.sums.precision = Precision::float64;
    choices.output.rounding = call.is(float32) ? Rounding::half_even : Rounding::half_away;
    choices.sums.adds_half = call.is_integer();
    choices.output.zero_weights_count = call.is(float32);
  }
  choices.sums.between_rounding = choices.output.rounding;
  choices.sums.between_saturates = call.is_integer();
  return choices;
}

}  // namespace halfpixel::conventions
