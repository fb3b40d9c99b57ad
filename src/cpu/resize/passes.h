// The passes that filter a tile: along its rows and down its columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "cpu/resize/pass_weights.h"
#include "cpu/resize/shuffle_table.h"
#include "cpu/resize/slices.h"
#include "cpu/resize/strategy.h"

namespace halfpixel::cpu {

class Passes {
 public:
  // The last pass also multiplies by `factor`, a power of two. Shuffles need `extent` to be the
  // tiling's own.
  Passes(const Nest& nest, const ResizeKernels& kernels, const Staging& staging, Strategy strategy,
         const Tiling& tiling, const TileExtent& extent, double factor);

  Passes(const Passes&) = delete;
  Passes& operator=(const Passes&) = delete;

  // Runs all but the last pass, and returns that, for the caller to fuse with its rounding. In
  // double-double arithmetic the last pass only copies.
  [[nodiscard]] RowFilter run(const PassRun& run) const;

  // In place of run(), where the tile suits it: gives the samples for slide(), which makes all the
  // passes and rounds.
  [[nodiscard]] std::optional<SourceRows> start_sliding(const PassRun& run) const;
  void slide(const PassRun& run, const SourceRows& source, const Rounding& rounding, Rows target,
             Doubts& doubts) const;

  [[nodiscard]] std::ptrdiff_t buffer_bytes() const { return plane() * planes_; }
  [[nodiscard]] std::size_t table_bytes() const;

 private:
  [[nodiscard]] std::ptrdiff_t plane() const { return layout_.size(); }
  void first_down_columns(const PassRun& run, Rows target) const;
  [[nodiscard]] Rows along_rows(const PassRun& run, Rows rows, int count) const;
  void transposed(const PassRun& run, RowFilter filter, Rows rows, int count, Rows target) const;
  [[nodiscard]] RowFilter down_columns(const Tile& tile, Rows rows, int width) const;

  const Nest& nest_;
  const ResizeKernels& kernels_;
  Strategy strategy_;
  PassWeights x_, y_, copy_;
  ShuffleTable shuffles_;
  StreamTable stream_;

  int planes_;
  WorkspaceLayout layout_;
  Slices slices_;
  RowBuffer columns_, rows_;
  std::ptrdiff_t vectors_in_ = 0, vectors_out_ = 0;
};

}  // namespace halfpixel::cpu
