// Takes a tile's samples from the input, and sums them over the outer dimensions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "operators/resize/cpu/staging.h"
#include "operators/resize/cpu/sums.h"

namespace halfpixel::cpu {

// One use of the passes.
struct PassRun {
  const Worker& worker;
  const Tile& tile;
  const Arithmetic& arithmetic;
  std::byte* buffers;
  SampleRange* range = nullptr;  // If given, it is widened to take in a float tile's samples.
  bool find_quantum = false;

  // Once the samples are scanned. Without a range, they may not be.
  [[nodiscard]] bool is_finite() const { return range != nullptr && !range->non_finite; }
};

class Slices {
 public:
  // The arguments must outlive it. One plane of the buffers is as large as `layout` ends up.
  Slices(const Nest& nest, const ResizeKernels& kernels, const Staging& staging, const Sums& sums,
         bool from_bytes, const TileExtent& extent, WorkspaceLayout& layout);

  // The tile's samples as working values, scanned, and summed over any outer dimensions.
  [[nodiscard]] Rows load(const PassRun& run) const;

  // For a nest with no outer dimensions. The filter counts the rows as the source lists them.
  [[nodiscard]] SourceRows read(const PassRun& run) const;
  void scan(const PassRun& run, const SourceRows& source) const;
  void filter(const PassRun& run, const SourceRows& source, RowFilter filter, Rows target) const;

 private:
  struct Slice;
  class Terms;

  void add_slices(const PassRun& run, std::size_t axis, std::int64_t index, const Slice& slice,
                  bool& is_first) const;
  void add_terms(const PassRun& run, Terms& terms, bool& is_first) const;

  const Nest& nest_;
  const ResizeKernels& kernels_;
  const Staging& staging_;
  const Sums& sums_;
  bool from_bytes_;
  const WorkspaceLayout& layout_;
  RowBuffer loaded_, sum_, term_;
};

}  // namespace halfpixel::cpu
