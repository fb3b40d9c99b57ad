// Judges an output, and says why it differs.
#pragma once

#include <optional>

#include "diagnose/problem.h"
#include "halfpixel/convention.h"

namespace halfpixel::diagnose {

// Throws Error if the output has another type than the answer, or the problem's uncertainty is bad.
// Call it in the default floating-point environment.
// With a design, that convention's bits take the answer's place.
Explanation diagnose(Problem& problem, const TensorView& output,
                     const std::optional<Convention>& design = {},
                     Packing packing = Packing::byte_each);

}  // namespace halfpixel::diagnose
