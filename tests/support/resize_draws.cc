#include "support/resize_draws.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "core/element_type.h"
#include "operators/resize/reference/resize.h"
#include "support/draws.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

// A number from low to high. An awkward one needs weights of several words.
double real(double low, double high, bool awkward) {
  const std::int64_t steps = awkward ? one_of(Shape{4, (std::int64_t{1} << 53) - 111})
                                     : one_of(Shape{1, 2, 4, 10, 3, 100});
  const auto count = static_cast<double>(steps);
  const double value = static_cast<double>(between(std::llround(std::ceil(low * count)),
                                                   std::llround(std::floor(high * count)))) /
                       count;
  if (!awkward) return one_in(2) ? static_cast<float>(value) : value;
  if (value == 0) return one_of(std::array{0x1p-60, -1e-30, 1e-300});
  return std::nextafter(value, one_in(2) ? high + 1 : low - 1);
}

Shape draw_shape(std::int64_t rank, std::int64_t elements) {
  Shape shape(rank);
  for (const std::int64_t axis : shuffled_axes(rank)) {
    shape[axis] = between(1, std::min(elements, one_of(Shape{4, 9, 20, 70})));
    elements /= shape[axis];
  }
  return shape;
}

void draw_attributes(const ResizeScope& scope, ResizeOptions& options) {
  options.mode =
      one_in(5) ? ResizeMode::nearest : one_of(std::array{ResizeMode::linear, ResizeMode::cubic});
  if (one_in(8)) options.mode = one_in(2) ? ResizeMode::area : ResizeMode::lanczos;
  options.coordinate_transformation_mode = up_to(CoordinateTransformation::tf_crop_and_resize);
  if (one_in(8))
    options.coordinate_transformation_mode = CoordinateTransformation::tf_crop_and_resize;
  options.nearest_mode = up_to(NearestMode::opset10);
  options.antialias = one_in(2);
  options.exclude_outside = one_in(3);
  options.cubic_coeff_a = one_in(3) ? real(-3, 1, scope.awkward) : one_of(std::array{-0.75, -0.5});
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  options.extrapolation_value = one_of(
      std::array{0.0F, 10.0F, -0.0F, 2.5F, -300.7F, 1e-42F, 3e38F, -kInfinity, -std::nanf("1")});
}

double draw_scale(const ResizeScope& scope, std::int64_t n) {
  const double least = std::min(1.0, 1.01 / static_cast<double>(n));
  return real(least, one_in(2) ? 1 : 4, scope.awkward);
}

std::int64_t draw_size(std::int64_t n) {
  const std::int64_t least = one_in(40) ? 0 : 1;
  return between(least, one_in(2) ? n : (3 * n) + 2);
}

void draw_geometry(const ResizeScope& scope, const Shape& shape, ResizeOptions& options) {
  const std::int64_t rank = std::ssize(shape);
  Shape named(rank);
  std::iota(named.begin(), named.end(), 0);
  if (one_in(2)) {
    named = shuffled_axes(rank);
    named.resize(between(1, rank));
    for (const std::int64_t axis : named) options.axes.push_back(one_in(3) ? axis - rank : axis);
  }
  const bool by_scales = one_in(2) || scope.awkward;
  if (one_in(4)) options.keep_aspect_ratio_policy = up_to(AspectRatioPolicy::not_smaller);
  options.roi.resize(2 * named.size());
  for (std::size_t i = 0; i < named.size(); ++i) {
    const std::int64_t n = shape[named[i]];
    const bool kept = between(0, std::ssize(named)) > 2;
    if (by_scales) {
      options.scales.push_back(kept ? 1 : draw_scale(scope, n));
    } else {
      options.sizes.push_back(kept ? n : draw_size(n));
    }
    const bool cropped = one_in(kept ? 5 : 1);
    options.roi[i] = cropped ? real(-0.25, 1, scope.awkward) : 0;
    options.roi[named.size() + i] = cropped ? real(0, 1.25, scope.awkward) : 1;
  }
}

// Ratios of these are powers of two, small fractions, long ones, and beyond every estimate.
double draw_quantization_scale() {
  if (one_in(12)) return one_of(std::array{0x1p-45, 0x1.8p70, 1e-45, 3e38, 5e-324, 1e308});
  if (one_in(2)) return one_of(std::array{1.0, 0.5, 2.0, 3.0, 0.375, 5.0, 255.0, 0x1p-8, 0x1p20});
  const double scale = static_cast<double>(between(1, 999)) / 255;
  return one_in(4) ? scale : static_cast<float>(scale);
}

ElementType draw_quantized_side(std::optional<Quantization>& quantization) {
  const ElementType type =
      one_of(std::array{uint8, int8, uint8, int8, uint16, int16, int32, uint32});
  const std::int64_t lowest = facts_of(type).lowest();
  const std::int64_t highest = facts_of(type).highest();
  quantization = {draw_quantization_scale(),
                  one_of(Shape{0, between(1, 7), between(lowest, highest), lowest, highest})};
  return type;
}

ElementType draw_quantized_types(ResizeOptions& options) {
  if (one_in(5)) {
    options.output_type = draw_quantized_side(options.output_quantization);
    return one_in(2) ? float32 : one_of(kRealTypes);
  }
  const ElementType type = draw_quantized_side(options.input_quantization);
  if (one_in(4)) {
    options.output_type = one_in(2) ? float32 : one_of(kRealTypes);
  } else if (one_in(4)) {
    options.output_quantization = options.input_quantization;
  } else {
    options.output_type = draw_quantized_side(options.output_quantization);
  }
  return type;
}

ElementType draw_types(const ResizeScope& scope, ResizeOptions& options) {
  if (scope.quantized) return draw_quantized_types(options);
  if (one_in(12)) {
    constexpr std::array kComplex{complex64, complex128};
    if (scope.converting) options.output_type = one_of(kComplex);
    return one_of(kComplex);
  }
  if (options.mode == ResizeMode::nearest && one_in(12)) return boolean;
  if (scope.converting) options.output_type = one_in(3) ? float32 : one_of(kRealTypes);
  return one_in(3) ? one_of(std::array{float32, uint8}) : one_of(kRealTypes);
}

void draw_layouts(const Shape& output_shape, ResizeCase& resize) {
  resize.input_strides = draw_input_strides(resize.input);
  if (!one_in(3)) resize.output_strides = draw_strides(output_shape);
  if (one_in(2)) resize.misalignment = between(1, 15);
}

}  // namespace

ResizeCase draw_resize(const ResizeScope& scope) {
  const Shape shape = draw_shape(between(scope.min_rank, scope.max_rank), scope.elements);
  ResizeOptions options;
  draw_attributes(scope, options);
  draw_geometry(scope, shape, options);
  const ElementType type = draw_types(scope, options);
  const Shape output_shape = reference::resize_output({type, shape}, options).shape;
  discard_unless(std::reduce(output_shape.begin(), output_shape.end(), std::int64_t{1},
                             std::multiplies{}) <= 4 * scope.elements);

  const Data data = one_of(kAllData);
  ResizeCase resize = generated_case(type, shape, data, between(0, 1 << 20), options);
  if (scope.strided) draw_layouts(output_shape, resize);
  return resize;
}

}  // namespace halfpixel::test
