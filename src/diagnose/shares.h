// How much of an output's error each cause accounts for.
#pragma once

#include <vector>

#include "diagnose/findings.h"

namespace halfpixel::diagnose {

// One for each variant, and a last one for the unwritten part if there is one. They add up to 1.
// A cause accounts for the error that comes back when it alone is left out.
std::vector<double> shares_of(const Finding& finding, Judge& judge);

}  // namespace halfpixel::diagnose
