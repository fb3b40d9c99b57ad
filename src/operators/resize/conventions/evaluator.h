// A Resize under any choices.
//
// A position counts output scalars in row-major order; a complex number is two. Make and call an
// evaluator in the default floating-point environment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "arithmetic/choices.h"
#include "halfpixel/convention.h"
#include "halfpixel/execution.h"

namespace halfpixel {
struct ResizeSpec;
}

namespace halfpixel::conventions {

class AxisTable;

// Lets evaluators share the specs and tables that they have in common, whatever their options.
class TableCache {
 public:
  TableCache();
  ~TableCache();
  TableCache(const TableCache&) = delete;
  TableCache& operator=(const TableCache&) = delete;

  std::shared_ptr<const AxisTable> table(const ResizeSpec& spec, std::size_t axis,
                                         const Choices& choices);
  // As read_resize_like().
  std::shared_ptr<const ResizeSpec> spec(const TensorLayout& input, const ResizeOptions& options,
                                         const Choices& choices);

 private:
  struct Entries;
  std::unique_ptr<Entries> entries_;
};

ResizeOptions with_attributes(ResizeOptions options, const AttributeChoices& chosen);

// The options read as the attribute and geometry choices say, which fixes the output's shape.
// `options.like` is not read. Throws Error on bad options.
ResizeSpec read_resize_like(const TensorLayout& input, const ResizeOptions& options,
                            const Choices& choices);

// An output just before its last rounding. In R8 both are in the output's steps, and the value
// lacks the output's zero point. An exact sum is good to (taps + 8)·2^-53 of the magnitude.
struct Sum {
  double value = 0;
  double magnitude = 0;  // Σ|weight·sample|, with the input's zero point taken from each sample.
};

// Consecutive outputs.
struct SumRun {
  std::int64_t position = 0;
  std::span<const double> values;
  std::span<const double> magnitudes;
};

// Making one is cheap: a table's entries are worked out when they are first read. So any call may
// throw Error (weights that sum to zero), and only one thread may use an evaluator, or those that
// share a cache, until prepare() has returned.
class ResizeEvaluator {
 public:
  // The input may have any strides. Throws Error on bad options, or choices that do not suit them.
  ResizeEvaluator(const TensorLayout& input, const ResizeOptions& options, const Choices& choices,
                  TableCache* cache = nullptr);
  ~ResizeEvaluator();
  ResizeEvaluator(ResizeEvaluator&&) noexcept;
  ResizeEvaluator& operator=(ResizeEvaluator&&) noexcept;

  [[nodiscard]] const ResizeSpec& spec() const;
  [[nodiscard]] const TensorLayout& output() const;  // With no strides.

  // One output: its encoding in the low bits, or its sum.
  [[nodiscard]] std::uint64_t bits_at(const void* input, std::int64_t position) const;
  [[nodiscard]] Sum sum_at(const void* input, std::int64_t position) const;

  // The output that a sum of this value becomes: the last rounding, zero point and saturation.
  [[nodiscard]] std::uint64_t encode(double value) const;

  // What output j of an axis reads, exactly.
  [[nodiscard]] OutputTaps taps(std::size_t axis, std::int64_t j) const;
  // The resized axes, in the order of the passes.
  [[nodiscard]] const std::vector<std::size_t>& passes() const;

  // Completes the tables. The two calls below do so themselves if need be.
  void prepare() const;
  [[nodiscard]] std::size_t table_bytes() const;

  // All the outputs. Empty strides mean dense and row-major.
  void run(const void* input, void* output, const Execution& execution = {},
           const std::vector<std::int64_t>& output_strides = {}) const;

  // All the sums, in order, for as long as `visit` returns true. Returns whether it always did.
  bool scan(const void* input, const std::function<bool(const SumRun&)>& visit) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace halfpixel::conventions
