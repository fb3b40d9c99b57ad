// OpenCV's resize().
#include <algorithm>
#include <bit>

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

void choose_11_bits(Choices& choices, bool has_two_taps) {
  choices.weights.bits = 11;
  choices.weights.rounding = Rounding::half_even;
  choices.output.rounding = Rounding::half_up;
  if (has_two_taps) {
    choices.sums = {.between_bits = 7, .between_rounding = Rounding::floor, .product_bits = 2};
  }
}

// It averages only if neither axis grows, and has another kernel for whole ratios.
void choose_area(const ResizeCall& call, const ResizeCall::Plane& plane, Choices& choices) {
  call.require_sizes();
  const Shape& shape = call.input.shape;
  std::int64_t cell = 1;
  bool grows = false;
  for (const std::size_t axis : {plane.height, plane.width}) {
    grows |= call.shape[axis] > shape[axis];
    const bool is_whole = call.shape[axis] > 0 && shape[axis] % call.shape[axis] == 0;
    cell *= is_whole ? shape[axis] / call.shape[axis] : 0;
  }
  call.require_type({ElementType::uint8, ElementType::float32}, "area");
  if (call.is(ElementType::float32) && (grows || cell > 1)) {
    call.doubt("area on floats, if an axis grows or both ratios are whole",
               "the order of the package's sums then depends on the CPU");
  }
  choices.geometry.always_resampled = plane.bits();
  choices.weights = {.area_form = grows ? AreaForm::pair : AreaForm::trimmed,
                     .precision = Precision::float32};
  if (grows && call.is_integer()) return choose_11_bits(choices, true);
  choices.sums.precision = Precision::float32;
  if (grows || cell == 0) return;
  const std::int64_t channels = plane.width + 1 < call.rank() ? shape.back() : 1;
  const bool halves = cell == 4 && 2 * call.shape[plane.width] == shape[plane.width];
  if (halves && call.is_integer() && channels != 2 && channels < 5) {
    choices.output.rounding = Rounding::half_up;
  }
  // A mean of an odd count is 1/(2·count) from a tie, which float32's error then does not reach.
  constexpr std::int64_t kLargestOddCell = 81;
  const bool has_no_ties = call.is_integer() && cell % 2 != 0 && cell <= kLargestOddCell;
  if (!has_no_ties && !std::has_single_bit(static_cast<std::uint64_t>(cell)))
    choices.sums.form = SumForm::mean;
}

void choose_lanczos(const ResizeCall& call, Choices& choices) {
  if (!call.is(ElementType::uint8)) {
    call.doubt("lanczos on other types than uint8",
               "the order of the package's sums then depends on the CPU");
  }
  choices.geometry.lobes = 4;
  choices.coordinates.stored_as = Precision::float32;
  choices.weights = {.precision = Precision::float32, .window = Window::phase};
  if (call.is(ElementType::uint8)) choose_11_bits(choices, false);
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
  if (call.is_area() || call.is_lanczos()) {
    call.is_area() ? choose_area(call, plane, choices) : choose_lanczos(call, choices);
    return choices;
  }
  const Shape& shape = call.input.shape;
  if (call.is_linear() && call.scales[plane.height] == 0.5 && call.scales[plane.width] == 0.5 &&
      (shape[plane.height] % 2 != 0 || shape[plane.width] % 2 != 0)) {
    call.refuse("halving an odd length by scales", "the package then averages areas; give sizes",
                Ground::unmodelled);
  }
  if (call.is_integer() && (call.is_cubic() || !call.is(uint8))) {
    call.doubt(call.is_cubic() ? "cubic on integers" : "linear on 16 bits",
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
  choose_11_bits(choices, call.is_linear());
  return choices;
}

}  // namespace halfpixel::conventions
