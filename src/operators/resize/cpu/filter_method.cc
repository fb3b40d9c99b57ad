// Weighted sums, rounded once (R5 to R8). Each tile takes the cheapest steps that prove its
// outputs: an estimate, then a far closer one if many are in doubt, then exact integers for what is
// left.
#include <optional>

#include "operators/resize/cpu/estimators.h"
#include "operators/resize/cpu/method.h"
#include "operators/resize/cpu/settler.h"

namespace halfpixel::cpu {
namespace {

class FilterMethod final : public Method {
 public:
  FilterMethod(const Nest& nest, const OutputMap& map, const Choice& first, Planning& planning,
               WorkspaceLayout& layout)
      : nest_(nest),
        map_(map),
        tiling_(nest, choose_tile_shape(nest, first.proposal.tiles)),
        staging_(nest, tiling_.extent(), layout),
        settler_(nest, map, layout),
        output_cycles_(can_be_estimated(nest, map) ? first.cycles : settling_cycles(nest)) {
    if (!can_be_estimated(nest, map)) {
      effort_ = {.planned = output_cycles_};
      return;
    }
    const FilterContext context{nest, kernels_for(nest, planning), map_, tiling_, staging_};
    effort_ = {.planned = tile_cycles(nest, context.kernels, first.proposal.sums, tiling_.extent()),
               .settled = settling_cycles(nest)};
    if (first.proposal.sums.precision == WeightType::wide) {
      wide_.emplace(context, first, tiling_.shape(), layout);
      return;
    }
    const Choice wide = choose_wide_step(nest, map, planning);
    estimator_.emplace(context, first, wide.cycles / settling_cycles(nest), layout);
    wide_.emplace(context, wide, choose_tile_shape(nest, wide.proposal.tiles), layout);
    effort_.recomputed = tile_cycles(nest, context.kernels, wide.proposal.sums, wide_->extent());
  }

  [[nodiscard]] const Tiling& tiling() const override { return tiling_; }
  [[nodiscard]] std::size_t table_bytes() const override {
    return estimator_ ? estimator_->table_bytes() : 0;
  }
  [[nodiscard]] double cycles() const override {
    return output_cycles_ * static_cast<double>(nest_.outputs());
  }
  [[nodiscard]] Effort effort() const override { return effort_; }

  void run(const Worker& worker, const Tile& tile, ResizeStatistics& statistics) const override {
    const auto patient = [&] { return effort_.added_by(statistics) <= worker.patience; };
    const auto finish = [&](const Tile& part, const Doubts& doubts) {
      staging_.write(worker, part);
      statistics.settled += doubts.count;
      if (patient()) settler_.settle(worker, part, doubts);
    };
    if (estimator_) {
      const Doubts doubts = estimator_->run(worker, tile);
      if (!doubts.too_many()) {
        finish(tile, doubts);
        return;
      }
    }
    const int width = tile.pixels.count * nest_.channels();
    if (wide_) {
      statistics.recomputed += std::int64_t{tile.rows.count} * width;
      tiling_.for_each_part(tile, wide_->shape(), [&](const Tile& part) {
        if (patient()) finish(part, wide_->run(worker, part));
      });
      return;
    }
    for (int row = 0; row < tile.rows.count; ++row) {
      for (int column = 0; column < width; ++column) settler_.settle(worker, tile, row, column);
    }
    statistics.settled += std::int64_t{tile.rows.count} * width;
  }

 private:
  const Nest& nest_;
  OutputMap map_;
  Tiling tiling_;
  Staging staging_;
  Settler settler_;
  double output_cycles_;
  Effort effort_;
  std::optional<Estimator> estimator_;
  std::optional<WideEstimator> wide_;
};

}  // namespace

std::unique_ptr<Method> make_filter_method(const Nest& nest, const OutputMap& map,
                                           Planning& planning, WorkspaceLayout& layout) {
  return std::make_unique<FilterMethod>(nest, map, choose_first_step(nest, map, planning), planning,
                                        layout);
}

}  // namespace halfpixel::cpu
