// Floats of 8 bits or fewer, as ONNX's Cast defines them.
#pragma once

#include "reference/number.h"

namespace halfpixel::reference {

Number decode_small_float(Bits bits, ElementType type);

// Q3's one rounding, to any of them but float8e8m0. A type that has no NaN always saturates, and
// takes NaN as its largest value.
Bits round_to_small_float(const Number& number, ElementType type, bool saturate);

}  // namespace halfpixel::reference
