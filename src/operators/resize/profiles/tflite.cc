// LiteRT's default interpreter: XNNPACK where it takes the node, else the built-in kernel.
#include "operators/resize/conventions/call.h"

namespace halfpixel::conventions {
namespace {

// Whether the last coordinate of the built-in linear on integers is n or more.
bool leaves_axis(const ResizeCall& call, std::size_t axis) {
  const std::int64_t n = call.input.shape[axis];
  const std::int64_t m = call.shape[axis];
  if (m < 2) return false;
  const int ends = call.uses(CoordinateTransformation::align_corners) ? 1 : 0;
  const std::int64_t step = (1024 * (n - ends) + (m - ends) / 2) / (m - ends);
  const std::int64_t start = call.uses(CoordinateTransformation::half_pixel) ? step / 2 - 512 : 0;
  return start + (m - 1) * step >= 1024 * n;
}

}  // namespace

Choices tflite_resize(const ResizeCall& call) {
  call.require_onnx_mode();
  using enum ElementType;
  using enum CoordinateTransformation;
  call.require_type({float32, uint8, int8, int16});
  call.require_transformation({half_pixel, asymmetric, align_corners});
  call.require_sizes();
  if (call.is_cubic()) call.refuse("cubic", "the package has nearest and bilinear only");
  const ResizeCall::Plane plane = call.plane();

  Choices choices;
  choices.geometry.scale = ScaleReading::from_sizes;
  call.resize_codes(choices);
  choices.coordinates = {.precision = Precision::float32, .formula = CoordinateFormula::multiply};
  if (call.is_nearest()) {
    call.fix_nearest(choices);
    if (call.is_8_bit() && call.uses(asymmetric)) {
      choices.coordinates = {.step_bits = 16, .step_rounding = Rounding::floor, .step_bias = 1};
    }
    return choices;
  }

  call.fix_filter(choices, false, 0);
  if (call.is(int16)) {
    if (leaves_axis(call, plane.height) || leaves_axis(call, plane.width)) {
      call.refuse("these sizes on int16", "the package's 10-bit step runs off the input",
                  Ground::fault);
    }
    choices.coordinates = {.step_bits = 10};
    choices.output.rounding = Rounding::half_away;
    return choices;
  }
  choices.coordinates.formula = CoordinateFormula::offset;
  choices.weights = {.precision = Precision::float32, .window = Window::clamped};
  if (call.is(float32)) {
    choices.geometry.always_resampled = plane.bits();
    choices.sums = {.precision = Precision::float32, .form = SumForm::difference};
    choices.output.zero_weights_count = true;
    return choices;
  }
  choices.weights.bits = 11;
  choices.weights.rounding = Rounding::half_even;
  choices.weights.sum = WeightSum::first;
  choices.output.rounding = Rounding::half_up;
  return choices;
}

}  // namespace halfpixel::conventions
