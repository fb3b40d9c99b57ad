#include "operators/resize/geometry/coordinates.h"

#include <algorithm>

namespace halfpixel {
namespace {

CoordinateLine line_through(const Fraction& start, const Fraction& step) {
  return {numerator(step) * denominator(start), numerator(start) * denominator(step),
          denominator(step) * denominator(start)};
}

}  // namespace

CoordinateLine coordinate_line(const AxisSpec& axis, CoordinateTransformation transformation) {
  const std::int64_t n = axis.input_length;
  const std::int64_t m = axis.output_length;
  // s = p/q. Whole numbers spare the usual cases a gcd at every operation.
  const BigInt p = numerator(axis.scale);
  const BigInt q = denominator(axis.scale);
  using enum CoordinateTransformation;
  switch (transformation) {
    case pytorch_half_pixel:
      if (m == 1) return {};
      [[fallthrough]];
    case half_pixel: return {2 * q, q - p, 2 * p};
    case half_pixel_symmetric: return {2 * q, q - p + n * p - m * q, 2 * p};
    case asymmetric: return {q, 0, p};
    case tf_half_pixel_for_nn: return {2 * q, q, 2 * p};
    case align_corners: {
      if (m == 1) return {};
      const BigInt unit = denominator(axis.resized_length);
      return {(n - 1) * unit, 0, numerator(axis.resized_length) - unit};
    }
    case tf_crop_and_resize: break;
  }
  if (m == 1) return line_through((axis.roi_start + axis.roi_end) * (n - 1) / 2, 0);
  return line_through(axis.roi_start * (n - 1),
                      (axis.roi_end - axis.roi_start) * (n - 1) / (axis.resized_length - 1));
}

IndexRange outputs_inside(const AxisSpec& axis, const CoordinateLine& line) {
  const BigInt last = (axis.input_length - 1) * line.denominator;
  if (line.step == 0) return {0, line.start >= 0 && line.start <= last ? axis.output_length : 0};
  // Mirroring the axis turns a falling line into a rising one.
  const BigInt start = line.step > 0 ? line.start : last - line.start;
  const BigInt step = abs(line.step);
  const auto within_output = [&](const BigInt& index) {
    return static_cast<std::int64_t>(std::clamp<BigInt>(index, 0, axis.output_length));
  };
  const std::int64_t begin = within_output(-floor_divide(start, step));
  return {begin, std::max(begin, within_output(floor_divide(last - start, step) + 1))};
}

}  // namespace halfpixel
