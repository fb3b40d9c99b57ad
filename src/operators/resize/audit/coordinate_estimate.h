// The coordinates of an axis lie near a line, which settles most outputs at little cost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "arithmetic/choices.h"

namespace halfpixel {
struct ResizeSpec;
}

namespace halfpixel::audit {

// One axis of a Resize whose output is not empty, under some choices.
struct AxisView {
  const ResizeSpec& spec;
  std::size_t axis;
  const conventions::Choices& choices;
};

struct CoordinateEstimate {
  explicit CoordinateEstimate(const AxisView& view);

  [[nodiscard]] double at(std::int64_t j) const { return first + step * static_cast<double>(j); }

  double first = 0;
  double step = 1;
  double error = 0;        // No coordinate is further from the line. It may be infinite.
  double denominator = 0;  // Common to all the coordinates if they are exact, or else 0.
};

inline constexpr std::int64_t kExtrapolated = -1;

// The sample that each output of a nearest Resize copies, or kExtrapolated.
std::vector<std::int64_t> nearest_samples(const AxisView& view);

}  // namespace halfpixel::audit
