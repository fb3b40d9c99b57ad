#include "operators/resize/audit/hazards.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/float_environment.h"
#include "core/random.h"
#include "core/text.h"
#include "halfpixel/resize.h"
#include "operation/tensor_values.h"
#include "operators/resize/audit/node_choices.h"
#include "operators/resize/conventions/evaluator.h"

namespace halfpixel::audit {
namespace {

using conventions::Choices;

constexpr std::int64_t kProbes = 400;

// Noise of the input's shape, in memory that grows with the sum of the lengths, not their product.
class Noise {
 public:
  explicit Noise(const TensorLayout& input)
      : layout_(input), values_(input.type, {span_of(input)}) {
    layout_.strides.clear();
    for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
      layout_.strides.push_back(stride_of(axis));
    }
    const TypeFacts& type = values_.scalar();
    // Wider data would only show float32's last bits.
    const double low = std::max(lowest_of(type), -128.0);
    for (std::int64_t i = 0; i < std::min(values_.size(), kPeriod); ++i) {
      set_value(values_, i, low + static_cast<double>(scatter(i) % 256));
    }
    for (std::int64_t i = kPeriod; i < values_.size(); i += kPeriod) {
      std::copy_n(values_.data(), std::min(kPeriod, values_.size() - i) * type.bytes(),
                  values_.data() + i * type.bytes());
    }
  }

  [[nodiscard]] const TensorLayout& layout() const { return layout_; }
  [[nodiscard]] const void* data() const { return values_.data(); }

 private:
  static constexpr std::int64_t kPeriod = 1021;  // A prime, and well above the number of probes.

  // They differ, so that neighbours along two axes are not one element.
  static std::int64_t stride_of(std::size_t axis) {
    return 3 + 4 * static_cast<std::int64_t>(axis);
  }

  static std::int64_t span_of(const TensorLayout& input) {
    std::int64_t span = 1;
    for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
      span += input.shape[axis] * stride_of(axis);
    }
    return span;
  }

  TensorLayout layout_;
  Tensor values_;
};

// What is left of the difference between two rows once both read the same samples.
std::optional<Hazard> rounding_hazard(const Noise& noise, const ResizeOptions& options,
                                      Choices expected, const Choices& found, Detail detail) {
  expected.attributes = found.attributes;
  expected.geometry = found.geometry;
  if (expected == found) return std::nullopt;
  const conventions::ResizeEvaluator first(noise.layout(), options, expected);
  const conventions::ResizeEvaluator second(noise.layout(), options, found);
  const std::int64_t outputs = element_count(first.output().shape);
  const Tensor codes(first.output().type, {});
  std::int64_t differing = 0;
  double largest = 0;
  for (std::int64_t i = 0; outputs > 0 && i < kProbes; ++i) {
    const auto position = static_cast<std::int64_t>(scatter(i) % outputs);
    const double apart = std::abs(codes.difference(first.bits_at(noise.data(), position),
                                                   second.bits_at(noise.data(), position)));
    differing += apart != 0 ? 1 : 0;
    largest = std::max(largest, apart);
    if (differing != 0 && detail == Detail::reason) break;
  }
  if (differing == 0) return std::nullopt;
  Hazard hazard{
      .name = "integer-interpolation",
      .sentence = "ONNX does not say how it rounds to " + std::string(codes.scalar().name)};
  if (detail == Detail::figures) {
    hazard.sentence += ": on noise, about " +
                       std::to_string((100 * differing + kProbes - 1) / kProbes) +
                       "% of outputs differ, by up to " + number_text(largest);
  }
  return hazard;
}

void add_rounding_hazards(const TensorLayout& input, const ResizeOptions& options,
                          const Question& question, Findings& findings) {
  NodeChoices choices(input, options, question, findings);
  const Choices expected = choices.of_source().value_or(Choices{});
  const Noise noise(input);
  const auto compare = [&](const Choices& found, const std::string& name) {
    if (auto hazard = rounding_hazard(noise, options, expected, found, question.detail)) {
      findings.add(*hazard, name);
    }
  };
  for (const Runtime& runtime : question.runtimes) {
    if (const auto found = choices.of(runtime)) compare(*found, runtime.name);
  }
  if (findings.need_others(question)) {
    compare({.output = {.rounding = conventions::Rounding::floor}}, "");
  }
}

void add_rewrite_hazard(const TensorLayout& input, const ResizeOptions& options,
                        const Question& question, Findings& findings) {
  const auto& from = options.input_quantization;
  const auto& to = options.output_quantization;
  if (!from || !to || from->scale != to->scale || from->zero_point != to->zero_point ||
      facts_of(input.type).bits != 8 || options.output_type.value_or(input.type) != input.type) {
    return;
  }
  for (const Runtime& runtime : question.runtimes) {
    if (!runtime.rewrites_chains) continue;
    findings.add(
        {.name = "optimiser-rewrite",
         .sentence = "its two quantizers are alike, so an optimiser may drop them and "
                     "resize the integers, which truncates; ONNX Runtime does before 1.27"},
        runtime.name);
  }
}

}  // namespace

Findings resize_hazards(const TensorLayout& input, const ResizeOptions& options,
                        const Question& question) {
  const DefaultFloatEnvironment environment;
  const TensorLayout output = resize_output(input, options);
  // Between quantizers, the node itself resizes floats.
  ResizeOptions own = options;
  own.input_quantization = own.output_quantization = std::nullopt;
  own.output_type.reset();
  const ElementType type = options.input_quantization ? ElementType::float32 : input.type;
  Findings findings = geometry_hazards({type, input.shape}, own, question);
  if (options.mode != ResizeMode::nearest && facts_of(output.type).is_int()) {
    add_rounding_hazards(input, options, question, findings);
    if (output.shape != input.shape) add_rewrite_hazard(input, options, question, findings);
  } else if (options.input_quantization) {
    // Nearest rounds nothing itself, but a profile may refuse it between these quantizers.
    NodeChoices choices(input, options, question, findings);
    for (const Runtime& runtime : question.runtimes) choices.of(runtime);
  }
  return findings;
}

}  // namespace halfpixel::audit
