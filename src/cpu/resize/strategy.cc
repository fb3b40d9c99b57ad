// The costs are cycles on a core that does two vector multiply-adds in each. Only their order
// matters, and that varies little among CPUs.
#include "cpu/resize/strategy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "cpu/workspace.h"

namespace halfpixel::cpu {
namespace {

Denominators choose_denominators(const Nest& nest, WeightType precision) {
  // Each whole weight must be exact, and so must the product of the denominators.
  const double most = precision == WeightType::float32 ? 0x1p24 : 0x1p40;
  double product = 1;
  const auto choose = [&](const Dimension& dimension) -> std::int64_t {
    if (dimension.taps == nullptr) return 1;
    const auto denominator = static_cast<double>(dimension.taps->common_denominator);
    if (precision == WeightType::wide || denominator == 0 ||
        denominator * dimension.taps->gain >= most || product * denominator >= 0x1p52) {
      return 0;
    }
    product *= denominator;
    return dimension.taps->common_denominator;
  };
  Denominators denominators{choose(nest.x), choose(nest.y), {}};
  for (const Dimension& each : nest.outer) denominators.outer.push_back(choose(each));
  return denominators;
}

class Chooser {
 public:
  Chooser(const Nest& nest, WeightType precision, Planning& planning)
      : nest_(nest),
        planning_(planning),
        kernels_(*planning.target().resize),
        arithmetic_(arithmetic_of(kernels_, precision)),
        wide_(precision == WeightType::wide),
        tap_(wide_ ? 6 : 0.6),
        width_(static_cast<double>(nest.x.length) * nest.channels()),
        source_width_((static_cast<double>(nest.x.length - 1) * nest.x.step() + nest.x.width()) *
                      nest.channels()),
        source_rows_((static_cast<double>(nest.y.length - 1) * nest.row_step() + nest.y.width()) /
                     static_cast<double>(nest.y.length)) {
    best_.precision = precision;
    best_.denominators = choose_denominators(nest, precision);
  }

  Strategy choose() {
    const double rounding = vectors(width_) * (wide_ ? 25 : 2);
    const double loading = source_rows_ * vectors(source_width_) *
                           (nest_.outer.empty() ? 1 : nest_.outer_taps() * (3 + 3 * tap_));
    const double last_vertical = vectors(width_) * nest_.y.width() * tap_ + rounding;
    if (takes_bytes(nest_.x, best_.denominators.x)) {
      if (const auto shape = choose_shuffle(nest_.x, shuffle_shape(true))) {
        consider({Horizontal::shuffled, shape->cycles, *shape}, false, true,
                 source_rows_ * shape->cycles + last_vertical);
      }
    }
    const bool from_source = nest_.outer.empty() && !wide_;
    const double first_vertical =
        vectors(source_width_) * (1 + nest_.y.width() * (tap_ + 0.3)) + (from_source ? 0 : loading);
    const double from_bytes =
        vectors(source_width_) * (1.2 + 0.8 * std::ceil(nest_.y.width() / 2.0));
    const bool vertical_bytes = takes_bytes(nest_.y, best_.denominators.y);
    for (const RowPass& pass : row_passes()) {
      if (!wide_)
        consider(pass, false, false, loading + source_rows_ * pass.cycles + last_vertical);
      const double rest = pass.cycles + vectors(width_) * tap_ + rounding;
      consider(pass, true, false, first_vertical + rest);
      if (vertical_bytes) consider(pass, true, true, from_bytes + rest);
    }
    return best_;
  }

 private:
  struct RowPass {
    Horizontal method = Horizontal::none;
    double cycles = 0;  // For one row.
    ShuffleShape shuffle{};
  };

  [[nodiscard]] double vectors(double elements) const {
    return std::ceil(elements / arithmetic_.lanes);
  }

  [[nodiscard]] bool takes_bytes(const Dimension& dimension, std::int64_t denominator) const {
    return best_.precision == WeightType::float32 && nest_.outer.empty() &&
           kernels_.filter_bytes[nest_.input_type] != nullptr && dimension.taps != nullptr &&
           fits_int16(*dimension.taps, denominator);
  }

