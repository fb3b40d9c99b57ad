#include "halfpixel/explain.h"

#include <cmath>
#include <string>
#include <utility>

#include "core/float_environment.h"
#include "core/text.h"
#include "diagnose/diagnose.h"
#include "diagnose/quantize_problem.h"
#include "diagnose/resize_problem.h"
#include "halfpixel/quantize.h"
#include "halfpixel/resize.h"

namespace halfpixel {
namespace {

using diagnose::Elements;
using diagnose::QuantizeCall;

void refuse_like(const std::optional<Convention>& like) {
  if (like) {
    throw Error("explain: like is " + like->name() +
                ", but outputs are judged against the answer; leave it out");
  }
}

void check(const Uncertainty& uncertainty) {
  for (const double each : {uncertainty.absolute, uncertainty.relative}) {
    if (!std::isfinite(each) || each < 0) {
      throw Error("explain: an uncertainty is " + number_text(each) +
                  "; it must be finite, and 0 or more");
    }
  }
}

Elements read_observed(const TensorView& observed, ElementType type,
                       Packing packing = Packing::byte_each) {
  if (observed.layout.type != type) {
    throw TypeError("explain: the observed output is " +
                    std::string(facts_of(observed.layout.type).name) + " but the operator gives " +
                    std::string(facts_of(type).name));
  }
  return Elements::copy_of(observed, "explain: the observed output", packing);
}

// Runs the operator as the caller gave it, so that bad arguments get the operator's own errors.
template <class Plan, class Run>
Elements answer_of(const Plan& plan, Packing packing, const Run& run) {
  Elements written(plan.output().type, plan.output().shape);
  run(written.data());
  if (written.scalar().bits >= 8) return written;
  return Elements::copy_of(written.view(), "explain: the answer", packing);
}

Explanation explain(QuantizeCall call, Elements answer, const TensorView& observed) {
  check(call.uncertainty);
  const Elements seen = read_observed(observed, answer.layout().type, call.options.packing);
  return diagnose::diagnose(*diagnose::quantize_problem(std::move(call), std::move(answer)), seen);
}

Elements read_operand(const TensorView& view, Packing packing = Packing::byte_each) {
  return Elements::copy_of(view, "explain: an input", packing);
}

template <class Plan, class Options>
Explanation explain_linear(Operator kind, const TensorView& input, const TensorView& scale,
                           const std::optional<TensorView>& zero_point, const Options& options,
                           const QuantizeOptions& common, const TensorView& observed,
                           const Execution& execution, const Uncertainty& uncertainty) {
  const DefaultFloatEnvironment environment;
  refuse_like(options.like);
  const Plan plan(input.layout, scale.layout,
                  zero_point ? std::optional(zero_point->layout) : std::nullopt, options);
  Elements answer = answer_of(plan, options.packing, [&](void* output) {
    plan.run(input.data, scale.data, zero_point ? zero_point->data : nullptr, output, execution);
  });
  QuantizeCall call{.kind = kind,
                    .input = read_operand(input, options.packing),
                    .options = common,
                    .execution = execution,
                    .uncertainty = uncertainty};
  call.parameters.push_back(read_operand(scale));
  if (zero_point) call.parameters.push_back(read_operand(*zero_point, options.packing));
  return explain(std::move(call), std::move(answer), observed);
}

}  // namespace

Explanation explain_resize(const TensorView& input, const ResizeOptions& options,
                           const TensorView& observed, const Execution& execution,
                           const Uncertainty& uncertainty) {
  const DefaultFloatEnvironment environment;
  refuse_like(options.like);
  check(uncertainty);
  const ResizePlan plan(input.layout, options);
  const Elements seen = read_observed(observed, plan.output().type);
  Elements answer = answer_of(plan, Packing::byte_each,
                              [&](void* output) { plan.run(input.data, output, execution); });
  const auto problem = diagnose::resize_problem(read_operand(input), input.layout, options,
                                                std::move(answer), execution, uncertainty);
  return diagnose::diagnose(*problem, seen);
}

Explanation explain_quantize(const TensorView& input, const TensorView& scale,
                             const std::optional<TensorView>& zero_point,
                             const QuantizeOptions& options, const TensorView& observed,
                             const Execution& execution) {
  return explain_linear<QuantizePlan>(Operator::quantize, input, scale, zero_point, options,
                                      options, observed, execution, {});
}

Explanation explain_dequantize(const TensorView& input, const TensorView& scale,
                               const std::optional<TensorView>& zero_point,
                               const DequantizeOptions& options, const TensorView& observed,
                               const Execution& execution, const Uncertainty& uncertainty) {
  return explain_linear<DequantizePlan>(Operator::dequantize, input, scale, zero_point, options,
                                        {.axis = options.axis,
                                         .block_size = options.block_size,
                                         .output_type = options.output_type,
                                         .packing = options.packing},
                                        observed, execution, uncertainty);
}

Explanation explain_dynamic_quantize(const TensorView& input, const TensorView& observed,
                                     std::optional<float> observed_scale,
                                     std::optional<std::uint8_t> observed_zero_point,
                                     const Execution& execution) {
  const DefaultFloatEnvironment environment;
  const DynamicQuantizePlan plan(input.layout);
  Elements answer = answer_of(plan, Packing::byte_each,
                              [&](void* output) { plan.run(input.data, output, execution); });
  return explain({.kind = Operator::dynamic_quantize,
                  .input = read_operand(input),
                  .observed_scale = observed_scale,
                  .observed_zero_point = observed_zero_point,
                  .execution = execution},
                 std::move(answer), observed);
}

Explanation explain_fake_quantize(const TensorView& input,
                                  const FakeQuantizeBounds<TensorView>& bounds, std::int64_t levels,
                                  const TensorView& observed, const Execution& execution,
                                  const Uncertainty& uncertainty) {
  const DefaultFloatEnvironment environment;
  const auto& [input_low, input_high, output_low, output_high] = bounds;
  const FakeQuantizePlan plan(
      input.layout, {input_low.layout, input_high.layout, output_low.layout, output_high.layout},
      levels);
  const FakeQuantizeBounds<const void*> values{input_low.data, input_high.data, output_low.data,
                                               output_high.data};
  Elements answer = answer_of(plan, Packing::byte_each, [&](void* output) {
    plan.run(input.data, values, output, execution);
  });
  return explain({.kind = Operator::fake_quantize,
                  .input = read_operand(input),
                  .parameters = {read_operand(input_low), read_operand(input_high),
                                 read_operand(output_low), read_operand(output_high)},
                  .levels = levels,
                  .execution = execution,
                  .uncertainty = uncertainty},
                 std::move(answer), observed);
}

}  // namespace halfpixel
