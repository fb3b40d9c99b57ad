#include "operators/resize/diagnosis/geometry.h"

#include <algorithm>
#include <cmath>

#include "operators/resize/geometry/axis_taps.h"
#include "operators/resize/geometry/coordinates.h"
#include "operators/resize/geometry/sampling.h"
#include "operators/resize/spec.h"

namespace halfpixel::diagnose {
namespace {

double quotient(const BigInt& dividend, const BigInt& divisor) {
  return static_cast<double>(dividend.convert_to<long double>() /
                             divisor.convert_to<long double>());
}

double value_of(const Fraction& fraction) {
  return quotient(numerator(fraction), denominator(fraction));
}

// docs/verdicts.md counts the roundings.
void describe_roundings(const AxisSpec& axis, CoordinateTransformation transformation,
                        const CoordinateLine& line, AxisGeometry& geometry) {
  const auto n = static_cast<double>(axis.input_length);
  geometry.roundings = kMostRoundings;
  geometry.extent = std::abs(geometry.start) + 1;
  geometry.extent_step = std::abs(geometry.step);
  using enum CoordinateTransformation;
  if (transformation == tf_crop_and_resize && axis.roi_start == 0 && axis.roi_end == 1) {
    transformation = align_corners;
  }
  if (transformation == half_pixel_symmetric) {
    geometry.extent += n / 2 + geometry.step;
  } else if (transformation == tf_crop_and_resize) {
    const double ends = std::abs(value_of(axis.roi_start)) + std::abs(value_of(axis.roi_end));
    geometry.extent = axis.output_length == 1 ? ends * (n - 1) + 1 : geometry.extent;
    geometry.extent_step = ends * (n - 1) / std::max(value_of(axis.resized_length) - 1, 1.0);
  } else if (transformation != align_corners || denominator(axis.resized_length) == 1) {
    const bool power_of_two = line.step == 0 || (line.step >> lsb(line.step)) ==
                                                    (line.denominator >> lsb(line.denominator));
    const bool exact = power_of_two &&
                       (geometry.scale_is_ratio || transformation == align_corners) &&
                       std::max(axis.input_length, axis.output_length) <= kLongestExactAxis;
    geometry.roundings = exact ? 0 : kPlainRoundings;
  }
}

AxisGeometry geometry_of(const AxisSpec& axis, CoordinateTransformation transformation) {
  AxisGeometry geometry{.input_length = axis.input_length,
                        .output_length = axis.output_length,
                        .resized = axis.resized,
                        .inside_end = axis.output_length};
  if (!axis.resized || axis.output_length == 0) return geometry;
  const CoordinateLine line = coordinate_line(axis, transformation);
  geometry.scale = value_of(axis.scale);
  geometry.scale_is_ratio =
      numerator(axis.scale) * axis.input_length == denominator(axis.scale) * axis.output_length;
  geometry.start = quotient(line.start, line.denominator);
  geometry.step = quotient(line.step, line.denominator);
  describe_roundings(axis, transformation, line, geometry);
  if (transformation == CoordinateTransformation::tf_crop_and_resize) {
    const IndexRange inside = outputs_inside(axis, line);
    geometry.inside_begin = inside.begin;
    geometry.inside_end = inside.end;
  }
  return geometry;
}

}  // namespace

ResizeGeometry geometry_of(const ResizeSpec& spec) {
  ResizeGeometry geometry{
      .input_type = spec.input_type,
      .output_type = spec.output_type,
      .axes = {},
      .mode = spec.mode,
      .nearest_mode = spec.nearest_mode,
      .crops = spec.transformation == CoordinateTransformation::tf_crop_and_resize,
      .antialias = spec.antialias,
      .exclude_outside = spec.exclude_outside,
      .cubic_coeff_a = value_of(spec.cubic_coeff_a),
      .lobes = spec.lobes,
      .copies = copies_elements(spec),
      .extrapolation_value = spec.extrapolation_value,
      .input_quantization = {value_of(spec.input_quantization.scale),
                             spec.input_quantization.zero_point},
      .output_quantization = {value_of(spec.output_quantization.scale),
                              spec.output_quantization.zero_point}};
  for (const AxisSpec& axis : spec.axes) {
    geometry.axes.push_back(geometry_of(axis, spec.transformation));
  }
  return geometry;
}

ResizeGeometry without_extrapolation(ResizeGeometry geometry) {
  geometry.crops = false;
  for (AxisGeometry& axis : geometry.axes) {
    axis.inside_begin = 0;
    axis.inside_end = axis.output_length;
  }
  return geometry;
}

std::vector<std::string> scale_texts(const ResizeSpec& spec) {
  std::vector<std::string> texts;
  texts.reserve(spec.axes.size());
  for (const AxisSpec& axis : spec.axes) texts.push_back(to_text(axis.scale));
  return texts;
}

}  // namespace halfpixel::diagnose
