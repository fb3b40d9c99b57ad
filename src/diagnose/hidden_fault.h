// Faults that are smaller than the bound of rounding, as most are in 16-bit floats. Both tests are
// for an output that is within the tolerance of the answer with the `accepted` variants.
#pragma once

#include <vector>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

// Those variants, and others that ONNX forbids and that account for most of the error, on too many
// elements to be chance. Empty if there are none.
Hypothesis find_hidden_fault(Judge& judge, const Hypothesis& accepted, Tolerance tolerance);

// False if too many errors come near the worst case of 16-bit arithmetic.
bool errors_are_usual(Judge& judge, const Hypothesis& accepted);

}  // namespace halfpixel::diagnose
