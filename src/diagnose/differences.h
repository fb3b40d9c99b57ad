#pragma once

#include "diagnose/elements.h"

namespace halfpixel::diagnose {

// The two have one type and one shape.
Differences differences_between(const Elements& observed, const Elements& answer);

}  // namespace halfpixel::diagnose
