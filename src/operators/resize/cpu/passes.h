// The passes that filter a tile, as one method makes them.
#pragma once

#include <cstddef>
#include <optional>

#include "operators/resize/cpu/slices.h"

namespace halfpixel::cpu {

// What passes are made for. All but `sums` outlives them.
struct PassContext {
  const Nest& nest;
  const ResizeKernels& kernels;
  const Staging& staging;
  const Tiling& tiling;
  TileExtent extent;  // Shuffles need it to be the tiling's own.
  const Sums& sums;
  double factor;  // The last pass also multiplies by this power of two.
};

class Passes {
 public:
  virtual ~Passes() = default;
  Passes(const Passes&) = delete;
  Passes& operator=(const Passes&) = delete;

  // Runs all but the last pass, and returns that, for the caller to fuse with its rounding. In
  // double-double arithmetic the last pass only copies.
  [[nodiscard]] virtual RowFilter run(const PassRun& run) const = 0;

  // In place of run(), where a method has one kernel for everything and the tile suits it: gives
  // the scanned samples for run_fused(), which makes all the passes and rounds.
  [[nodiscard]] virtual std::optional<SourceRows> start_fused(const PassRun& /*run*/) const {
    return std::nullopt;
  }
  virtual void run_fused(const PassRun& /*run*/, const SourceRows& /*source*/,
                         const Rounding& /*rounding*/, Rows /*target*/, Doubts& /*doubts*/) const {}

  // Before all that, where a method has a proof of its own: writes the tile's outputs, and lists
  // those that it does not cover. False if the tile does not suit it.
  [[nodiscard]] virtual bool run_proven(const PassRun& /*run*/, Rows /*target*/,
                                        Doubts& /*doubts*/) const {
    return false;
  }

  // As proposed, but with the error that the weights came out with.
  [[nodiscard]] const Sums& sums() const { return sums_; }
  [[nodiscard]] std::ptrdiff_t buffer_bytes() const { return plane() * planes(); }
  [[nodiscard]] virtual std::size_t table_bytes() const = 0;

 protected:
  // With `from_bytes`, the first pass is in integers, straight from 8-bit samples.
  Passes(const PassContext& context, bool from_bytes)
      : nest_(context.nest),
        kernels_(context.kernels),
        sums_(context.sums),
        slices_(nest_, kernels_, context.staging, sums_, from_bytes, context.extent, layout_) {}

  [[nodiscard]] std::ptrdiff_t plane() const { return layout_.size(); }
  [[nodiscard]] int planes() const { return sums_.precision == WeightType::wide ? 3 : 1; }

  [[nodiscard]] RowFilter down_columns(const PassWeights& y, const Tile& tile, Rows rows,
                                       int width) const {
    RowFilter filter = y.filter(tile.rows.begin, tile.rows.count).over(rows, width);
    if (nest_.y.taps != nullptr) {
      filter.first = nest_.first_rows() + tile.rows.begin;
      filter.origin = static_cast<std::int32_t>(tile.rows.source_begin);
    }
    filter.plane = plane();
    return filter;
  }

  // NOLINTBEGIN(*-non-private-member-variables-in-classes)
  const Nest& nest_;
  const ResizeKernels& kernels_;
  Sums sums_;
  WorkspaceLayout layout_;
  Slices slices_;
  // NOLINTEND(*-non-private-member-variables-in-classes)
};

}  // namespace halfpixel::cpu
