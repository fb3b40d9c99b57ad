// Evidence that is too weak for a pass to mean anything.
#pragma once

#include <string>
#include <vector>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

inline bool has_lost_digits(const Call& call) {
  return call.uncertainty.absolute > 0 || call.uncertainty.relative > 0;
}

// For an output that passes as the answer with the `accepted` variants: why a faulty one would have
// passed too, and what to do. Empty if none would.
std::string why_unjudged(Judge& judge, const std::vector<Variant>& accepted);

}  // namespace halfpixel::diagnose
