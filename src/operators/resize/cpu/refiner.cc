#include "operators/resize/cpu/refiner.h"

#include "cpu/workspace.h"
#include "operators/resize/cpu/error_bounds.h"
#include "operators/resize/cpu/sums.h"

namespace halfpixel::cpu {

bool Refiner::suits(const Nest& nest, const ResizeKernels& kernels, WeightType precision) {
  return precision == WeightType::float32 && kernels.refine[nest.input_type] != nullptr &&
         facts_of(nest.output_type).bits == 8 && nest.channels() <= kMostRefinedChannels &&
         nest.outer.empty() && nest.x.taps != nullptr && nest.y.taps != nullptr;
}

Work Refiner::work(const Nest& nest) {
  return {{Step::refine, 1},
          {Step::refined_tap,
           nest.y.width() * static_cast<double>(divide_up(nest.x.width(), kRefinedTaps))}};
}

Refiner::Refiner(const Nest& nest, const ResizeKernels& kernels, const OutputMap& map)
    : nest_(nest),
      kernel_(kernels.refine[nest.input_type]),
      x_(PassWeights::padded(*nest.x.taps, kRefinedTaps)),
      y_(nest.y.taps, WeightType::wide, 0, 1) {
  // The kernel rounds no more often than passes of float64 weights do, but for adding up its lanes.
  const auto roundings = [](const Dimension& dimension) {
    return float_pass_roundings(dimension, 0, WeightType::float64, /*fused=*/true);
  };
  const Sums sums{.denominators = {0, 0, {}},
                  .roundings = roundings(nest.x) + roundings(nest.y) + 2};
  const EstimateBounds bounds(nest, sums, map, /*fused=*/true);
  const SampleRange range = range_before_scan(nest.input_type);
  const Rounding estimate = bounds.per_element(range, {});
  const TypeFacts output = facts_of(nest.output_type);
  refinement_ = {.channels = nest.channels(),
                 .scale = estimate.scale * pass_factor(sums.denominators, map),
                 .offset = estimate.offset,
                 // The second term covers the rounding of this difference.
                 .sure = 0.5 - (bounds.largest_error(range) + 0x1p-52),
                 .zero_point = estimate.zero_point,
                 .lowest = static_cast<std::int32_t>(lowest_integer(output))};
}

void Refiner::refine(const Tile& tile, const SourceRows& source, Rows target,
                     Doubts& doubts) const {
  RowFilter x = x_.filter(tile.pixels.begin, tile.pixels.count);
  x.origin = static_cast<std::int32_t>(tile.pixels.source_begin);
  RowFilter y = y_.filter(tile.rows.begin, tile.rows.count);
  y.first = nest_.first_rows() + tile.rows.begin;
  y.origin = static_cast<std::int32_t>(tile.rows.source_begin);
  kernel_(refinement_, x, y, source, target, doubts);
}

}  // namespace halfpixel::cpu
