// The passes that filter a tile: over the outer dimensions, along its rows and down its columns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/resize/pass_weights.h"
#include "cpu/resize/shuffle_table.h"
#include "cpu/resize/staging.h"
#include "cpu/resize/strategy.h"

namespace halfpixel::cpu {

// One use of the passes.
struct PassRun {
  const Worker& worker;
  const Tile& tile;
  const Arithmetic& arithmetic;
  std::byte* buffers;            // buffer_bytes() of them.
  SampleRange* range = nullptr;  // If given, it is widened to take in a float tile's samples.
  bool find_quantum = false;
};

class Passes {
 public:
  // The last pass also multiplies by `factor`, a power of two. Shuffles need `extent` to be the
  // tiling's own.
  Passes(const Nest& nest, const ResizeKernels& kernels, const Staging& staging, Strategy strategy,
         const Tiling& tiling, const TileExtent& extent, double factor);

  // Runs all but the last pass, and returns that, for the caller to fuse with its rounding. In
  // double-double arithmetic the last pass only copies.
  [[nodiscard]] RowFilter run(const PassRun& run) const;

  [[nodiscard]] std::ptrdiff_t buffer_bytes() const { return plane_ * planes_; }
  [[nodiscard]] std::size_t table_bytes() const;

 private:
  struct Slice;

  [[nodiscard]] SourceRows read(const PassRun& run, const std::byte* slice) const;
  void filter_source(const PassRun& run, const SourceRows& source, RowFilter filter,
                     Rows target) const;
  void add_slice(const PassRun& run, const Slice& slice, bool is_first) const;
  void add_slices(const PassRun& run, std::size_t axis, std::int64_t index, const Slice& slice,
                  bool& is_first) const;
  [[nodiscard]] Rows along_rows(const PassRun& run, Rows rows, int count) const;
  void transposed(const PassRun& run, RowFilter filter, Rows rows, int count, Rows target) const;
  [[nodiscard]] RowFilter down_columns(const Tile& tile, Rows rows, int width) const;

  const Nest& nest_;
  const ResizeKernels& kernels_;
  const Staging& staging_;
  Strategy strategy_;
  PassWeights x_, y_, copy_;
  ShuffleTable shuffles_;

  int planes_;
  std::ptrdiff_t plane_ = 0;
  RowBuffer loaded_, slices_, term_, columns_, rows_;
  std::ptrdiff_t vectors_in_ = 0, vectors_out_ = 0;
};

}  // namespace halfpixel::cpu
