// Apache TVM's Relax frontend and TOPI kernels, for the target "llvm", which has no FMA.
#include <algorithm>

#include "operators/resize/conventions/call.h"

namespace halfpixel::conventions {
namespace {

// Its one exact case: nearest by a whole factor that is small enough.
bool divides_whole_numbers(const ResizeCall& call, const Shape& output) {
  const auto is_whole = [&](std::size_t axis) {
    const std::int64_t n = call.input.shape[axis];
    return n != 0 && output[axis] % n == 0 && output[axis] / n * (n + 1) <= 100000;
  };
  return call.rank() == 4 && call.uses(CoordinateTransformation::asymmetric) &&
         call.options.nearest_mode == NearestMode::floor && is_whole(2) && is_whole(3);
}

}  // namespace

Choices tvm_resize(const ResizeCall& call) {
  call.require_onnx_mode();
  using enum ElementType;
  using enum CoordinateTransformation;
  call.require_type({float32, uint8, int8, int32});
  if (call.uses(tf_half_pixel_for_nn)) {
    call.refuse("tf_half_pixel_for_nn", "the package takes it, but was not measured on it",
                Ground::unmodelled);
  }
  call.require_transformation(
      {half_pixel, pytorch_half_pixel, asymmetric, align_corners, tf_crop_and_resize});
  if (call.rank() < 3 || call.rank() > 5) {
    call.refuse("this layout", "the package resizes the axes after the first two, at ranks 3 to 5");
  }
  if (call.scales[0] != 1 || call.scales[1] != 1) {
    const Shape& before = call.input.shape;
    const bool loses_length = call.shape[0] != before[0] || call.shape[1] != before[1];
    call.refuse("this layout", "the package resizes only the axes after the first two",
                loses_length && call.options.axes.empty() ? Ground::fault : Ground::unmodelled);
  }
  if (!call.options.axes.empty()) call.doubt("axes", "the package does not read the attribute");

  Choices choices;
  call.ignore_antialias_and_policy(choices);
  if (call.options.exclude_outside && call.is_linear()) choices.attributes.exclude_outside = false;

  choices.geometry = {.scale = ScaleReading::from_sizes,
                      .output_length = OutputLength::float32_product,
                      .always_resampled = call.axes_from(2)};
  choices.coordinates = {.precision = Precision::float32, .formula = CoordinateFormula::multiply};
  choices.sums.precision = Precision::float32;
  choices.sums.dequantize_first = call.is_quantized();
  if (call.is_integer() && !call.is_quantized()) {
    call.require_whole_extrapolation();
    choices.output = {.rounding = Rounding::toward_zero, .overflow = Overflow::wrap};
  }
  if (call.is_cubic() && call.is_8_bit() && !call.is_quantized()) {
    call.doubt("cubic on 8 bits", "what the package makes of an overshoot is undefined",
               call.shape != call.input.shape ? Ground::fault : Ground::unmodelled);
  }
  if (call.is_cubic() &&
      *std::min_element(call.input.shape.begin() + 2, call.input.shape.end()) < 3) {
    call.doubt("cubic on a length below 3", "the package's simplifier merges the weights");
  }
  const Shape output = call.output_shape(choices);
  if ((call.uses(align_corners) || call.uses(tf_crop_and_resize)) &&
      std::count(output.begin() + 2, output.end(), 1) != 0) {
    call.refuse("align_corners or a crop to a length of 1", "the package divides by zero");
  }
  if (call.is_nearest()) {
    if (call.options.nearest_mode == NearestMode::opset10) {
      call.refuse("Upsample or Resize-10", "the package misreads their inputs", Ground::unmodelled);
    }
    if (call.options.nearest_mode >= NearestMode::floor) {
      choices.coordinates.nearest_tolerance = 1e-5;
    }
    if (divides_whole_numbers(call, output)) choices.coordinates = {};
    return choices;
  }
  choices.weights = {.precision = Precision::float32, .cubic_formula = CubicFormula::powers};
  choices.output.zero_weights_count = true;
  return choices;
}

}  // namespace halfpixel::conventions
