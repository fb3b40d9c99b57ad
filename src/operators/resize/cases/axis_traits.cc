#include "operators/resize/cases/axis_traits.h"

#include <algorithm>
#include <cmath>

#include "operators/resize/geometry/coordinates.h"
#include "operators/resize/geometry/sampling.h"
#include "operators/resize/spec.h"

namespace halfpixel::cases {
namespace {

double to_double(const BigInt& numerator, const BigInt& denominator) {
  return Fraction(numerator, denominator).convert_to<double>();
}

bool is_power_of_two(double value) {
  int exponent = 0;
  return std::frexp(std::abs(value), &exponent) == 0.5;
}

bool has_tie(const ResizeSpec& spec, const AxisSpec& axis, double start, double step) {
  const bool crops = spec.transformation == CoordinateTransformation::tf_crop_and_resize;
  const bool halves = spec.nearest_mode <= NearestMode::round_prefer_ceil;
  const bool floors = spec.nearest_mode == NearestMode::floor ||
                      (spec.nearest_mode == NearestMode::opset10 && axis.scale >= 1);
  const auto last = static_cast<double>(axis.input_length - 1);
  // A first coordinate of 0 is 0 in any arithmetic.
  for (std::int64_t j = start == 0 ? 1 : 0; j < axis.output_length; ++j) {
    const double way = static_cast<double>(j) * step;
    const double c = start + way;
    const auto is_at = [&](double tie) {
      return std::abs(c - tie) <= kCoordinateError * (std::abs(start) + std::abs(way) + 1);
    };
    if (crops && (is_at(0) || is_at(last))) return true;
    const double tie = halves ? std::floor(c) + 0.5 : std::round(c);
    // Of the two samples that it could pick; clamping makes them one beyond the ends.
    const double lower = halves ? tie - 0.5 : tie - (floors ? 1 : 0);
    if (spec.mode == ResizeMode::nearest && lower >= 0 && lower < last && is_at(tie)) return true;
  }
  return false;
}

bool is_doubtful(const AxisSpec& axis, const ResizeOptions& options, std::size_t named) {
  const Fraction length = axis.scale * axis.input_length;
  if (options.scales.empty()) return denominator(length) == 2;  // A policy rounds it.
  const double stored = options.scales[named];
  const float product = static_cast<float>(axis.input_length) * static_cast<float>(stored);
  return floor_of(length) != axis.output_length ||
         floor_of(stored_value(stored) * axis.input_length) != axis.output_length ||
         double{std::floor(product)} != static_cast<double>(axis.output_length);
}

}  // namespace

std::vector<AxisTraits> axis_traits(const TensorLayout& input, const ResizeOptions& options) {
  const ResizeSpec spec = read_resize_options(input, options);
  const std::int64_t rank = std::ssize(spec.axes);
  std::vector<AxisTraits> result;
  for (std::int64_t index = 0; index < rank; ++index) {
    const AxisSpec& axis = spec.axes[index];
    AxisTraits& traits = result.emplace_back();
    traits.resized = axis.resized;
    traits.shorter = std::min(axis.input_length, axis.output_length);
    traits.longer = std::max(axis.input_length, axis.output_length);
    if (!axis.resized || traits.shorter == 0) continue;

    const auto named = std::ranges::find_if(
        options.axes, [&](std::int64_t each) { return (each + rank) % rank == index; });
    traits.fractional_length = axis.scale * axis.input_length != axis.output_length;
    traits.doubtful_length =
        is_doubtful(axis, options, options.axes.empty() ? index : named - options.axes.begin());
    const CoordinateLine line = coordinate_line(axis, spec.transformation);
    const double step = to_double(line.step, line.denominator);
    traits.on_tie = has_tie(spec, axis, to_double(line.start, line.denominator), step);
    traits.exact_in_floats = is_power_of_two(step) && !traits.fractional_length &&
                             axis.roi_start == 0 && axis.roi_end == 1 &&
                             traits.longer <= kLongestExactAxis;
  }
  return result;
}

}  // namespace halfpixel::cases
