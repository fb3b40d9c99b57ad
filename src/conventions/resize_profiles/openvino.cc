// OpenVINO's ONNX frontend and CPU plugin, with its precision set to f32.
#include <algorithm>
#include <cmath>

#include "conventions/resize_call.h"

namespace halfpixel::conventions {

namespace {

constexpr std::uint64_t kChannelsLast = 0b0110;

// The axes that its linear and cubic kernels resample.
std::uint64_t kernel_axes(const ResizeCall& call) {
  const std::size_t rank = call.rank();
  const std::vector<double>& s = call.scales;
  if (rank == 2 || (rank < 4 && call.is_linear())) return call.axes_from(0);
  if ((rank == 4 || (rank == 5 && call.is_linear())) && s[0] == 1 && s[1] == 1) {
    return call.axes_from(2);
  }
  if (call.is_linear() && rank == 4 && s[0] == 1 && s[3] == 1) return kChannelsLast;
  call.refuse("these axes", call.is_linear()
                                ? "its linear is known up to rank 3, and on NCHW, NHWC and NCDHW"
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
  call.ignore_antialias_and_policy(choices);
  if (call.options.exclude_outside && !call.is_nearest())
    choices.attributes.exclude_outside = false;

  choices.geometry = {.output_length = OutputLength::nudged,
                      .integer_length = true,
                      .same_shape = SameShape::copy_axis};
  choices.coordinates = {.precision = Precision::float32,
                         .formula = CoordinateFormula::divide_ratio};
  if (call.is_quantized()) {
    choices.sums.dequantize_first = true;
    choices.quantizer.lowering = Lowering::fused;
    if (call.is_nearest() && call.requantizes()) {
      call.refuse("nearest with a change of scale or zero point",
                  "its optimiser folds the two quantizers into one");
    }
  }
  if (call.is_nearest()) return choices;

  choices.weights = {.precision = Precision::float32,
                     .window = Window::halved,
                     .cubic_formula = CubicFormula::products};
  choices.geometry.always_resampled = kernel_axes(call);
  choices.sums.precision = Precision::float32;
  choices.sums.form = call.is_linear() ? SumForm::fused_mixed : SumForm::fused;
  if (call.rank() == 4 && choices.geometry.always_resampled == kChannelsLast &&
      call.options.axes.size() != 2) {
    choices.sums.order = PassOrder::first_axis_first;
    choices.sums.form = SumForm::fused_first;
  }
  choices.output.zero_weights_count = true;
  return choices;
}

}  // namespace halfpixel::conventions
