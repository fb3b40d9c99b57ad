// The weights of a Resize in one working type, and how their sums round. The kernels make no more
// roundings than the CPU's do, so the CPU's bounds hold for them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/resize/error_bounds.h"
#include "cuda/kernels/resize_job.h"
#include "cuda/tables.h"

namespace halfpixel::cuda {

class Arithmetic {
 public:
  // The nest has at most one outer dimension, which is z, and must outlive this.
  Arithmetic(const cpu::Nest& nest, const OutputMap& map, cpu::WeightType precision);

  // In float32, from bytes into bytes. Nothing if it would overflow, or leave many in doubt.
  [[nodiscard]] std::optional<SingleRounding> single_rounding() const;
  [[nodiscard]] DoubleRounding double_rounding() const;

  // Fills that filter of each axis. A nonzero depth pads the windows of x and y to that many taps.
  void add_filters(ResizeJob& job, Filter ResizedAxis::* filter, int depth, Tables& tables) const;

 private:
  const cpu::Nest& nest_;
  OutputMap map_;
  cpu::Sums sums_;
  cpu::EstimateBounds bounds_;
};

// The dimension of an axis that the kernels call z.
cpu::Dimension z_of(const cpu::Nest& nest);

// Where a dimension is missing, one output that reads one sample with weight 1.
const AxisTaps& taps_of(const cpu::Dimension& dimension);

// The samples up to the last that an output reads.
std::int32_t samples_reached(const AxisTaps& taps);

std::vector<Window> windows_of(const AxisTaps& taps);

}  // namespace halfpixel::cuda
