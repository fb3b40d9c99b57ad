// Chooses how to filter a tile. Rounding happens once, so no choice here changes a result.
#pragma once

#include <cstdint>
#include <vector>

#include "cpu/planning.h"
#include "cpu/resize/shuffle_table.h"
#include "cpu/resize/stream_table.h"

namespace halfpixel::cpu {

// How the pass along a row is made.
enum class Horizontal : std::uint8_t {
  none,
  shuffled,    // Each lane picks its samples from a window.
  broadcast,   // A pixel's channels fill whole vectors.
  transposed,  // A column of several rows fills a vector.
};

// Where a dimension has one of these, its weights are whole numbers that sum to it, so that sums
// can be exact. Where it has 0, they sum to 1.
struct Denominators {
  std::int64_t x = 1, y = 1;
  std::vector<std::int64_t> outer;
};

struct Strategy {
  WeightType precision = WeightType::float64;
  Denominators denominators;
  bool vertical_first = false;
  bool from_bytes = false;  // Whether the first pass is in integers, straight from 8-bit samples.
  Horizontal horizontal = Horizontal::none;
  ShuffleShape shuffle;
  Vertical vertical = Vertical::gathered;
  int depth = 0;      // Of a sliding or scattered pass.
  double cycles = 0;  // For each output, as estimated.
};

const Arithmetic& arithmetic_of(const ResizeKernels& kernels, WeightType precision);

Denominators choose_denominators(const Nest& nest, WeightType precision);

Strategy choose_strategy(const Nest& nest, WeightType precision, Planning& planning);

TileWishes tile_wishes(const Nest& nest, const Strategy& strategy, Planning& planning);

}  // namespace halfpixel::cpu
