// What the error bounds need to know of a method's arithmetic.
#pragma once

#include <cstdint>
#include <vector>

#include "operators/resize/cpu/nest.h"
#include "operators/resize/cpu/pass_weights.h"

namespace halfpixel::cpu {

// Where a dimension has one of these, its weights are whole numbers that sum to it, so that sums
// can be exact. Where it has 0, they sum to 1.
struct Denominators {
  std::int64_t x = 1, y = 1;
  std::vector<std::int64_t> outer;

  template <class Visit>
  void for_each(const Visit& visit) const {
    visit(x);
    visit(y);
    for (const std::int64_t each : outer) visit(each);
  }

  [[nodiscard]] bool are_whole() const {
    bool whole = true;
    for_each([&](std::int64_t each) { whole = whole && each != 0; });
    return whole;
  }
};

Denominators choose_denominators(const Nest& nest, WeightType precision);

struct Sums {
  WeightType precision = WeightType::float64;
  Denominators denominators;
  double roundings = 0;  // The most that a term meets in all the passes.
  // Bounds Σ|δ|, where the first pass has weights that are off by δ, and whose sum is not.
  double weight_error = 0;
  bool ends_down_columns = false;  // The last pass is y's, so it can start from any number.
};

// The roundings that a term meets in a pass of multiply-adds, with weights from PassWeights.
double float_pass_roundings(const Dimension& dimension, std::int64_t denominator,
                            WeightType precision, bool fused);

// Makes `sums` those of a first pass in integers, from 8-bit samples, with weights from
// PassWeights. `denominator` is the dimension's own, in `sums`.
void add_integer_pass(const AxisTaps& taps, std::int64_t& denominator, Sums& sums);

// The roundings in the sum over the outer dimensions, which Slices makes.
double slice_roundings(const Nest& nest);

const Arithmetic& arithmetic_of(const ResizeKernels& kernels, WeightType precision);

}  // namespace halfpixel::cpu
