#include "cpu/resize/estimators.h"

#include <cstring>
#include <optional>
#include <utility>

#include "cpu/resize/settler.h"

namespace halfpixel::cpu {
namespace {

std::ptrdiff_t add_doubts(WorkspaceLayout& layout, const TileExtent& extent, double share) {
  const auto most = static_cast<std::ptrdiff_t>(share * extent.rows * extent.width);
  return layout.add((most + 2 + Doubts::kSpare) * std::ptrdiff_t{sizeof(std::uint32_t)});
}

Doubts no_doubts(std::byte* places, const Nest& nest, const Tile& tile, double share) {
  return {
      .places = reinterpret_cast<std::uint32_t*>(places),
      .limit = 1 + static_cast<int>(share * tile.rows.count * tile.pixels.count * nest.channels())};
}

}  // namespace

Estimator::Estimator(const FilterContext& context, const Strategy& strategy, double doubt_share,
                     WorkspaceLayout& layout)
    : context_(context),
      arithmetic_(arithmetic_of(context.kernels, strategy.precision)),
      bounds_(context.nest, strategy, context.map, context.kernels.fused_multiply_add),
      passes_(context.nest, context.kernels, context.staging, strategy, context.tiling,
              context.tiling.extent(), bounds_.factor()),
      doubt_share_(std::min(doubt_share, 1.0)) {
  const TileExtent extent = context.tiling.extent();
  buffers_ = layout.add(passes_.buffer_bytes());
  doubts_ = add_doubts(layout, extent, doubt_share_);
  if (strategy.precision == WeightType::float64) {
    retry_share_ = std::min(doubt_share_, strategy.cycles / settling_cycles(context.nest));
    magnitude_buffers_ = layout.add(passes_.buffer_bytes());
    magnitudes_ = layout.add_rows(extent.rows, std::ptrdiff_t{extent.width} * arithmetic_.bytes);
  }
}

Doubts Estimator::run(const Worker& worker, const Tile& tile) const {
  SampleRange range = range_before_scan(context_.nest.input_type);
  const PassRun run{
      worker, tile, arithmetic_, worker.workspace + buffers_, &range, bounds_.may_be_exact()};
  const Rows target = context_.staging.target(worker, tile);
  std::optional<SourceRows> sliding = passes_.start_sliding(run);
  RowFilter last = sliding ? RowFilter{} : passes_.run(run);
  const auto finish = [&](const Rounding& rounding, double share) {
    Doubts doubts = no_doubts(worker.workspace + doubts_, context_.nest, tile, share);
    if (sliding) {
      passes_.slide(run, *sliding, rounding, target, doubts);
    } else {
      arithmetic_.filter_and_round[context_.nest.output_type](last, rounding, target, doubts);
    }
    return doubts;
  };
  if (const auto exact = bounds_.exact(range)) return finish(*exact, 0);

  // A bound from the tile's largest sample doubts every output that is far smaller, zero above all.
  const Rounding bracket = bounds_.bracket(range);
  const bool can_retry = retry_share_ != 0 && bracket.offset != bracket.high_offset;
  const Doubts doubts = finish(bracket, can_retry ? retry_share_ : doubt_share_);
  if (!can_retry || !doubts.too_many()) return doubts;
  if (std::exchange(sliding, std::nullopt)) last = passes_.run(run);
  const Arithmetic& sizes = context_.kernels.magnitudes;
  const Rows magnitudes = magnitudes_.in(worker.workspace);
  sizes.filter(passes_.run({worker, tile, sizes, worker.workspace + magnitude_buffers_}),
               magnitudes);
  return finish(bounds_.per_element(range, magnitudes), doubt_share_);
}

WideEstimator::WideEstimator(const FilterContext& context, const Strategy& strategy,
                             TileShape shape, WorkspaceLayout& layout)
    : context_(context),
      shape_(shape),
      extent_(context.tiling.extent(shape)),
      bounds_(context.nest, context.map),
      passes_(context.nest, context.kernels, context.staging, strategy, context.tiling, extent_, 1),
      buffers_(layout.add(passes_.buffer_bytes())),
      doubts_(add_doubts(layout, extent_, 1)) {}

Doubts WideEstimator::run(const Worker& worker, const Tile& part) const {
  const ResizeKernels& kernels = context_.kernels;
  SampleRange range = range_before_scan(context_.nest.input_type);
  std::byte* const buffers = worker.workspace + buffers_;
  const RowFilter last = passes_.run({worker, part, kernels.wide, buffers, &range, true});
  const Rows sums{buffers + (last.data - buffers), last.stride};
  Doubts doubts = no_doubts(worker.workspace + doubts_, context_.nest, part, 1);
  kernels.round_wide(sums, last.plane, last.outputs, last.width, bounds_.rounding(range), doubts);

  const Rows target = context_.staging.target(worker, part);
  if (RoundKernel* store = kernels.float64.filter_and_round[context_.nest.output_type]) {
    store(last,
          {.zero_point = static_cast<std::int32_t>(context_.map.output_zero), .non_finite = true},
          target, doubts);
    return doubts;
  }
  for (int row = 0; row < last.outputs; ++row) {
    std::memcpy(target[row], sums[row], static_cast<std::size_t>(last.width) * sizeof(double));
  }
  return doubts;
}

}  // namespace halfpixel::cpu
