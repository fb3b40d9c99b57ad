// How the weights of a linear or cubic Resize differ on one axis, under two rows of choices.
#pragma once

#include <string>

#include "operation/hazards.h"
#include "operators/resize/audit/coordinate_estimate.h"

namespace halfpixel::audit {

// Empty if they do not. The two have the same lengths.
std::string weight_difference(const AxisView& found, const AxisView& expected, Detail detail);

}  // namespace halfpixel::audit
