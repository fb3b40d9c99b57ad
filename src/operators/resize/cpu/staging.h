// Gives kernels the contiguous rows that they need. A tile goes through a buffer if the tensor's
// own rows are strided, or if reading whole vectors would pass the end of its memory.
#pragma once

#include <cstddef>
#include <limits>

#include "cpu/workspace.h"
#include "operators/resize/cpu/tiling.h"

namespace halfpixel::cpu {

// What one thread works with.
struct Worker {
  std::byte* workspace = nullptr;
  const std::byte* input_end = nullptr;
  // Once hard data has added more cycles than this, tiles are left unfinished.
  double patience = std::numeric_limits<double>::infinity();
};

class Staging {
 public:
  Staging(const Nest& nest, const TileExtent& extent, WorkspaceLayout& layout);

  // The samples that a tile reads in one slice of the input: its needed rows, in order.
  [[nodiscard]] SourceRows read(const Worker& worker, const Tile& tile,
                                const std::byte* slice) const;

  // What read() last gave for this tile, in a nest with no outer dimensions.
  [[nodiscard]] SourceRows read_again(const Worker& worker, const Tile& tile) const;

  // Whether read() gives the rows where they lie.
  [[nodiscard]] bool reads_in_place(const Worker& worker, const Tile& tile,
                                    const std::byte* slice) const;

  // Where to put a tile's outputs; then call write().
  [[nodiscard]] Rows target(const Worker& worker, const Tile& tile) const;
  void write(const Worker& worker, const Tile& tile) const;

 private:
  [[nodiscard]] SourceRows rows_of(const Tile& tile, const std::byte* slice) const;
  [[nodiscard]] SourceRows staged_rows(const Worker& worker, const SourceRows& rows) const;

  const Nest& nest_;
  RowBuffer input_, output_;
};

}  // namespace halfpixel::cpu
