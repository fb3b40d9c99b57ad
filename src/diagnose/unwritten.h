// Unwritten output in one stretch, which is inferred from its place and its values.
#pragma once

#include <cstdint>
#include <optional>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

// Positions, both included.
struct Stretch {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t other_differences = 0;  // Outside it, and all small.
};

// The stretch that holds garbage, if the rest of the output is the hypothesis's to within rounding.
std::optional<Stretch> find_unwritten(Judge& judge, const Hypothesis& hypothesis);

}  // namespace halfpixel::diagnose
