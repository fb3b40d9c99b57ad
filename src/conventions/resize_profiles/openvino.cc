// OpenVINO's ONNX frontend and CPU plugin, with its precision set to f32.
#include <algorithm>
#include <cmath>

#include "conventions/resize_call.h"

namespace halfpixel::conventions {

Choices openvino_resize(const ResizeCall& call) {
  using enum ElementType;
  using enum CoordinateTransformation;
  call.require_type({float32, uint8, int8, int32});
  call.require_transformation(
      {half_pixel, pytorch_half_pixel, asymmetric, tf_half_pixel_for_nn, align_corners});

  Choices choices;
  if (call.options.antialias && !call.is_nearest()) choices.attributes.antialias = false;
  if (call.options.exclude_outside && !call.is_nearest())
    choices.attributes.exclude_outside = false;
  if (call.options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch) {
    choices.attributes.aspect_policy = AspectRatioPolicy::stretch;
  }
  choices.geometry = {.output_length = OutputLength::nudged,
                      .integer_length = true,
                      .same_shape = SameShape::copy_axis};
  choices.coordinates = {.precision = Precision::float32,
                         .formula = CoordinateFormula::divide_ratio};
  if (call.is_quantized()) {
    choices.sums.dequantize_first = true;
    choices.quantizer.lowering = Lowering::centred;
  }
  if (call.is_nearest()) return choices;

  choices.weights = {.precision = Precision::float32,
                     .window = Window::halved,
                     .cubic_formula = CubicFormula::products};
  choices.geometry.always_resampled = call.axes_from(call.rank() > 2 ? 2 : 0);
  choices.sums.precision = Precision::float32;
  choices.sums.form = call.is_linear() ? SumForm::fused_mixed : SumForm::fused;
  choices.output.zero_weights_count = true;
  return choices;
}

}  // namespace halfpixel::conventions
