// Which kernels compute an operator: those in float32 wherever they give the answer.
#pragma once

#include "operators/quantize/kernels/interface.h"
#include "operators/quantize/spec.h"

namespace halfpixel::cpu {

QuantizeFormat format_of(const QuantizeSpec& spec);

// Of QuantizeLinear or DequantizeLinear: whether float32 would round too often.
bool needs_float64(const QuantizeSpec& spec);

KernelChoice choose_kernels(const QuantizeSpec& spec, const QuantizeKernels& kernels);

}  // namespace halfpixel::cpu
