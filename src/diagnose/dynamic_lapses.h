// DynamicQuantizeLinear with other steps than Q5's.
#pragma once

#include "conventions/quantize_evaluator.h"
#include "diagnose/elements.h"
#include "diagnose/variant.h"

namespace halfpixel::diagnose {

// `chosen` is what Q5 makes of the range.
DynamicQuantization with_lapses(DynamicQuantization chosen, const conventions::ValueRange& range,
                                const DynamicLapses& lapses);

// x·255·(1/range), for each element of a float32 input.
Elements quotients_by_reciprocal(const Elements& input, const conventions::ValueRange& range);

}  // namespace halfpixel::diagnose
