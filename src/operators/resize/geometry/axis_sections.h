// Away from the edges, the taps of a rational scale repeat. So a long axis needs tables only for
// its two ends, and for one block of periods between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace halfpixel {

struct ResizeSpec;

// Outputs [begin, end), and the blocks that have the same weights further along the input.
struct AxisSection {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t blocks = 1;
  std::int64_t input_step = 0;   // From one block to the next; not negative.
  std::int64_t output_step = 0;  // Negative in a crop that runs backwards.
};

// They cover each output of a resized axis once, in rising order. There is just one where no block
// of at least `least_block` outputs repeats.
std::vector<AxisSection> axis_sections(const ResizeSpec& spec, std::size_t axis,
                                       std::int64_t least_block);

}  // namespace halfpixel
