// Compute a whole tile with vectors, and list the outputs whose rounding they can't prove.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "operators/resize/cpu/error_bounds.h"
#include "operators/resize/cpu/planner.h"
#include "operators/resize/cpu/refiner.h"

namespace halfpixel::cpu {

// What the estimators of one plan share.
struct FilterContext {
  const Nest& nest;
  const ResizeKernels& kernels;
  const OutputMap& map;
  const Tiling& tiling;
  const Staging& staging;
};

// In float32 or float64.
class Estimator {
 public:
  // `doubt_share` is the share of a tile at which settling costs as much as a WideEstimator.
  Estimator(const FilterContext& context, const Choice& choice, double doubt_share,
            WorkspaceLayout& layout);

  // If the doubts are too many, the tile is left unfinished.
  [[nodiscard]] Doubts run(const Worker& worker, const Tile& tile) const;

  [[nodiscard]] std::size_t table_bytes() const { return passes_->table_bytes(); }

 private:
  // Exact rounding for all but the outputs that read a few fine samples, which become doubts.
  [[nodiscard]] std::optional<Rounding> nearly_exact(const PassRun& run, Doubts& doubts) const;

  FilterContext context_;
  const Arithmetic& arithmetic_;
  std::unique_ptr<Passes> passes_;
  EstimateBounds bounds_;
  std::optional<Refiner> refiner_;
  double doubt_share_;
  // Likewise for a retry with a bound for each output; 0 if there is none.
  double retry_share_ = 0;
  // Likewise for the brackets that settling around fine samples would spare; 0 if it is not tried.
  double fine_share_ = 0;
  std::ptrdiff_t buffers_ = 0, doubts_ = 0, magnitude_buffers_ = 0;
  RowBuffer magnitudes_;
};

// In double-double, on parts of tiles.
class WideEstimator {
 public:
  WideEstimator(const FilterContext& context, const Choice& choice, TileShape shape,
                WorkspaceLayout& layout);

  [[nodiscard]] TileShape shape() const { return shape_; }
  [[nodiscard]] const TileExtent& extent() const { return extent_; }
  [[nodiscard]] Doubts run(const Worker& worker, const Tile& part) const;

 private:
  FilterContext context_;
  TileShape shape_;
  TileExtent extent_;
  WideBounds bounds_;
  std::unique_ptr<Passes> passes_;
  std::ptrdiff_t buffers_, doubts_;
};

}  // namespace halfpixel::cpu
