#include "operators/resize/conventions/axis_coordinates.h"

#include <cmath>
#include <string>

#include "halfpixel/error.h"

namespace halfpixel::conventions {
namespace {

using enum CoordinateTransformation;

// Far beyond every axis, and near enough for indices in 64 bits.
constexpr double kFarthest = 0x1p50;

// Two cases of R3 are others in disguise, whatever the arithmetic.
CoordinateTransformation plain_transformation(const ResizeSpec& spec, const AxisSpec& axis,
                                              SameShape same_shape) {
  const bool untouched = same_shape != SameShape::resample && axis.scale == 1 &&
                         axis.roi_start == 0 && axis.roi_end == 1;
  if (untouched) return asymmetric;
  if (spec.transformation != pytorch_half_pixel) return spec.transformation;
  return axis.output_length == 1 ? asymmetric : half_pixel;
}

bool starts_at_half_a_step(CoordinateTransformation transformation) {
  return transformation == half_pixel || transformation == half_pixel_symmetric ||
         transformation == tf_half_pixel_for_nn;
}

bool is_upward(Rounding rounding) {
  return rounding == Rounding::half_up || rounding == Rounding::floor;
}

Rounding rounding_of(NearestMode mode, NearestTies ties, const AxisSpec& axis) {
  if (ties == NearestTies::half_even) return Rounding::half_even;
  // Away from zero and up differ only below 0, where both end at the first sample.
  if (ties == NearestTies::half_away) return Rounding::half_up;
  switch (mode) {
    case NearestMode::round_prefer_floor: return Rounding::half_down;
    case NearestMode::round_prefer_ceil: return Rounding::half_up;
    case NearestMode::floor: return Rounding::floor;
    case NearestMode::ceil: return Rounding::ceil;
    case NearestMode::opset10: break;
  }
  return axis.scale >= 1 ? Rounding::floor : Rounding::ceil;
}

}  // namespace

AxisCoordinates::AxisCoordinates(const ResizeSpec& spec, std::size_t axis, const Choices& choices)
    : axis_(spec.axes[axis]),
      choices_(choices.coordinates),
      transformation_(plain_transformation(spec, axis_, choices.geometry.same_shape)),
      crops_(transformation_ == tf_crop_and_resize),
      nearest_rounding_(rounding_of(spec.nearest_mode, choices_.nearest_ties, axis_)) {
  const Precision precision = choices_.precision;
  if (choices_.step_bits || precision == Precision::exact) {
    line_ = coordinate_line(axis_, transformation_);
    round_line();
    return;
  }
  const auto rounded = [&](const Fraction& value) {
    return Floating(Ratio::of(value).nearest(precision), precision);
  };
  constants_ = {rounded(axis_.scale),
                step_in(precision),
                Floating(static_cast<double>(axis_.input_length), precision) - 1,
                rounded(axis_.resized_length) - 1,
                rounded(axis_.roi_start),
                rounded(axis_.roi_end)};
  if (choices_.formula == CoordinateFormula::accumulate) accumulate(*constants_);
}

Floating AxisCoordinates::step_in(Precision precision) const {
  const Ratio scale = Ratio::of(axis_.scale);
  using enum CoordinateFormula;
  const CoordinateFormula formula = choices_.formula;
  if (formula == divide || formula == divide_ratio || formula == reciprocal) {
    return 1 / Floating(scale.nearest(precision), precision);
  }
  return {Ratio{scale.bottom, scale.top}.nearest(precision), precision};
}

void AxisCoordinates::round_line() {
  if (!choices_.step_bits) return;
  const int bits = *choices_.step_bits;
  const BigInt& bottom = line_.denominator;
  const Ratio exact_step = Ratio{line_.step, bottom}.scaled(bits);
  const BigInt step = exact_step.rounded(choices_.step_rounding) + choices_.step_bias;
  Ratio start = Ratio{line_.start, bottom}.scaled(bits);
  if (starts_at_half_a_step(transformation_)) {
    start = {2 * start.top + step * bottom - exact_step.top, 2 * bottom};
  }
  line_ = {step, start.rounded(choices_.start_rounding) + choices_.start_bias, BigInt(1) << bits};
  if (abs(line_.start) + abs(step) * axis_.output_length < std::int64_t{1} << 52) {
    binary_line_ = {std::ldexp(line_.start.convert_to<double>(), -bits),
                    std::ldexp(step.convert_to<double>(), -bits)};
  }
}

void AxisCoordinates::accumulate(const Constants& constants) {
  const auto& [scale, ratio, last_sample, last_output, roi_start, roi_end] = constants;
  const bool by_ends = transformation_ == align_corners || crops_;
  if (transformation_ == half_pixel_symmetric || (by_ends && axis_.output_length == 1)) return;
  const Floating step = by_ends ? (roi_end - roi_start) * last_sample / last_output : ratio;
  Floating sum = starts_at_half_a_step(transformation_) ? 0.5 * step : roi_start * last_sample;
  running_sums_.resize(static_cast<std::size_t>(axis_.output_length));
  for (double& each : running_sums_) {
    each = (transformation_ == half_pixel ? sum - 0.5 : sum).value();
    sum += step;
  }
}

Floating AxisCoordinates::by_scale(const Constants& constants, std::int64_t j) const {
  const Floating& s = constants.scale;
  const Floating& r = constants.step;
  const Floating index = s.with(static_cast<double>(j));
  const CoordinateFormula formula = choices_.formula;
  const bool divides =
      formula == CoordinateFormula::divide || formula == CoordinateFormula::divide_ratio;
  const auto scaled = [&](Floating place) { return divides ? place / s : place * r; };
  if (transformation_ == asymmetric) return scaled(index);
  if (transformation_ == tf_half_pixel_for_nn) return scaled(index + 0.5);
  if (transformation_ == half_pixel_symmetric) {
    // C++ runtimes write this with literals of type double, which carry the rest into float64.
    const Floating n = s.with(static_cast<double>(axis_.input_length));
    const Floating offset = 0.5 * n * (1 - static_cast<double>(axis_.output_length) / (s * n));
    const double centre = index.value() + 0.5;
    return s.with(offset.value() + (divides ? centre / s.value() : centre * r.value()) - 0.5);
  }
  if (formula == CoordinateFormula::fused) return fused(r, index + 0.5, s.with(-0.5));
  if (formula == CoordinateFormula::offset) return index * r + (0.5 * r - 0.5);
  return scaled(index + 0.5) - 0.5;
}

Floating AxisCoordinates::by_formula(const Constants& constants, std::int64_t j) const {
  const auto& [scale, step, last_sample, last_output, roi_start, roi_end] = constants;
  if (!running_sums_.empty()) return scale.with(running_sums_[static_cast<std::size_t>(j)]);
  const Floating index = scale.with(static_cast<double>(j));
  if (crops_) {
    if (axis_.output_length == 1) return 0.5 * (roi_start + roi_end) * last_sample;
    return roi_start * last_sample + index * (roi_end - roi_start) * last_sample / last_output;
  }
  if (transformation_ != align_corners) return by_scale(constants, j);
  if (axis_.output_length == 1) return index;
  return choices_.formula == CoordinateFormula::divide ? index * last_sample / last_output
                                                       : index * (last_sample / last_output);
}

Coordinate AxisCoordinates::at(std::int64_t j) const {
  Coordinate c;
  if (constants_) {
    c.binary = round_to(by_formula(*constants_, j).value(), choices_.stored_as);
  } else if (binary_line_) {
    c.binary = round_to(binary_line_->first + static_cast<double>(j) * binary_line_->second,
                        choices_.stored_as);
  } else {
    c.ratio = {line_.step * j + line_.start, line_.denominator};
    if (choices_.stored_as != Precision::exact) c.binary = c.ratio.nearest(choices_.stored_as);
  }
  const bool extrapolates = crops_ && choices_.extrapolates;
  // Only a crop's exact coordinate can be that far out.
  const double size = c.binary ? *c.binary : crops_ && !extrapolates ? c.ratio.nearest() : 0;
  if (!(std::abs(size) < (extrapolates ? HUGE_VAL : kFarthest))) {
    throw Error("resize: the coordinate of output " + std::to_string(j) +
                " overflows in the convention's precision");
  }
  if (const auto bits = choices_.phase_bits) {
    const Rounding rounding = choices_.phase_rounding;
    if (!c.binary) {
      c.ratio = Ratio{c.ratio.scaled(*bits).rounded(rounding)}.scaled(-*bits);
    } else if (std::abs(*c.binary) < 0x1p52) {
      c.binary = std::ldexp(round_whole(std::ldexp(*c.binary, *bits), rounding), -*bits);
    }
  }
  return c;
}

double AxisCoordinates::plain_at(std::int64_t j) const {
  if (!constants_ || crops_ || choices_.phase_bits) return NAN;
  const double c = round_to(by_formula(*constants_, j).value(), choices_.stored_as);
  return std::abs(c) < kFarthest ? c : NAN;
}

std::optional<Coordinate> AxisCoordinates::inside(std::int64_t j) const {
  Coordinate c = at(j);
  if (!crops_ || !choices_.extrapolates) return c;
  const std::int64_t last = axis_.input_length - 1;
  const bool outside = c.binary ? *c.binary < 0 || *c.binary > static_cast<double>(last)
                                : c.ratio.top < 0 || c.ratio.top > last * c.ratio.bottom;
  if (outside) return std::nullopt;
  return c;
}

std::int64_t AxisCoordinates::nearest(const Coordinate& c) const {
  if (c.binary && (constants_ || choices_.nearest_tolerance == 0)) return nearest(*c.binary);
  const Rounding rounding = nearest_rounding_;
  const Ratio place = c.exact();
  // It prefers no side, so no tolerance applies.
  if (rounding == Rounding::half_even) return static_cast<std::int64_t>(place.rounded(rounding));
  const double tolerance = choices_.nearest_tolerance;
  const Ratio shift = Ratio::of(is_upward(rounding) ? tolerance : -tolerance);
  const Ratio moved{place.top * shift.bottom + shift.top * place.bottom,
                    place.bottom * shift.bottom};
  return static_cast<std::int64_t>(moved.rounded(rounding));
}

std::int64_t AxisCoordinates::nearest(double c) const {
  const Rounding rounding = nearest_rounding_;
  if (rounding == Rounding::half_even) return static_cast<std::int64_t>(round_whole(c, rounding));
  const bool to_nearest = rounding == Rounding::half_up || rounding == Rounding::half_down;
  const double tolerance = choices_.nearest_tolerance;
  // A tolerance at a tie is a comparison, which loses nothing. Anything else is one addition.
  const bool adds = constants_ && (!to_nearest || tolerance == 0);
  const double shift = tolerance + (to_nearest ? 0.5 : 0);
  const Floating place(c, adds ? choices_.precision : Precision::float64);
  return static_cast<std::int64_t>(is_upward(rounding) ? std::floor((place + shift).value())
                                                       : std::ceil((place - shift).value()));
}

}  // namespace halfpixel::conventions
