#pragma once

#include "halfpixel/convention.h"
#include "halfpixel/tensor.h"

namespace halfpixel::conventions {

// Of two dense tensors, with a byte for each element of fewer than 8 bits. Tensor differ if their
// bits do, but any NaN equals any NaN. Each part of a complex number counts as an element.
Deviation deviation_of(ElementType type, const Shape& shape, const void* values,
                       const void* answer);

}  // namespace halfpixel::conventions
