// When a tile's sums are exact, and how far off they can be otherwise. The proofs are in
// docs/proofs.md, under the same names.
#pragma once

#include <optional>

#include "operators/resize/cpu/sums.h"
#include "operators/resize/exact_element.h"

namespace halfpixel::cpu {

// For an integer type, all that it holds. For a float type, the empty range that a scan widens.
SampleRange range_before_scan(ElementType type);

// Whether weights and ratio keep every intermediate within the range of a double, as all the bounds
// assume. If not, each output has to be settled exactly.
bool can_be_estimated(const Nest& nest, const OutputMap& map);

// The power of two that the passes must multiply by.
double pass_factor(const Denominators& denominators, const OutputMap& map);

// For passes in float32 or float64.
class EstimateBounds {
 public:
  EstimateBounds(const Nest& nest, const Sums& sums, const OutputMap& map, bool fused);

  // Whether some samples give exact sums, so that a scan should find their quantum.
  [[nodiscard]] bool may_be_exact() const { return whole_; }

  // Gives nothing if the sums may be inexact, or if no proof covers their division.
  [[nodiscard]] std::optional<Rounding> exact(const SampleRange& range) const;
  // The least quantum that would make sums of such samples exact, if may_be_exact().
  [[nodiscard]] double least_exact_quantum(const SampleRange& range) const;
  [[nodiscard]] double denominator() const { return denominator_; }

  [[nodiscard]] Rounding bracket(const SampleRange& range) const;
  // Whether that has one error for the whole tile, and so doubts its small outputs.
  [[nodiscard]] bool may_cancel(const SampleRange& range) const;
  [[nodiscard]] Rounding per_element(const SampleRange& range, Rows magnitudes) const;

  // No result is larger than this, or further than this from its estimate.
  [[nodiscard]] double largest_result(const SampleRange& range) const;
  [[nodiscard]] double largest_error(const SampleRange& range) const;

 private:
  [[nodiscard]] Rounding common(Rounding::Method method, const SampleRange& range) const;
  [[nodiscard]] Rounding guarded(const SampleRange& range) const;
  [[nodiscard]] double largest_sum(const SampleRange& range) const;  // With whole weights.
  [[nodiscard]] std::optional<double> exact_centre(const SampleRange& range) const;

  TypeFacts output_;
  OutputMap map_;
  int precision_;
  bool whole_ = true;
  bool negative_weights_ = false;
  double gain_ = 1;
  double denominator_ = 1;
  double odd_denominator_ = 1;
  double factor_ = 1;
  double ratio_ = 1;
  double offset_ = 0;
  // The gain, times the denominator, of all but the last pass; 0 unless sums may be centred.
  double early_growth_ = 0;
  double relative_error_ = 0;
  double weight_error_ = 0;  // What approximate weights add to the error of a result.
  double divisor_ = 1, inverse_high_ = 1, inverse_low_ = 0;
};

// For passes in double-double.
class WideBounds {
 public:
  WideBounds(const Nest& nest, const OutputMap& map);

  // The range must have its quantum.
  [[nodiscard]] WideRounding rounding(const SampleRange& range) const;

 private:
  WideRounding rounding_;
  double least_safe_quantum_ = 0;
};

}  // namespace halfpixel::cpu
