#pragma once

#include "operators/resize/kernels/interface.h"

namespace halfpixel::cpu::HALFPIXEL_KERNELS {

void add_level_planes(ConventionKernels& kernels);

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
