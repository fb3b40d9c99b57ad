// Judges an output, and says why it differs.
#pragma once

#include <optional>

#include "diagnose/problem.h"
#include "halfpixel/convention.h"

namespace halfpixel::diagnose {

// Throws Error if the output has another type than the answer, or the problem's uncertainty is bad.
// Call it in the default floating-point environment.
Explanation diagnose(Problem& problem, const TensorView& output,
                     Packing packing = Packing::byte_each);

// For the typed calls, whose options may name a convention. Throws Error if they do.
void refuse_like(const std::optional<Convention>& like);

}  // namespace halfpixel::diagnose
