#include "operators/resize/diagnosis/worked_element.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "arithmetic/rounding.h"
#include "core/layout.h"
#include "core/text.h"
#include "operators/resize/names.h"
#include "operators/resize/reference/weighted_sum.h"
#include "operators/resize/reference/weights.h"
#include "operators/resize/spec.h"
#include "operators/worked_numbers.h"

namespace halfpixel::diagnose {
namespace {

using conventions::ResizeEvaluator;
using std::to_string;

constexpr std::size_t kListedTaps = 6;

std::string operand(const Fraction& value) {
  return denominator(value) == 1 && value >= 0 ? to_text(value) : "(" + to_text(value) + ")";
}

// R3's formula, with the numbers put in.
std::string formula(const ResizeSpec& spec, const AxisSpec& axis, std::int64_t index) {
  const std::string j = to_string(index);
  const std::string s = operand(axis.scale);
  const std::string n = to_string(axis.input_length);
  const std::string last = to_string(axis.input_length - 1);
  const std::string steps = operand(axis.resized_length - 1);
  const bool single = axis.output_length == 1;
  std::string centre = "(" + j + " + 1/2)/" + s;
  using enum CoordinateTransformation;
  switch (spec.transformation) {
    case pytorch_half_pixel:
      if (single) return {};
      [[fallthrough]];
    case half_pixel: return centre + " - 1/2";
    case half_pixel_symmetric:
      return centre + " - 1/2 + (" + n + "/2)(1 - " + to_string(axis.output_length) + "/(" + n +
             "*" + s + "))";
    case asymmetric: return j + "/" + s;
    case tf_half_pixel_for_nn: return centre;
    case align_corners: return single ? "" : j + "*" + last + "/" + steps;
    case tf_crop_and_resize: break;
  }
  if (single) return operand(axis.roi_start + axis.roi_end) + "*" + last + "/2";
  return operand(axis.roi_start) + "*" + last + " + " + j + "*" +
         operand(axis.roi_end - axis.roi_start) + "*" + last + "/" + steps;
}

std::string axis_name(const ResizeSpec& spec, std::size_t axis) {
  const std::size_t rank = spec.axes.size();
  if (spec.axes.back().resized && axis + 1 == rank) return rank == 1 ? "sample " : "column ";
  if (spec.axes.back().resized && axis + 2 == rank) return "row ";
  return "axis " + to_string(axis) + " at ";
}

std::string weights_text(const OutputTaps& taps) {
  if (taps.samples.empty()) return "outside the crop";
  if (taps.samples.size() > kListedTaps) {
    const auto [low, high] = std::ranges::minmax(taps.samples);
    return to_string(taps.samples.size()) + " weights on samples " + to_string(low) + " to " +
           to_string(high);
  }
  std::string text;
  const BigInt sum(taps.denominator);
  for (std::size_t i = 0; i < taps.samples.size(); ++i) {
    const Fraction weight = Fraction(BigInt(taps.numerators[i])) / sum;
    const std::string exact = to_text(weight);
    text += i == 0 ? "" : ", ";
    text += exact.size() <= kShortFraction ? exact : decimal(weight);
    text += " of [" + to_string(taps.samples[i]) + "]";
  }
  return text;
}

std::string picked_text(const OutputTaps& taps) {
  return taps.samples.empty() ? "outside the crop" : to_string(taps.samples.front());
}

std::string axis_line(const ResizeEvaluator& exact, const ResizeEvaluator& fit, std::size_t axis,
                      std::int64_t j, bool& changed) {
  const ResizeSpec& spec = exact.spec();
  const auto describe = [](const ResizeEvaluator& evaluator, const OutputTaps& taps) {
    return evaluator.spec().mode == ResizeMode::nearest ? picked_text(taps) : weights_text(taps);
  };
  const OutputTaps right = exact.taps(axis, j);
  const Fraction c = reference::coordinate(spec, axis, j);
  const std::string worked = formula(spec, spec.axes[axis], j);
  std::string line = axis_name(spec, axis) + (worked.empty() ? "" : worked + " = ") + readable(c);
  const bool picks = spec.mode == ResizeMode::nearest && !right.samples.empty();
  line += picks ? ", " + std::string(name_of(spec.nearest_mode)) + " " : ": ";
  line += describe(exact, right);

  const AxisSpec& other = fit.spec().axes[axis];
  const OutputTaps used =
      other.resized ? fit.taps(axis, j) : OutputTaps{to_string(j), {j}, {"1"}, "1"};
  changed = describe(fit, used) != describe(exact, right);
  if (!changed) return line;
  if (other.scale != spec.axes[axis].scale && to_text(other.scale).size() <= kShortFraction) {
    return line + "; with " + to_text(other.scale) + " that is " + describe(fit, used);
  }
  const Fraction moved(used.coordinate);
  return line + "; it " + (moved == c ? "" : "had " + readable(moved) + " and ") + "took " +
         describe(fit, used);
}

std::string sum_line(const ResizeSpec& spec, const Tensor& input, const Shape& index,
                     std::int64_t part) {
  std::vector<reference::Weights> weights;
  std::vector<const reference::Weights*> pointers;
  weights.reserve(index.size());
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    pointers.push_back(&weights.emplace_back(reference::weights(spec, axis, index[axis])));
    if (weights.back().outside()) return "That gives extrapolation_value (R3). ";
  }
  if (spec.mode == ResizeMode::nearest && spec.keeps_encoding()) return {};
  const reference::Value sum =
      reference::weighted_sum(input.data() + part * input.scalar().bytes(),
                              with_strides(input.layout(), "explain"), pointers);
  if (sum.category != reference::Category::finite) return "A sample is not finite (R7). ";
  std::string line = "The exact sum is " + readable(sum.fraction());
  const QuantizationSpec& from = spec.input_quantization;
  const QuantizationSpec& to = spec.output_quantization;
  if (from != QuantizationSpec{} || to != QuantizationSpec{}) {
    line += "; less " + to_string(from.zero_point) + " and in the output's steps, " +
            readable((sum.fraction() - from.zero_point) * from.scale / to.scale) +
            ", which is rounded before " + to_string(to.zero_point) + " is added (R8)";
  }
  return line + ". ";
}

}  // namespace

