// OpenCV's resize().
#include <algorithm>

#include "operators/resize/conventions/call.h"

namespace halfpixel::conventions {
namespace {

using enum CoordinateTransformation;

void choose_nearest(const ResizeCall& call, Choices& choices) {
  call.require_transformation({asymmetric, half_pixel});
  call.fix_nearest(choices);
  if (call.uses(asymmetric)) return;
  choices.geometry.scale = ScaleReading::from_sizes;
  choices.coordinates.formula = CoordinateFormula::accumulate;
}

}  // namespace

Choices opencv_resize(const ResizeCall& call) {
  using enum ElementType;
  call.require_type({uint8, uint16, int16, float32});
  const ResizeCall::Plane plane = call.plane();

  Choices choices;
  choices.geometry = {.scale = call.scale_or_sizes(),
                      .output_length = OutputLength::rounded,
                      .same_shape = SameShape::copy_tensor};
  call.resize_codes(choices);
  choices.coordinates = {.precision = Precision::float64, .formula = CoordinateFormula::reciprocal};
  if (call.is_nearest()) {
    choose_nearest(call, choices);
    return choices;
  }

  call.require_transformation({half_pixel});
  call.fix_filter(choices, false, -0.75);
  const Shape& shape = call.input.shape;
  if (call.is_linear() && call.scales[plane.height] == 0.5 && call.scales[plane.width] == 0.5 &&
      (shape[plane.height] % 2 != 0 || shape[plane.width] % 2 != 0)) {
    call.refuse("halving an odd length by scales", "the package then averages areas; give sizes",
                Ground::unmodelled);
  }
  if (call.is_integer() && (call.is_cubic() || !call.is(uint8))) {
    call.refuse(call.is_cubic() ? "cubic on integers" : "linear on 16 bits",
                "the package gives it to closed code that depends on the CPU", Ground::unmodelled);
  }
  choices.geometry.always_resampled = plane.bits();
  // Intel's IPP takes these floats, and keeps the coordinate in float64.
  const std::int64_t channels = plane.width + 1 < call.rank() ? shape.back() : 1;
  const bool by_ipp =
      call.is(float32) && channels != 2 && channels < 5 &&
      std::min(shape[plane.height], shape[plane.width]) >= (call.is_cubic() ? 4 : 2);
  if (!by_ipp) choices.coordinates.stored_as = Precision::float32;
  choices.weights = {.precision = Precision::float32, .cubic_formula = CubicFormula::complement};
  if (call.is(float32)) {
    choices.sums.precision = Precision::float32;
    choices.output.zero_weights_count = true;
    return choices;
  }
  choices.weights.bits = 11;
  choices.weights.rounding = Rounding::half_even;
  choices.output.rounding = Rounding::half_up;
  if (call.is_linear()) {
    choices.sums = {.between_bits = 7, .between_rounding = Rounding::floor, .product_bits = 2};
  }
  return choices;
}

}  // namespace halfpixel::conventions
