// A Resize of any rank and strides, as the loops of the GPU's kernels.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cuda/axis_cache.h"
#include "operators/resize/cpu/nest.h"

namespace halfpixel::cuda {

// The roles follow the output's memory order. x and y always have taps, even if they are unchanged,
// and at most one outer dimension does, which is z. There may be any number of channels.
class Nest : public cpu::Nest {
 public:
  // `axes` has an entry for each axis, which is null if that is unchanged. Throws Error if there
  // are too many axes.
  Nest(const TensorLayout& input, const TensorLayout& output,
       std::vector<std::shared_ptr<const Axis>> axes, AxisCache& cache);

  // Leaves at most so many channels, and moves the rest into the batch if that has room.
  void limit_channels(std::int64_t most);

  // For x, y or z.
  static const Axis& axis_of(const cpu::Dimension& dimension) {
    return static_cast<const Axis&>(*dimension.taps);
  }

 private:
  void limit(cpu::Dimension& dimension, std::int64_t most);
  cpu::Dimension with_taps(cpu::Dimension unchanged, AxisCache& cache);

  std::vector<std::shared_ptr<const Axis>> axes_;
};

}  // namespace halfpixel::cuda
