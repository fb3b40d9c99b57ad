// PyTorch's interpolate() on the CPU, with more than one thread: its float, uint8 and quantized
// kernels.
#include <algorithm>

#include "operators/resize/conventions/call.h"

namespace halfpixel::conventions {
namespace {

using enum ElementType;
using enum CoordinateTransformation;

// The call as PyTorch sees it.
struct View {
  std::vector<std::size_t> spatial;
  std::uint64_t spatial_bits = 0;
  std::int64_t channels = 1;
  bool channels_last = true;       // And dense.
  bool channels_innermost = true;  // Dense or not.
  std::int64_t output_extent = 0;  // The sum of the output's spatial lengths.
};

View view_of(const ResizeCall& call, const Shape& output) {
  const auto& [type, shape, strides] = call.input;
  const auto rank = static_cast<std::int64_t>(call.rank());
  const auto is_leading = [&](std::int64_t axis) { return (axis + rank) % rank < 2; };
  const bool names_a_plane =
      call.options.axes.size() == 2 && std::ranges::any_of(call.options.axes, is_leading);
  View view;
  if (rank > 2 && rank < 6 && call.scales[0] == 1 && call.scales[1] == 1 && !names_a_plane) {
    for (std::size_t axis = 2; axis < call.rank(); ++axis) view.spatial.push_back(axis);
  } else {
    const auto [height, width] = call.plane();
    view.spatial = {height, width};
  }
  std::int64_t stride = 1;
  for (std::size_t axis = call.rank(); axis-- > 0;) {
    if (std::ranges::count(view.spatial, axis) != 0) continue;
    view.channels = stride = shape[axis];
    view.channels_last = shape[axis] == 1 || strides[axis] == 1;
    // A picture that gets its batch axis last, as by permute(2, 0, 1)[None], counts as planar.
    const bool batched = call.rank() > view.spatial.size() + 1;
    view.channels_innermost = shape[axis] == 1 || (batched && strides[axis] * shape[axis] <=
                                                                  strides[view.spatial.back()]);
    break;
  }
  for (auto axis = view.spatial.rbegin(); axis != view.spatial.rend(); stride *= shape[*axis++]) {
    view.channels_last = view.channels_last && (shape[*axis] == 1 || strides[*axis] == stride);
    view.spatial_bits |= std::uint64_t{1} << *axis;
    view.output_extent += output[*axis];
  }
  return view;
}

// Whether nearest and linear take the kernel that was written for channels-last.
bool takes_pixel_kernel(const View& view) {
  return (view.spatial.size() > 1 && view.channels_last && view.channels > 3) ||
         (view.spatial.size() == 2 && view.output_extent <= 128);
}

void choose_nearest(const ResizeCall& call, const View& view, Choices& choices) {
  call.require_transformation({asymmetric, half_pixel});
  call.fix_nearest(choices);
  if (call.is_quantized() || takes_pixel_kernel(view)) {
    choices.coordinates = {.precision = Precision::float32, .formula = CoordinateFormula::multiply};
  } else if (call.is(float64)) {
    choices.coordinates.stored_as = Precision::float32;
  }
  if (call.is_quantized()) {
    choices.geometry.same_shape = SameShape::copy_tensor;
  } else if (call.uses(asymmetric) && takes_pixel_kernel(view)) {
    choices.geometry.same_shape = SameShape::copy_or_double;
  }
}

bool antialiases(const ResizeCall& call) { return call.options.antialias || call.is_lanczos(); }

// It is adaptive_avg_pool2d, whose windows hold every sample that a cell touches.
Choices choose_area(const ResizeCall& call, const View& view) {
  call.require_type({float32, float64}, "area");
  call.require_transformation({half_pixel, pytorch_half_pixel});
  if (view.spatial.size() != 2 || view.output_extent <= 2) {
    call.doubt("area on other than two axes, or to one pixel", "the package has other sums there");
  }
  Choices choices;
  call.fix_filter(choices, false, 0);
  if (call.uses(pytorch_half_pixel)) choices.attributes.transformation = half_pixel;
  choices.geometry = {.scale = ScaleReading::from_sizes,
                      .output_length = OutputLength::float64_product};
  choices.weights.area_form = AreaForm::touched;
  choices.sums = {.precision = call.is(float64) ? Precision::float64 : Precision::float32,
                  .form = SumForm::mean_by_axis};
  return choices;
}

void require_filter(const ResizeCall& call, const View& view) {
  call.require_transformation({half_pixel, pytorch_half_pixel, align_corners});
  const bool antialias = antialiases(call);
  if (call.is_lanczos()) call.require_transformation({half_pixel, pytorch_half_pixel});
  if (view.spatial.size() != 2 && (antialias || call.is_cubic() || call.is_integer())) {
    call.refuse("this call on other than two axes",
                "the package has only plain linear on floats there");
  }
  if (call.is_quantized() && (antialias || call.is_cubic())) {
    call.refuse("cubic or antialias on a quantized tensor", "the package has no such kernel");
  }
  if (antialias) call.require_type({float32, float64, uint8}, "antialias");
}

void choose_float(const ResizeCall& call, const View& view, Choices& choices) {
  const bool antialias = antialiases(call);
  if (antialias || call.is_linear()) choices.geometry.same_shape = SameShape::copy_axis;
  if (!antialias && call.is_cubic()) choices.geometry.always_resampled = view.spatial_bits;
  if (call.is_linear() && !call.is(float64) && !takes_pixel_kernel(view)) {
    choices.coordinates.formula = CoordinateFormula::multiply;
  }
  choices.sums.form = antialias ? SumForm::fused : SumForm::fused_first;
  choices.output.zero_weights_count = true;
}

void choose_uint8(Choices& choices) {
  choices.geometry.same_shape = SameShape::copy_axis;
  choices.coordinates.precision = choices.weights.precision = Precision::float64;
  choices.weights.bits = 22;
  choices.weights.word_bits = 16;
  choices.sums = {
      .between_bits = 0, .between_rounding = Rounding::half_up, .between_saturates = true};
  choices.output.rounding = Rounding::half_up;
}

void choose_quantized(const View& view, Choices& choices) {
  choices.geometry.always_resampled = view.spatial_bits;
  if (view.channels_innermost) {
    choices.sums.form = view.channels < 8        ? SumForm::fused_first
                        : view.channels % 8 == 0 ? SumForm::fused
                                                 : SumForm::fused_tail;
  } else {
    choices.geometry.same_shape = SameShape::copy_tensor;
    choices.coordinates.formula = CoordinateFormula::multiply;
  }
}

}  // namespace

Choices pytorch_resize(const ResizeCall& call) {
  call.require_one_quantization();
  if (call.is_quantized()) {
    call.require_type({uint8, int8}, "a scale and a zero point");
  } else {
    call.require_type({float32, float64, float16, bfloat16, uint8});
  }

  Choices choices;
  if (call.uses(pytorch_half_pixel)) choices.attributes.transformation = half_pixel;
  choices.geometry = {.scale = call.scale_or_sizes(),
                      .output_length = OutputLength::float64_product};
  const Precision precision = call.is(float64) ? Precision::float64 : Precision::float32;
  choices.coordinates = {.precision = precision, .formula = CoordinateFormula::fused};
  const View view = view_of(call, call.output_shape(choices));
  const auto is_single = [&](std::size_t axis) { return call.input.shape[axis] == 1; };
  if (call.is_quantized() && view.channels > 1 && std::ranges::all_of(view.spatial, is_single)) {
    call.refuse("a quantized picture of one pixel", "the package scrambles its channels",
                Ground::fault);
  }
  if (call.is_nearest()) {
    choose_nearest(call, view, choices);
    return choices;
  }

  if (call.is_area()) return choose_area(call, view);
  require_filter(call, view);
  if (call.is_lanczos() && !call.is(uint8)) {
    call.doubt("lanczos on floats", "its last bits come from the host's sine");
  }
  const bool antialias = antialiases(call);
  call.fix_filter(choices, antialias, antialias ? -0.5 : -0.75);
  choices.weights.precision = choices.sums.precision = precision;
  choices.weights.window = antialias ? Window::support : Window::clamped;
  if (antialias) choices.coordinates.formula = CoordinateFormula::multiply;
  if (antialias && call.uses(align_corners)) {  // The flag changes the step, but not the formula.
    choices.attributes.transformation = half_pixel;
    choices.geometry.scale = ScaleReading::from_corners;
  }
  if (call.is_quantized()) {
    choose_quantized(view, choices);
  } else if (call.is(uint8)) {
    if (!antialias) choices.weights.window = Window::merged;
    choose_uint8(choices);
  } else {
    choose_float(call, view, choices);
  }
  return choices;
}

}  // namespace halfpixel::conventions
