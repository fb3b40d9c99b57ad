// Each kernel file enters its own kernels in the table.
#pragma once

#include "operators/quantize/kernels/interface.h"

namespace halfpixel::cpu::HALFPIXEL_KERNELS {

void add_quantize_kernels(QuantizeKernels& kernels);
void add_dequantize_kernels(QuantizeKernels& kernels);
void add_fake_quantize_kernels(QuantizeKernels& kernels);

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
