#pragma once

#include "halfpixel/resize_options.h"
#include "operation/hazards.h"

namespace halfpixel::audit {

// With R8's parameters among the options, the node stands between two quantizers. Each throws Error
// on bad options.
Findings resize_hazards(const TensorLayout& input, const ResizeOptions& options,
                        const Question& question);

// Those alone that concern which samples are read, and with what weights.
Findings geometry_hazards(const TensorLayout& input, const ResizeOptions& options,
                          const Question& question);

}  // namespace halfpixel::audit
