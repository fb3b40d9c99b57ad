// ONNX Runtime's CPU provider, with graph optimisations off.
#include <algorithm>

#include "operators/resize/conventions/call.h"

namespace halfpixel::conventions {
namespace {

using enum ElementType;

// The axes that its linear and cubic kernels resample.
std::uint64_t kernel_axes(const ResizeCall& call) {
  const std::size_t rank = call.rank();
  const std::vector<double>& s = call.scales;
  if (rank == 2 || (rank == 3 && call.is_linear())) return call.axes_from(0);
  if ((rank == 4 || (rank == 5 && call.is_linear())) && s[0] == 1 && s[1] == 1)
    return call.axes_from(2);
  if (rank == 4 && s[0] == 1 && s[3] == 1) return 0b0110;
  call.refuse("these axes", call.is_linear()
                                ? "the package's linear takes HW, DHW, NCHW, NHWC and NCDHW"
                                : "the package's cubic takes HW, NCHW and NHWC");
}

void require_sound_crop(const ResizeCall& call, bool channels_last, const Choices& choices) {
  const Shape output = call.output_shape(choices);
  for (std::size_t axis = 0; axis < call.rank(); ++axis) {
    if (call.cropped[axis] && call.scales[axis] != 1 && output[axis] == call.input.shape[axis]) {
      call.doubt("antialias in a crop that keeps a length",
                 "the package both copies and crops that axis", Ground::fault);
    }
  }
  if (channels_last) {
    const auto is_outside = [](double end) { return end < 0 || end > 1; };
    call.doubt(
        "a crop of NHWC with antialias or cubic", "the package extrapolates the wrong outputs",
        std::ranges::any_of(call.options.roi, is_outside) ? Ground::fault : Ground::unmodelled);
  }
}

void choose_antialias(const ResizeCall& call, bool integers, Choices& choices) {
  choices.geometry.same_shape = SameShape::copy_axis;
  choices.weights.window = Window::support_reciprocal;
  choices.weights.cubic_formula = CubicFormula::factored;
  if (!integers) return;
  choices.sums.between_bits = 0;
  choices.output.rounding = Rounding::half_away;
  if (call.is_8_bit()) {
    choices.weights.bits = 22;
    choices.sums.precision = Precision::exact;
    choices.sums.between_saturates = true;
    choices.output.rounding = Rounding::half_up;
    if (call.is(int8)) choices.output.range = Range::other_sign;
  }
  choices.sums.between_rounding = choices.output.rounding;
}

}  // namespace

bool has_policy_on_negative_axes(const ResizeOptions& options) {
  return !options.sizes.empty() && options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch &&
         std::ranges::any_of(options.axes, [](std::int64_t axis) { return axis < 0; });
}

Choices onnxruntime_resize(const ResizeCall& call) {
  call.require_onnx_mode();
  call.require_type({float32, float16, int32, uint8, int8});
  const ResizeOptions& options = call.options;
  const bool integers = call.is_integer() && !call.is_quantized();

  if (options.antialias && call.is_nearest())
    call.refuse("nearest with antialias", "the package refuses it");
  if (options.exclude_outside && !options.antialias && !call.is_cubic()) {
    call.refuse("exclude_outside without cubic or antialias", "the package refuses it");
  }
  if (has_policy_on_negative_axes(options)) {
    call.doubt("negative axes with keep_aspect_ratio_policy", "the package leaves them out",
               Ground::fault);
  }
  if (integers) call.require_whole_extrapolation();

  Choices choices;
  choices.geometry = {.output_length = OutputLength::float32_product,
                      .same_shape = SameShape::copy_unit_scale};
  choices.coordinates.precision = Precision::float32;
  choices.sums.dequantize_first = call.is_quantized();
  if (integers) choices.output.rounding = Rounding::toward_zero;
  if (call.is_nearest()) {
    if (options.nearest_mode < NearestMode::floor) choices.coordinates.nearest_tolerance = 1e-6;
    return choices;
  }

  const std::uint64_t axes = kernel_axes(call);
  const bool channels_last = call.rank() == 4 && axes == 0b0110;
  choices.weights.precision = choices.sums.precision = Precision::float32;
  choices.output.zero_weights_count = !integers;
  if (options.antialias || (call.is_cubic() && channels_last)) {
    if (!options.antialias && (call.scales[1] < 1 || call.scales[2] < 1)) {
      call.refuse("shrinking NHWC by cubic without antialias", "the package refuses it");
    }
    if (call.uses(CoordinateTransformation::tf_crop_and_resize))
      require_sound_crop(call, channels_last, choices);
    choose_antialias(call, integers, choices);
    return choices;
  }
  if (call.is_cubic()) {
    if (integers) call.require_type({float32, float16}, "cubic and no antialias");
    choices.geometry.always_resampled = axes;
    return choices;
  }

  choices.weights.window = Window::halved;
  if (integers && call.is_8_bit() && channels_last) {
    choices.coordinates.phase_bits = choices.weights.bits = 10;
    choices.sums.precision = Precision::exact;
  } else {
    choices.geometry.always_resampled = axes;
    choices.sums.form = SumForm::joint;
  }
  return choices;
}

}  // namespace halfpixel::conventions
