// OpenVINO's ONNX frontend and CPU plugin, with its precision set to f32.
#include <algorithm>

#include "operators/resize/conventions/call.h"

namespace halfpixel::conventions {
namespace {

// The axes that its kernel resamples, and in what order.
struct Kernel {
  std::uint64_t axes = 0;
  PassOrder order = PassOrder::last_axis_first;
  SumForm linear_form = SumForm::fused_mixed;
};

Kernel kernel_of(const ResizeCall& call) {
  const std::size_t rank = call.rank();
  const std::vector<double>& s = call.scales;
  std::vector<std::size_t> named;
  std::uint64_t named_bits = 0;
  for (const std::int64_t axis : call.options.axes) {
    named.push_back((axis + rank) % rank);
    named_bits |= std::uint64_t{1} << named.back();
  }
  // A few axes that are not the usual ones are transposed to the end, in the order of their naming.
  const bool unusual = (named_bits & 0b11) != 0;
  if (unusual && ((rank == 4 && named.size() <= 2) || (rank == 3 && named.size() == 1))) {
    return {named_bits, std::ranges::is_sorted(named) ? PassOrder::last_axis_first
                                                      : PassOrder::first_axis_first};
  }
  const bool cubic = call.is_cubic();
  if (rank == 2 || (rank < 4 && !cubic)) return {call.axes_from(0)};
  if ((rank == 4 || (rank == 5 && !cubic)) && s[0] == 1 && s[1] == 1) return {call.axes_from(2)};
  if (rank == 4 && !cubic && s[0] == 1 && s[3] == 1) {
    return {call.axes_from(1), PassOrder::first_axis_first, SumForm::fused_first};
  }
  const bool leaves_plane = (rank == 3 && s[0] != 1) || (rank == 4 && s[0] == 1);
  if (cubic && leaves_plane && call.shape != call.input.shape) {
    call.refuse("these axes with cubic",
                "the package resizes only the last two, and returns garbage", Ground::fault);
  }
  if (rank > 5 && call.is_linear() && call.shape != call.input.shape) {
    call.refuse("these axes with linear", "above rank 5 the package aborts", Ground::fault);
  }
  call.refuse("these axes",
              cubic ? "cubic takes HW, NCHW, or two of four axes named with axes="
                    : "above rank 3 it takes NCHW, NHWC, NCDHW, or two of four axes "
                      "named with axes=",
              Ground::unmodelled);
}

}  // namespace

Choices openvino_resize(const ResizeCall& call) {
  call.require_onnx_mode();
  using enum ElementType;
  using enum CoordinateTransformation;
  call.require_type({float32, uint8, int8, int32});
  if (call.uses(tf_half_pixel_for_nn)) {
    call.refuse("tf_half_pixel_for_nn", "the package takes it, but was not measured on it",
                Ground::unmodelled);
  }
  call.require_transformation({half_pixel, pytorch_half_pixel, asymmetric, align_corners});
  const Kernel kernel = kernel_of(call);

  Choices choices;
  call.ignore_antialias_and_policy(choices);
  choices.geometry = {.output_length = OutputLength::nudged, .same_shape = SameShape::copy_axis};
  choices.coordinates = {.precision = Precision::float32,
                         .formula = CoordinateFormula::divide_ratio};
  if (call.is_quantized()) {
    choices.sums.dequantize_first = true;
    choices.quantizer.lowering = Lowering::fused;
  }
  if (call.is_nearest()) {
    if (call.requantizes()) {
      call.doubt("nearest with a change of scale or zero point",
                 "the package's optimiser rewrites the two quantizers");
    }
    return choices;
  }

  if (call.options.exclude_outside) choices.attributes.exclude_outside = false;
  choices.geometry.always_resampled = kernel.axes;
  choices.weights = {.precision = Precision::float32,
                     .window = Window::halved,
                     .cubic_formula = CubicFormula::products};
  choices.sums.order = kernel.order;
  choices.sums.precision = Precision::float32;
  choices.sums.form = call.is_linear() ? kernel.linear_form : SumForm::fused;
  choices.output.zero_weights_count = true;
  return choices;
}

}  // namespace halfpixel::conventions