  [[nodiscard]] ShuffleShape shuffle_shape(bool bytes) const {
    return {.channels = nest_.channels(),
            .sample_bytes = bytes ? 1 : arithmetic_.bytes,
            .lane_bytes = arithmetic_.bytes,
            .index_bytes = bytes ? 1 : kernels_.lane_index_unit,
            .vector_bytes = kernels_.vector_bytes,
            .taps_per_step = bytes ? 2 : 1,
            .window_bytes = bytes ? kernels_.byte_window : kernels_.lane_window};
  }

  [[nodiscard]] std::vector<RowPass> row_passes() const {
    if (nest_.x.taps == nullptr) return {RowPass{}};
    const auto pixels = static_cast<double>(nest_.x.length);
    const auto each_pixel = [&](double vector_count) {
      return 4 + vector_count + nest_.x.width() * std::max(vector_count * tap_, 1.5);
    };
    std::vector<RowPass> passes{
        {Horizontal::broadcast, pixels * each_pixel(vectors(nest_.channels()))}};
    if (nest_.channels() < 2 * arithmetic_.lanes) {
      const double moves = (wide_ ? 3 : 1) * (1 + 0.6 * std::log2(arithmetic_.lanes));
      const double rows = std::min<double>(arithmetic_.lanes, static_cast<double>(nest_.y.length));
      passes.push_back(
          {Horizontal::transposed,
           ((source_width_ + width_) * moves + pixels * each_pixel(nest_.channels())) / rows});
    }
    if (arithmetic_.shuffle_filter != nullptr) {
      if (const auto shape = choose_shuffle(nest_.x, shuffle_shape(false))) {
        passes.push_back({Horizontal::shuffled, shape->cycles, *shape});
      }
    }
    return passes;
  }

  void consider(const RowPass& pass, bool vertical_first, bool from_bytes, double row_cycles) {
    const double rank = planning_.scrambled(row_cycles, 6);
    if (rank >= best_rank_) return;
    best_rank_ = rank;
    best_.vertical_first = vertical_first;
    best_.from_bytes = from_bytes;
    best_.horizontal = pass.method;
    best_.shuffle = pass.shuffle;
    best_.cycles = row_cycles / width_;
  }

  const Nest& nest_;
  Planning& planning_;
  const ResizeKernels& kernels_;
  const Arithmetic& arithmetic_;
  bool wide_;
  double tap_;  // For one vector.
  double width_, source_width_;
  double source_rows_;  // For each row of the output.
  Strategy best_;
  double best_rank_ = std::numeric_limits<double>::infinity();
};

}  // namespace

const Arithmetic& arithmetic_of(const ResizeKernels& kernels, WeightType precision) {
  if (precision == WeightType::wide) return kernels.wide;
  return precision == WeightType::float32 ? kernels.float32 : kernels.float64;
}

Strategy choose_strategy(const Nest& nest, WeightType precision, Planning& planning) {
  return Chooser(nest, precision, planning).choose();
}

TileWishes tile_wishes(const Nest& nest, const Strategy& strategy, Planning& planning) {
  const Arithmetic& arithmetic = arithmetic_of(*planning.target().resize, strategy.precision);
  const bool wide = strategy.precision == WeightType::wide;
  const double bytes = arithmetic.bytes * (wide ? 3 : 1);
  const bool transposed = strategy.horizontal == Horizontal::transposed;
  TileWishes wishes;
  wishes.cache_bytes = planning.scrambled(0x1p17, 8);
  wishes.most_samples = wide || !nest.outer.empty() ? 0x1p14 : 0x1p19 / arithmetic.bytes;
  if (strategy.vertical_first) {
    wishes.rows = transposed ? std::max(arithmetic.lanes, 4) : 4;
    wishes.per_source_column = wishes.per_output = bytes * (transposed ? 2 : 1);
  } else {
    // Neighbouring bands both filter the rows that they share. Strips of many channels are narrow,
    // so they can be taller.
    const double per_shared_row = strategy.horizontal == Horizontal::broadcast ? 24 : 12;
    const double source_rows =
        std::max(transposed ? 32.0 : 8.0, per_shared_row * (nest.y.width() - 1));
    wishes.rows = static_cast<int>(std::clamp(source_rows / nest.row_step(), 1.0, 256.0));
    wishes.per_source = strategy.from_bytes ? 0 : bytes;
    wishes.per_source_row = strategy.horizontal == Horizontal::none ? 0 : bytes;
  }
  wishes.rows = static_cast<int>(std::ceil(planning.scrambled(wishes.rows, 4)));
  return wishes;
}

}  // namespace halfpixel::cpu
