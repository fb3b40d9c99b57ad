// Keeps a tile's sums exact in spite of a few samples whose last places are too small for that.
#pragma once

#include "cpu/resize_kernels.h"
#include "operators/resize/cpu/tiling.h"

namespace halfpixel::cpu {

// Adds to the doubts each output that reads a sample which the quantum does not divide. False if
// those are too many. The nest has no outer dimensions, and the samples are finite.
bool doubt_fine_samples(const Nest& nest, const ResizeKernels& kernels, const Tile& tile,
                        const SourceRows& source, double quantum, Doubts& doubts);

}  // namespace halfpixel::cpu
