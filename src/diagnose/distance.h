// How far a tensor is from a reference that need not be the answer.
#pragma once

#include <cstdint>

#include "operation/tensor.h"

namespace halfpixel::diagnose {

struct Distance {
  std::int64_t count = 0;         // Of the numbers that differ.
  std::int64_t standing_out = 0;  // Those of them that float rounding does not account for.
  double max_error = 0;           // Infinite where only one side is finite.
  double squared_error = 0;       // Summed over the finite differences.
  double squared_spread = 0;      // Of the finite reference, about its mean.
  // Rounding accounts for a difference up to relative_slack · |reference| + absolute_slack.
  double relative_slack = 0;
  double absolute_slack = 0;
};

// Throws Error unless the two have one type and one shape.
Distance distance_between(const Tensor& observed, const Tensor& reference);

}  // namespace halfpixel::diagnose
