// A problem whose answer is a design's own bits, and whose variants depart from that design.
#pragma once

#include <memory>

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

// Both must outlive the result. Throws Error where the convention does not model the call.
std::unique_ptr<Problem> as_designed(Problem& problem, const Convention& convention);

}  // namespace halfpixel::diagnose
