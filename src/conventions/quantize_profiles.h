// The quantization half of each profile.
#pragma once

#include "conventions/choices.h"
#include "conventions/profiles.h"
#include "conventions/quantize_evaluator.h"

namespace halfpixel::conventions {

// Throws Error if the profile is known to treat a DynamicQuantizeLinear's input in a way that it
// does not model. What it refuses by layout alone, choices_for() does.
void require_modelled(const Convention& convention, const ValueRange& range);

}  // namespace halfpixel::conventions
