// OpenVINO's ONNX frontend and CPU plugin, with its precision set to f32.
#include <algorithm>
#include <cmath>

#include "conventions/resize_call.h"

namespace halfpixel::conventions {

namespace {

// The axes that its linear and cubic kernels resample.
std::uint64_t kernel_axes(const ResizeCall& call) {
  const std::size_t rank = call.rank();
  const std::vector<double>& s = call.scales;
  if (rank == 2) return call.axes_from(0);
  if ((rank == 4 || (call.is_linear() && (rank == 3 || rank == 5))) && s[0] == 1 && s[1] == 1) {
    return call.axes_from(2);
  }
  if (call.is_linear() && rank == 4 && s[0] == 1 && s[3] == 1) return 0b0110;
  call.refuse("these axes", call.is_linear() ? "its linear is known on HW, NCW, NCHW, NHWC and NCDHW"
                                             : "the package's cubic is sound on HW and NCHW only");
}

}  // namespace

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
 choices.quantizer.fused_dequantize = true;
  }
  if (call.is_nearest()) return choices;

  choices.weights = {.precision = Precision::float32,
                     .window = Window::halved,
                     .cubic_formula = CubicFormula::products};
  choices.geometry.always_resampled = kernel_axes(call);
  choices.sums.precision = Precision::float32;
  choices.sums.form = call.is_linear() ? SumForm::fused_mixed : SumForm::fused;
  choices.output.zero_weights_count = true;
  return choices;
}

}  // namespace halfpixel::conventions
