// What the bugs of real kernels do to the taps of one axis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "operators/resize/conventions/axis_coordinates.h"

namespace halfpixel::conventions {

// The line through a sample and the next, at t of the way between them.
struct Extrapolation {
  std::int64_t first = 0;
  Ratio t;
};

class AxisFaults {
 public:
  AxisFaults(const ResizeSpec& spec, std::size_t axis, const FaultChoices& faults);

  // The coordinate that is used. Absent where the output is blank.
  [[nodiscard]] std::optional<Coordinate> at_border(std::optional<Coordinate> c) const;

  [[nodiscard]] std::optional<Extrapolation> extrapolation(const Coordinate& c) const;

  // A tap beyond these samples reads the nearest of them.
  [[nodiscard]] IndexRange readable(const AxisCoordinates& coordinates, std::int64_t j) const;

 private:
  Border border_;
  Seam seam_;
  std::int64_t tile_;
  std::int64_t length_;
  std::int64_t outputs_;
  bool is_linear_;
};

}  // namespace halfpixel::conventions