std::string work_out_resize(const ResizeEvaluator& exact, const ResizeEvaluator& fit,
                            const Tensor& input, const Tensor& answer, std::int64_t position) {
  const ResizeSpec& spec = exact.spec();
  const Shape index = answer.index_of(position);
  std::string all;
  std::string at_fault;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    if (!spec.axes[axis].resized) continue;
    bool changed = false;
    const std::string line = axis_line(exact, fit, axis, index[axis], changed);
    all += (all.empty() ? " reads " : ",\nand ") + line;
    if (changed) at_fault += (at_fault.empty() ? " reads " : ",\nand ") + line;
  }
  if (spec.mode == ResizeMode::nearest && !at_fault.empty()) all = at_fault;
  if (all.empty()) all = " reads the input at the same index";
  const std::int64_t part = position % answer.parts();
  const char* const which = part == 0 ? " (real part)" : " (imaginary part)";
  return index_text(index) + (answer.parts() == 2 ? which : "") + all + ".\n" +
         sum_line(spec, input, index, part);
}

std::string work_out_length(const ResizeSpec& spec, const Shape& observed) {
  const Shape right = spec.output_shape();
  if (observed.size() != right.size()) return {};
  const auto index = std::ranges::mismatch(right, observed).in1 - right.begin();
  const AxisSpec& axis = spec.axes[index];
  return "axis " + to_string(index) + " is " + to_string(axis.input_length) + "*" +
         operand(axis.scale) + " = " + readable(axis.scale * axis.input_length) + ", so " +
         to_string(right[index]) + " long (R2); the output has " + to_string(observed[index]) + ".";
}

}  // namespace halfpixel::diagnose
