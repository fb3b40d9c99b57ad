// Floats of 8 bits or fewer, to and from double.
#pragma once

#include <cstdint>

#include "arithmetic/choices.h"
#include "core/element_type.h"

namespace halfpixel::conventions {

// The value of an element of any type that quantization takes. It is exact.
double element_value(const TypeFacts& type, std::uint64_t bits);

// Q3's tables, under any rounding. Not for float8e8m0.
std::uint64_t encode_small_float(const TypeFacts& type, double value, Rounding rounding,
                                 bool saturate, Overflow overflow);

}  // namespace halfpixel::conventions
