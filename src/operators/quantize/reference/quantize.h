// Quantization as Q1 to Q6 state it, one element at a time, in numbers of any size. It shares no
// arithmetic with the kernels, which are tested against it.
#pragma once

#include <span>

#include "operators/quantize/spec.h"

namespace halfpixel::reference {

// Any of the spec's operations. `parameters` has the data of each of the spec's. The output is
// dense and row-major.
void quantize(const QuantizeSpec& spec, const void* input, std::span<const void* const> parameters,
              void* output);

// Q5's scale and zero point.
DynamicQuantization choose_quantization(const QuantizeSpec& spec, const void* input);

}  // namespace halfpixel::reference
