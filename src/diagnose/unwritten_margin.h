// Unwritten output where a kernel's loops stopped short on some axes, in every plane alike.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

// The part that was written: on each axis, the indices below `lengths`.
struct Corner {
  Shape lengths;
  Hypothesis variants;                      // With which it is reproduced,
  std::optional<std::size_t> skipped_axis;  // if this axis is not resized.
};

// A corner that one of the suspects reproduces to within rounding, if the rest looks like memory
// that nothing has computed.
std::optional<Corner> find_written_corner(Judge& judge, const std::vector<Hypothesis>& suspects);

}  // namespace halfpixel::diagnose
