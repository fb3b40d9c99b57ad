// Source coordinates (R3), which are linear in the output index.
#pragma once

#include <cstdint>

#include "core/fraction.h"
#include "operators/resize/spec.h"

namespace halfpixel {

// c(j) = (step · j + start) / denominator, with a positive denominator; not in lowest terms.
struct CoordinateLine {
  BigInt step = 0;
  BigInt start = 0;
  BigInt denominator = 1;
};

CoordinateLine coordinate_line(const AxisSpec& axis, CoordinateTransformation transformation);

struct IndexRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

// The outputs whose coordinate is in [0, n − 1]. They are consecutive, since c is linear.
IndexRange outputs_inside(const AxisSpec& axis, const CoordinateLine& line);

// Rounds toward −∞, for a positive divisor.
template <class Int>
Int floor_divide(const Int& dividend, const Int& divisor) {
  const Int quotient = dividend / divisor;
  return quotient * divisor > dividend ? quotient - 1 : quotient;
}

}  // namespace halfpixel
