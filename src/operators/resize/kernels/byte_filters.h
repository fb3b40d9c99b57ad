#pragma once

#include "operators/resize/kernels/interface.h"

namespace halfpixel::cpu::HALFPIXEL_KERNELS {

void add_byte_filters(ConventionKernels& kernels);

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
