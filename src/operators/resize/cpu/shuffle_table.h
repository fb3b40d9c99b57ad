// The tables of the kernels that work along a row by shuffles: one run of groups for each strip.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/resize_kernels.h"
#include "operators/resize/cpu/pass_weights.h"
#include "operators/resize/cpu/tiling.h"
#include "operators/resize/cpu/work.h"

namespace halfpixel::cpu {

// How a kernel reads a row. A copy treats each byte of a pixel as a channel.
struct ShuffleShape {
  int channels = 1;
  int sample_bytes = 1;
  int lane_bytes = 1;  // Of a result.
  int index_bytes = 1;
  int vector_bytes = 0;
  int taps_per_step = 1;  // 0 for a copy.
  int window_bytes = 0;   // Of a single window.
  bool splits = false;    // Whether a double window is one for each half of the vector.
  int least_steps = 1;
  bool sliding = false;  // As a SlidingKernel needs it: whole vectors, and a load for each step.

  // The choices.
  bool double_window = false;
  int steps_per_load = 1;
  // In order, a group ends where its samples are not consecutive. Where all pick the first, a group
  // takes a step for each sample that any lane reads, which suits one channel that is enlarged.
  Picks picks = Picks::any;
  int folds = 0;  // As in ShuffleRun. It suits many taps of few channels.

  // For one row, as estimated.
  Work work{};
  double cycles = 0;
};

// Makes the cheapest choices. Gives nothing if none works, or if the table would be too large.
std::optional<ShuffleShape> choose_shuffle(const Dimension& x, ShuffleShape shape);

class ShuffleTable {
 public:
  ShuffleTable() = default;
  // Without weights for a copy. If `scaled`, each result is multiplied by the weights' scale.
  ShuffleTable(const Nest& nest, const Tiling& tiling, const ShuffleShape& shape,
               const PassWeights* weights, bool scaled);
  ShuffleTable(ShuffleTable&&) = default;
  ShuffleTable& operator=(ShuffleTable&&) = default;

  [[nodiscard]] const ShuffleRun& run(std::int64_t strip) const {
    return runs_[static_cast<std::size_t>(strip)];
  }
  // Whether a SlidingKernel takes this strip.
  [[nodiscard]] bool slides(std::int64_t strip) const {
    return slides_[static_cast<std::size_t>(strip)];
  }
  [[nodiscard]] std::size_t bytes() const;

 private:
  std::vector<ShuffleRun> runs_;
  std::vector<bool> slides_;
  std::vector<ShuffleGroup> groups_;
  std::vector<std::byte> records_;
};

}  // namespace halfpixel::cpu
