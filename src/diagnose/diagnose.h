#pragma once

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

// `observed` has the answer's type and any shape. Call this in the default floating-point
// environment.
Explanation diagnose(Problem& problem, const Elements& observed);

}  // namespace halfpixel::diagnose
