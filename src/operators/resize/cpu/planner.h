// Takes the cheapest of the methods' proposals.
#pragma once

#include "cpu/planning.h"
#include "operators/resize/cpu/proposal.h"
#include "operators/resize/exact_element.h"

namespace halfpixel::cpu {

struct Choice {
  Proposal proposal;
  double cycles = 0;  // For each output, as estimated.
};

const ResizeKernels& kernels_for(const Nest& nest, const Planning& planning);

// For a tile's first step. Where that is in double-double, there is no other estimate.
Choice choose_first_step(const Nest& nest, const OutputMap& map, Planning& planning);

Choice choose_wide_step(const Nest& nest, const OutputMap& map, Planning& planning);

}  // namespace halfpixel::cpu
