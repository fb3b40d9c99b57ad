// What is fragile about each axis of a Resize. It keeps big numbers out of the rest of this layer.
#pragma once

#include <cstdint>
#include <vector>

#include "halfpixel/resize_options.h"
#include "halfpixel/tensor.h"

namespace halfpixel::cases {

struct AxisTraits {
  bool resized = false;
  std::int64_t shorter = 0;  // Of the input's and the output's lengths.
  std::int64_t longer = 0;
  bool fractional_length = false;  // n·s is not m.
  bool doubtful_length = false;    // Another honest product gives another m (R2).
  // A coordinate is within float32's error of where nearest picks another sample, or a crop ends.
  bool on_tie = false;
  bool exact_in_floats = false;  // No coordinate has any such error.
};

std::vector<AxisTraits> axis_traits(const TensorLayout& input, const ResizeOptions& options);

}  // namespace halfpixel::cases
