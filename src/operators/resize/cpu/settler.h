// Computes single outputs of a tile in exact integers, straight from the input to the output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "operators/resize/cpu/staging.h"
#include "operators/resize/exact_element.h"

namespace halfpixel::cpu {

// For one output, as estimated.
double settling_cycles(const Nest& nest);

class Settler {
 public:
  Settler(const Nest& nest, const OutputMap& map, WorkspaceLayout& layout);

  void settle(const Worker& worker, const Tile& tile, int row, int column) const;
  void settle(const Worker& worker, const Tile& tile, const Doubts& doubts) const;

 private:
  const Nest& nest_;
  ExactElement element_;
  std::uint64_t (*evaluate_)(const ExactElement&) = nullptr;
  std::ptrdiff_t axes_ = 0, scratch_ = 0;
};

}  // namespace halfpixel::cpu
