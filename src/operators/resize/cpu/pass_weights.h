// The weights of one dimension, in the form that a pass multiplies by.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/resize_kernels.h"
#include "operators/resize/geometry/axis_taps.h"

namespace halfpixel::cpu {

enum class WeightType : std::uint8_t { int16, float32, float64, wide };

// A weight times a multiple of its denominator, below 2^40, is a whole number; this removes the
// rounding errors from an estimate of it.
inline double nearest_whole(double value) { return (value + 0x1.8p52) - 0x1.8p52; }

class PassWeights {
 public:
  // With a denominator, the weights are whole numbers that sum to it; with 0 they sum to 1. Float
  // weights are also multiplied by `factor`, a power of two. Null taps give each output one sample.
  // Approximate weights are chosen with more care if they will make more `outputs`.
  PassWeights(const AxisTaps* taps, WeightType type, std::int64_t denominator, double factor,
              std::int64_t outputs = 0);
  // In float64, with zeros up to a multiple of so many taps.
  static PassWeights padded(const AxisTaps& taps, int multiple);

  // The filter for some consecutive outputs, yet to be given its samples. With taps, `first` is
  // theirs and `origin` is 0.
  [[nodiscard]] RowFilter filter(std::int64_t begin, int count) const;

  [[nodiscard]] double error() const { return error_; }  // See Sums::weight_error.
  [[nodiscard]] std::size_t bytes() const;

 private:
  template <class Weight>
  void fill(std::vector<Weight>& weights, std::int64_t denominator, double factor);

  const AxisTaps* taps_;
  WeightType type_;
  int most_taps_;
  std::ptrdiff_t stride_ = 0;
  double error_ = 0;
  std::vector<std::int16_t> int16_;
  std::vector<float> float32_;
  std::vector<double> float64_;
  std::vector<float> scales_;
};

}  // namespace halfpixel::cpu
