// What the tiles of a nest cost, counting all that neighbouring ones repeat. It decides between
// them and ExactPasses, so it needs to be right only to within a small factor.
#pragma once

#include "halfpixel/resize.h"
#include "operators/resize/cpu/sums.h"
#include "operators/resize/cpu/tiling.h"

namespace halfpixel::cpu {

// In cycles for each output.
struct Effort {
  double planned = 0;
  double recomputed = 0;  // What hard data adds.
  double settled = 0;

  [[nodiscard]] double worst() const { return planned + recomputed + settled; }
  [[nodiscard]] double added_by(const ResizeStatistics& statistics) const {
    return recomputed * static_cast<double>(statistics.recomputed) +
           settled * static_cast<double>(statistics.settled);
  }
};

// For each output, in tiles of this extent.
double tile_cycles(const Nest& nest, const ResizeKernels& kernels, const Sums& sums,
                   const TileExtent& extent);

}  // namespace halfpixel::cpu
