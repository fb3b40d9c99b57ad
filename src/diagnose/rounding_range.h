// The verdict `rounding` as a range for each element, for those who check outputs without us.
#pragma once

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

// Both have the answer's type and shape, and both ends are included. Where the answer is NaN, so
// are they.
struct RoundingRange {
  Tensor least;
  Tensor greatest;
};

// Call it in the default floating-point environment.
RoundingRange rounding_range(Problem& problem);

}  // namespace halfpixel::diagnose
