// The source coordinates of one axis (R3, R4) under the coordinate choices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "arithmetic/floating.h"
#include "arithmetic/ratio.h"
#include "operators/resize/geometry/coordinates.h"
#include "operators/resize/spec.h"

namespace halfpixel::conventions {

// A double where one holds it, which spares the usual cases all big numbers.
struct Coordinate {
  std::optional<double> binary{};
  Ratio ratio{};

  [[nodiscard]] Ratio exact() const { return binary ? Ratio::of(*binary) : ratio; }
};

class AxisCoordinates {
 public:
  AxisCoordinates(const ResizeSpec& spec, std::size_t axis, const Choices& choices);

  // Absent where the output is extrapolated. Throws Error where the choices overflow.
  [[nodiscard]] std::optional<Coordinate> inside(std::int64_t j) const;
  [[nodiscard]] Coordinate at(std::int64_t j) const;

  // As at(), where a floating formula gives it and nothing else has a say. Otherwise NaN: an
  // optional would come back through memory, which takes longer than the formula.
  [[nodiscard]] double plain_at(std::int64_t j) const;

  // R4, before the clamp.
  [[nodiscard]] std::int64_t nearest(const Coordinate& c) const;
  [[nodiscard]] std::int64_t nearest(double c) const;  // Of one that plain_at() gave.

  // r = 1/s, as the formula has it in a precision.
  [[nodiscard]] Floating step_in(Precision precision) const;

 private:
  // What a formula in floating point starts from.
  struct Constants {
    Floating scale, step, last_sample, last_output, roi_start, roi_end;
  };

  void round_line();
  void accumulate(const Constants& constants);
  [[nodiscard]] Floating by_formula(const Constants& constants, std::int64_t j) const;
  [[nodiscard]] Floating by_scale(const Constants& constants, std::int64_t j) const;

  AxisSpec axis_;
  CoordinateChoices choices_;
  CoordinateTransformation transformation_;
  bool crops_;
  Rounding nearest_rounding_;
  CoordinateLine line_;
  // The line again, where every point of it is a double.
  std::optional<std::pair<double, double>> binary_line_;
  std::optional<Constants> constants_;  // Where the coordinates are floating.
  std::vector<double> running_sums_;
};

}  // namespace halfpixel::conventions
