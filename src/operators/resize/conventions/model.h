// A Resize with its choices resolved: what every way of evaluating it starts from. It holds no big
// number by value, so that the loops compile without them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "arithmetic/requantize.h"
#include "operators/resize/conventions/axis_table.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/conventions/stages.h"

namespace halfpixel::conventions {

constexpr bool is_fused(SumForm form) {
  return form >= SumForm::fused && form <= SumForm::fused_tail;
}

constexpr bool rounds_second_product(SumForm form, std::size_t pass) {
  return form == SumForm::fused_first || (form == SumForm::fused_mixed && pass % 2 == 0);
}

struct Pass {
  std::size_t axis = 0;
  std::shared_ptr<const AxisTable> table;
};

// Complex numbers are real ones here, with one more axis of length 2.
struct ResizeModel {
  ResizeModel(const ResizeSpec& spec, const TensorLayout& input, const ResizeOptions& options,
              const Choices& chosen, TableCache* cache);

  // An element as the first pass takes it.
  [[nodiscard]] double sample(const std::byte* element) const;
  [[nodiscard]] std::uint64_t input_bits(const std::byte* element) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, element, static_cast<std::size_t>(from.bytes()));
    return bits;
  }

  // What the output stage takes, for a sum in floating point.
  [[nodiscard]] double finish(double sum) const;

  // The same in the output's steps, as a Sum has it.
  [[nodiscard]] double in_steps(double value) const;

  // Of an extrapolated output.
  [[nodiscard]] std::uint64_t fill_bits(std::int64_t position) const;
  [[nodiscard]] double fill_value(std::int64_t position) const;

  // Of an exact sum that was estimated in doubles, in the passes before `end`: its error is at most
  // error_factor() times its magnitude, and its denominator at most denominator().
  [[nodiscard]] double error_factor(std::size_t end) const;
  [[nodiscard]] double denominator(std::size_t end) const;

  [[nodiscard]] bool is_floating() const { return choices.sums.precision != Precision::exact; }
  [[nodiscard]] bool is_joint() const {
    return is_floating() && choices.sums.form >= SumForm::joint;
  }

  // The form of an output's sum, which is never fused_tail.
  [[nodiscard]] SumForm form_at(std::int64_t position) const;

  // Byte strides of an output, from those in elements; empty means dense.
  [[nodiscard]] Shape output_strides(const Shape& given) const;

  Choices choices;
  TypeFacts from;
  TypeFacts to;
  ElementType output_type;  // As the caller knows it.
  bool complex = false;
  Shape input_shape;
  Shape input_strides;  // In bytes.
  Shape output_shape;
  std::int64_t outputs = 0;
  std::vector<Pass> passes;  // In their order; none if there are no outputs.

  bool copies = false;                // Outputs are the bits of inputs.
  bool whole_samples = false;         // The input is of integers, and is not dequantized first.
  std::optional<double> input_scale;  // If it is dequantized first.
  // The input's zero point is in one of these: exact sums take it from each sample, and floating
  // ones from the sum.
  std::int64_t sample_zero = 0;
  std::int64_t sum_zero = 0;
  // What takes a sum to the units of the output stage.
  std::shared_ptr<const Ratio> ratio;
  double rounded_ratio = 1;  // In the precision of the sums.
  double ratio_denominator = 1;
  bool unit_ratio = true;

  // Set if the exact sum, as a whole number over its weights' denominators, takes a chosen scaling.
  std::optional<Scales> scales;

  BetweenPasses between;
  std::optional<int> product_bits;
  OutputStage output;

 private:
  void resolve_quantization(const ResizeSpec& spec, const ResizeOptions& options);
  void resolve_between();

  std::uint64_t fill_bits_ = 0;
  double fill_value_ = 0;
};

}  // namespace halfpixel::conventions
