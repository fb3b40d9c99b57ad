// Which kernels compute an operator: those in float32 wherever they give the answer.
#pragma once

#include "core/quantize_spec.h"
#include "cpu/quantize_kernels.h"

namespace halfpixel::cpu {

QuantizeFormat format_of(const QuantizeSpec& spec);

KernelChoice choose_kernels(const QuantizeSpec& spec, const QuantizeKernels& kernels);

}  // namespace halfpixel::cpu
