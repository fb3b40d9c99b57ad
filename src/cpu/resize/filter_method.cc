// Weighted sums, rounded once (R5 to R8). Each tile takes the cheapest steps that prove its
// outputs: an estimate, then a far closer one if many are in doubt, then exact integers for what is
// left.
#include <optional>

#include "cpu/resize/estimators.h"
#include "cpu/resize/method.h"
#include "cpu/resize/settler.h"

namespace halfpixel::cpu {
namespace {

// The cycles that float32 would spend on each output, its doubts included.
std::optional<double> float32_cycles(const Nest& nest, const OutputMap& map,
                                     const Strategy& strategy, const ResizeKernels& kernels) {
  const EstimateBounds bounds(nest, strategy, map, kernels.fused_multiply_add);
  const SampleRange range = range_before_scan(nest.input_type);
  // Nothing may overflow, in a float or on becoming an int32, and the factor may not underflow.
  if (bounds.largest_result(range) >= 0x1p29 || std::abs(map.exponent) > 40) return std::nullopt;
  if (bounds.exact(range)) return strategy.cycles;
  const double error = bounds.largest_error(range);
  if (!facts_of(nest.output_type).is_int() ||
      error > 0x1p-10 * std::min(16.0, bounds.largest_result(range))) {
    return std::nullopt;
  }
  // Estimates of 8-bit outputs become int32s with 16 bits of fraction.
  if (facts_of(nest.output_type).bits == 8 && bounds.largest_result(range) >= 0x1p14)
    return std::nullopt;
  return strategy.cycles + 2 * error * settling_cycles(nest);
}

// The first step. Where that is double-double, there is no other estimate.
Strategy first_strategy(const Nest& nest, const OutputMap& map, Planning& planning) {
  const ResizeKernels& kernels = *planning.target().resize;
  const auto covers = [&](const Arithmetic& arithmetic) {
    return arithmetic.load[nest.input_type] != nullptr &&
           arithmetic.filter_and_round[nest.output_type] != nullptr;
  };
  if (!covers(kernels.float64) || !can_be_estimated(nest, map)) {
    return choose_strategy(nest, WeightType::wide, planning);
  }
  if (covers(kernels.float32)) {
    Strategy single = choose_strategy(nest, WeightType::float32, planning);
    const std::optional<double> cycles = float32_cycles(nest, map, single, kernels);
    // float64 has half the lanes, and no kernels that take bytes.
    if (cycles && *cycles < 2.5 * planning.scrambled(single.cycles, 2)) return single;
  }
  return choose_strategy(nest, WeightType::float64, planning);
}

class FilterMethod final : public Method {
 public:
  FilterMethod(const Nest& nest, const OutputMap& map, const Strategy& first, Planning& planning,
               WorkspaceLayout& layout)
      : nest_(nest),
        map_(map),
        tiling_(nest, choose_tile_shape(nest, tile_wishes(nest, first, planning))),
        staging_(nest, tiling_.extent(), layout),
        settler_(nest, map, layout),
        output_cycles_(can_be_estimated(nest, map) ? first.cycles : settling_cycles(nest)) {
    if (!can_be_estimated(nest, map)) {
      effort_ = {.planned = output_cycles_};
      return;
    }
    const FilterContext context{nest, *planning.target().resize, map_, tiling_, staging_};
    effort_ = {.planned = tile_cycles(nest, context.kernels, first, tiling_.extent()),
               .settled = settling_cycles(nest)};
    if (first.precision == WeightType::wide) {
      wide_.emplace(context, first, tiling_.shape(), layout);
      return;
    }
    const Strategy wide = choose_strategy(nest, WeightType::wide, planning);
    estimator_.emplace(context, first, wide.cycles / settling_cycles(nest), layout);
    wide_.emplace(context, wide, choose_tile_shape(nest, tile_wishes(nest, wide, planning)),
                  layout);
    effort_.recomputed = tile_cycles(nest, context.kernels, wide, wide_->extent());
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
  return std::make_unique<FilterMethod>(nest, map, first_strategy(nest, map, planning), planning,
                                        layout);
}

}  // namespace halfpixel::cpu
