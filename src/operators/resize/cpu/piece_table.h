// The pass down the columns as pieces, for a filter whose weights are straight lines: linear with
// antialias. Two moments of a piece's rows then serve both of the outputs that read it.
#pragma once

#include <cstddef>
#include <vector>

#include "operators/resize/cpu/pass_weights.h"
#include "operators/resize/cpu/tiling.h"

namespace halfpixel::cpu {

class PieceTable {
 public:
  PieceTable() = default;
  // The weights are of 16 bits and not negative, and a scattered stream has a depth of 2.
  PieceTable(const Nest& nest, const PassWeights& weights);

  [[nodiscard]] PieceRun run(const Tile& tile) const;
  [[nodiscard]] std::size_t bytes() const { return pieces_.size() * sizeof(Piece); }

 private:
  std::vector<Piece> pieces_;
};

}  // namespace halfpixel::cpu
