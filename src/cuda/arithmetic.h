// How the sums of a Resize round, in one working type. The kernels make no more roundings than the
// CPU's do, so the CPU's bounds hold for them.
#pragma once

#include <optional>

#include "cuda/kernels/resize_job.h"
#include "operators/resize/cpu/error_bounds.h"

namespace halfpixel::cuda {

class Arithmetic {
 public:
  // `ends_down_columns` is as in cpu::Sums.
  Arithmetic(const cpu::Nest& nest, const OutputMap& map, cpu::WeightType precision,
             bool ends_down_columns = false);

  [[nodiscard]] const cpu::Denominators& denominators() const { return sums_.denominators; }

  // In float32, from bytes into bytes. Nothing if it would overflow, or leave many in doubt.
  [[nodiscard]] std::optional<SingleRounding> single_rounding() const;
  [[nodiscard]] DoubleRounding double_rounding() const;

 private:
  ElementType input_type_, output_type_;
  OutputMap map_;
  cpu::Sums sums_;
  cpu::EstimateBounds bounds_;
  // The bounds take the passes to multiply by this power of two. Here the rounding does, which is
  // as exact, and leaves an axis's weights the same in any plan.
  double factor_;
};

}  // namespace halfpixel::cuda
