// The layers of one code: each input goes through a table, and is then moved.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "operators/layers/layer.h"

namespace halfpixel::layers {

// For each code of each input, by its bits, an element of `bytes` bytes. An empty one keeps codes
// as they are.
struct Tables {
  int bytes = 1;
  std::vector<std::vector<std::byte>> of_inputs{};
  std::uint64_t constant = 0;  // A Pad's element.
};

// The output has the layer's order in memory.
void move_codes(const Layer& layer, std::span<const void* const> data, const Tables& tables,
                std::byte* output);

}  // namespace halfpixel::layers
