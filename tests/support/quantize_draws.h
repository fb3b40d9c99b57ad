// Quantization cases for property tests, drawn from the whole of each operator.
#pragma once

#include "support/quantize_case.h"

namespace halfpixel::test {

QuantizeCase draw_quantize();
QuantizeCase draw_dequantize();
QuantizeCase draw_dynamic();
QuantizeCase draw_fake();

// Gives strides to some of the tensors that are not packed.
void draw_layouts(ElementType output_type, QuantizeCase& call);

}  // namespace halfpixel::test
