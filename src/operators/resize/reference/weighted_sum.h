// R5 to R7: the exact value of one output element, before its rounding.
#pragma once

#include <span>

#include "halfpixel/tensor.h"
#include "operators/resize/reference/weights.h"
#include "reference/element.h"

namespace halfpixel::reference {

// The layout has its strides filled in, and there are weights for each axis, none of them outside.
// Of a complex input it sums the parts that lie where `input` points: the real or the imaginary.
Value weighted_sum(const void* input, const TensorLayout& layout,
                   std::span<const Weights* const> weights);

}  // namespace halfpixel::reference
