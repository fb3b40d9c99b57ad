// Resizing a picture's colours so that those of hidden pixels do not bleed.
#pragma once

#include <cstdint>

#include "halfpixel/execution.h"
#include "halfpixel/tensor.h"
#include "operators/resize/spec.h"

namespace halfpixel::cpu {

// `output` holds the plain Resize of `input`. Its colours become resize(colour · alpha) /
// resize(alpha), divided in float64, wherever that divisor is positive.
//
// Both layouts have their strides, and the axes height, width and channels. The channel
// `alpha_channel` follows the colours. Call it in the default floating-point environment.
void weight_by_alpha(const ResizeSpec& spec, const TensorView& input, void* output,
                     const TensorLayout& output_layout, std::int64_t alpha_channel,
                     const Execution& execution);

}  // namespace halfpixel::cpu
