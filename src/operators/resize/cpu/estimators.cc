#include "operators/resize/cpu/estimators.h"

#include <cstring>
#include <optional>
#include <utility>

#include "operators/resize/cpu/fine_samples.h"
#include "operators/resize/cpu/settler.h"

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

std::unique_ptr<Passes> make_passes(const FilterContext& context, const Proposal& proposal,
                                    const TileExtent& extent, double factor) {
  return proposal.make({context.nest, context.kernels, context.staging, context.tiling, extent,
                        proposal.sums, factor});
}

// Settling this share of a tile costs about as much as its passes.
constexpr double kShareLeftUnproven = 1.0 / 256;
// About this many outputs in a denominator's worth are ties, which brackets leave to be settled.
constexpr double kTiesOfDenominator = 4;
// Beyond it ties are too rare, and fine samples too common, for a search to pay.
constexpr double kLargestTyingDenominator = 0x1p13;

}  // namespace

Estimator::Estimator(const FilterContext& context, const Choice& choice, double doubt_share,
                     WorkspaceLayout& layout)
    : context_(context),
      arithmetic_(arithmetic_of(context.kernels, choice.proposal.sums.precision)),
      passes_(make_passes(context, choice.proposal, context.tiling.extent(),
                          pass_factor(choice.proposal.sums.denominators, context.map))),
      bounds_(context.nest, passes_->sums(), context.map, context.kernels.fused_multiply_add),
      doubt_share_(std::min(doubt_share, 1.0)) {
  const Nest& nest = context.nest;
  const WeightType precision = choice.proposal.sums.precision;
  const TileExtent extent = context.tiling.extent();
  buffers_ = layout.add(passes_->buffer_bytes());
  doubts_ = add_doubts(layout, extent, doubt_share_);
  if (Refiner::suits(nest, context.kernels, precision)) {
    refiner_.emplace(nest, context.kernels, context.map);
  }
  if (precision != WeightType::float64) return;
  retry_share_ = std::min(doubt_share_, choice.cycles / settling_cycles(nest));
  magnitude_buffers_ = layout.add(passes_->buffer_bytes());
  magnitudes_ = layout.add_rows(extent.rows, std::ptrdiff_t{extent.width} * arithmetic_.bytes);
  if (bounds_.may_be_exact() && bounds_.denominator() <= kLargestTyingDenominator &&
      nest.outer.empty() && context.kernels.find_fine[nest.input_type] != nullptr) {
    fine_share_ = std::min(doubt_share_, kTiesOfDenominator / bounds_.denominator());
  }
}

Doubts Estimator::run(const Worker& worker, const Tile& tile) const {
  const Nest& nest = context_.nest;
  SampleRange range = range_before_scan(nest.input_type);
  const PassRun run{
      worker, tile, arithmetic_, worker.workspace + buffers_, &range, bounds_.may_be_exact()};
  const Rows target = context_.staging.target(worker, tile);
  const auto none = [&](double share) {
    return no_doubts(worker.workspace + doubts_, nest, tile, share);
  };
  if (Doubts left = none(std::min(doubt_share_, kShareLeftUnproven));
      passes_->run_proven(run, target, left)) {
    return left;
  }
  std::optional<SourceRows> fused = passes_->start_fused(run);
  RowFilter last = fused ? RowFilter{} : passes_->run(run);
  const auto finish = [&](const Rounding& rounding, Doubts doubts) {
    if (fused) {
      passes_->run_fused(run, *fused, rounding, target, doubts);
    } else {
      arithmetic_.filter_and_round[nest.output_type](last, rounding, target, doubts);
    }
    return doubts;
  };
  if (const auto exact = bounds_.exact(range)) return finish(*exact, none(0));
  Doubts doubts = none(fine_share_);
  if (const auto exact = nearly_exact(run, doubts)) return finish(*exact, doubts);

  // A bound from the tile's largest sample doubts every output that is far smaller, zero above all.
  const bool can_retry = retry_share_ != 0 && bounds_.may_cancel(range);
  doubts = finish(bounds_.bracket(range), none(can_retry ? retry_share_ : doubt_share_));
  if (refiner_ && doubts.count != 0 && !doubts.too_many()) {
    refiner_->refine(tile, context_.staging.read_again(worker, tile), target, doubts);
  }
  if (!can_retry || !doubts.too_many()) return doubts;
  if (std::exchange(fused, std::nullopt)) last = passes_->run(run);
  const Arithmetic& sizes = context_.kernels.magnitudes;
  const Rows magnitudes = magnitudes_.in(worker.workspace);
  sizes.filter(passes_->run({worker, tile, sizes, worker.workspace + magnitude_buffers_}),
               magnitudes);
  return finish(bounds_.per_element(range, magnitudes), none(doubt_share_));
}

std::optional<Rounding> Estimator::nearly_exact(const PassRun& run, Doubts& doubts) const {
  if (fine_share_ == 0 || !run.is_finite()) return std::nullopt;
  SampleRange coarse = *run.range;
  coarse.quantum = bounds_.least_exact_quantum(coarse);
  const std::optional<Rounding> exact = bounds_.exact(coarse);
  const SourceRows source = context_.staging.read_again(run.worker, run.tile);
  const bool has_few = exact && doubt_fine_samples(context_.nest, context_.kernels, run.tile,
                                                   source, coarse.quantum, doubts);
  return has_few ? exact : std::nullopt;
}

WideEstimator::WideEstimator(const FilterContext& context, const Choice& choice, TileShape shape,
                             WorkspaceLayout& layout)
    : context_(context),
      shape_(shape),
      extent_(context.tiling.extent(shape)),
      bounds_(context.nest, context.map),
      passes_(make_passes(context, choice.proposal, extent_, 1)),
      buffers_(layout.add(passes_->buffer_bytes())),
      doubts_(add_doubts(layout, extent_, 1)) {}

Doubts WideEstimator::run(const Worker& worker, const Tile& part) const {
  const ResizeKernels& kernels = context_.kernels;
  SampleRange range = range_before_scan(context_.nest.input_type);
  std::byte* const buffers = worker.workspace + buffers_;
  const RowFilter last = passes_->run({worker, part, kernels.wide, buffers, &range, true});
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
