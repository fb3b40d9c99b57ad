// The costs are cycles on a core that does about three vector operations in two. Only their order
// matters, and that varies little among CPUs.
#include "cpu/resize/strategy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "cpu/workspace.h"

namespace halfpixel::cpu {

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

namespace {

class Chooser {
 public:
  Chooser(const Nest& nest, WeightType precision, Planning& planning)
      : nest_(nest),
        planning_(planning),
        kernels_(*planning.target().resize),
        arithmetic_(arithmetic_of(kernels_, precision)),
        wide_(precision == WeightType::wide),
        tap_(wide_ ? 6 : 0.7),
        width_(static_cast<double>(nest.x.length) * nest.channels()),
        source_width_((static_cast<double>(nest.x.length - 1) * nest.x.step() + nest.x.width()) *
                      nest.channels()),
        source_rows_((static_cast<double>(nest.y.length - 1) * nest.row_step() + nest.y.width()) /
                     static_cast<double>(nest.y.length)) {
    best_.precision = precision;
    best_.denominators = choose_denominators(nest, precision);
  }

  Strategy choose() {
    const std::vector<RowPass> passes = row_passes();
    if (!wide_) consider_horizontal_first(passes);
    consider_vertical_first(passes);
    consider_sliding();
    return best_;
  }

 private:
  struct RowPass {
    Horizontal method = Horizontal::none;
    double cycles = 0;  // For one row.
    ShuffleShape shuffle{};
  };

  struct Order {
    bool vertical_first = false;
    bool from_bytes = false;
    Vertical vertical = Vertical::gathered;
    int depth = 0;
  };

  // These costs are for one row of the output.
  [[nodiscard]] double rounding() const { return vectors(width_) * (wide_ ? 25 : 3); }
  [[nodiscard]] double loading() const {
    return source_rows_ * vectors(source_width_) *
           (nest_.outer.empty() ? 2.5 : 2 + nest_.outer_taps() * (wide_ ? 21 : 2));
  }
  [[nodiscard]] double horizontal_first(double row_cycles, int taps, bool from_bytes) const {
    return (from_bytes ? 0 : loading()) + source_rows_ * row_cycles +
           vectors(width_) * taps * tap_ + rounding();
  }

  void consider_horizontal_first(const std::vector<RowPass>& passes) {
    // Rows that wait in a buffer for the next pass cost their trip through the second cache.
    const double buffer = vectors(width_) * 1.5;
    for (const RowPass& pass : passes) {
      consider(pass, {}, horizontal_first(pass.cycles + buffer, nest_.y.width(), false));
    }
    const bool bytes = takes_bytes(nest_.x, best_.denominators.x);
    if (const auto shape = bytes ? choose_shuffle(nest_.x, shuffle_shape(true)) : std::nullopt) {
      consider({Horizontal::shuffled, shape->cycles, *shape}, {.from_bytes = true},
               horizontal_first(shape->cycles + buffer, nest_.y.width(), true));
    }
  }

  void consider_sliding() {
    if (nest_.x.taps == nullptr || nest_.x.width() > 4) return;
    const bool from_bytes =
        takes_bytes(nest_.x, best_.denominators.x) && nest_.input_type == nest_.output_type;
    const int deepest = from_bytes ? kernels_.deepest_slide
                                   : (arithmetic_.slide[nest_.output_type] != nullptr ? 2 : 0);
    int depth = deepest != 0 ? stream_depth(nest_, Vertical::sliding) : 0;
    if (depth != 0 && nest_.x.width() > 2) depth = 4;
    if (depth == 0 || depth > deepest) return;
    ShuffleShape wanted = shuffle_shape(from_bytes);
    wanted.sliding = true;
    wanted.least_steps = depth / wanted.taps_per_step;
    // Memory takes whole rows faster than it takes a few lines of each.
    const double stores = width_ * nest_.output_bytes() / 32;
    if (const auto shape = choose_shuffle(nest_.x, wanted)) {
      consider({Horizontal::shuffled, shape->cycles, *shape},
               {false, from_bytes, Vertical::sliding, depth},
               horizontal_first(shape->cycles, depth, from_bytes) + stores);
    }
  }

  void consider_vertical_first(const std::vector<RowPass>& passes) {
    const RowPass& pass = *std::ranges::min_element(
        passes, {}, [&](const RowPass& each) { return planning_.scrambled(each.cycles, 6); });
    const auto total = [&](double each_vector) {
      return vectors(source_width_) * each_vector + pass.cycles + vectors(width_) * tap_ +
             rounding();
    };
    const int taps = nest_.y.width();
    if (!nest_.outer.empty() || wide_) {
      consider(pass, {true}, loading() + total(1.5 + taps * tap_));
      return;
    }
    constexpr double kConversion = 1.4;
    consider(pass, {true}, total(1.5 + taps * (tap_ + kConversion)));
    if (takes_bytes(nest_.y, best_.denominators.y)) {
      consider(pass, {true, true}, total(2.5 + 1.4 * std::ceil(taps / 2.0)));
    }
    if (arithmetic_.scatter_source[nest_.input_type] == nullptr) return;
    if (const int depth = stream_depth(nest_, Vertical::scattered); depth != 0) {
      consider(pass, {true, false, Vertical::scattered, depth},
               total(1.5 + 1.1 * source_rows_ * (depth * tap_ + kConversion)));
    }
  }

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
      return 4 + 1.5 * vector_count + nest_.x.width() * std::max(vector_count * tap_, 2.0);
    };
    std::vector<RowPass> passes{
        {Horizontal::broadcast, pixels * each_pixel(vectors(nest_.channels()))}};
    if (nest_.channels() < 2 * arithmetic_.lanes) {
      const double moves = (wide_ ? 3 : 1) * (1.5 + 0.7 * std::log2(arithmetic_.lanes));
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

  void consider(const RowPass& pass, const Order& order, double row_cycles) {
    const double rank = planning_.scrambled(row_cycles, 6);
    if (rank >= best_rank_) return;
    best_rank_ = rank;
    best_.vertical_first = order.vertical_first;
    best_.from_bytes = order.from_bytes;
    best_.vertical = order.vertical;
    best_.depth = order.depth;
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
  // A first pass down the columns reads the input itself, which is faster in wider strips.
  wishes.cache_bytes = planning.scrambled(strategy.vertical_first ? 0x1p18 : 0x1p17, 8);
  wishes.most_samples = wide || !nest.outer.empty() ? 0x1p14 : 0x1p20 / arithmetic.bytes;
  if (strategy.vertical == Vertical::sliding) {
    // Each row of a band is a stream of its own, in the cache and in the page tables.
    wishes.rows = 48;
    wishes.most_rows = kMostSlidingRows / strategy.depth;
    wishes.per_source = strategy.from_bytes ? 0 : bytes;
  } else if (strategy.vertical_first) {
    wishes.rows = transposed ? std::max(arithmetic.lanes, 4) : 4;
    // Neighbouring bands both scatter the rows that they share.
    if (strategy.vertical == Vertical::scattered)
      wishes.rows = std::max(wishes.rows, 8 * strategy.depth);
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
