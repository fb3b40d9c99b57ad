// Evidence that is too weak for a pass to mean anything.
#pragma once

#include <string>
#include <vector>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

inline bool has_lost_digits(const Facts& facts) {
  return facts.uncertainty.absolute > 0 || facts.uncertainty.relative > 0;
}

// For an output that passes as the answer with the `accepted` variants: why a faulty one would have
// passed too, and what to do. Empty if none would.
std::string why_unjudged(Judge& judge, const Hypothesis& accepted);

}  // namespace halfpixel::diagnose
