// A second estimate, in float64, for each output that float32 leaves in doubt between 8-bit types.
// It costs a fraction of settling, and leaves only ties and their nearest neighbours.
#pragma once

#include "operators/resize/cpu/pass_weights.h"
#include "operators/resize/cpu/tiling.h"
#include "operators/resize/cpu/work.h"
#include "operators/resize/exact_element.h"

namespace halfpixel::cpu {

class Refiner {
 public:
  static bool suits(const Nest& nest, const ResizeKernels& kernels, WeightType precision);
  static Work work(const Nest& nest);  // For one doubt.

  Refiner(const Nest& nest, const ResizeKernels& kernels, const OutputMap& map);

  // Writes the outputs that it proves, and takes them out of the doubts.
  void refine(const Tile& tile, const SourceRows& source, Rows target, Doubts& doubts) const;

 private:
  const Nest& nest_;
  RefineKernel* kernel_;
  PassWeights x_, y_;
  Refinement refinement_;
};

}  // namespace halfpixel::cpu
