// What convention.h offers for Resize, besides its values.
#include <vector>

#include "arithmetic/deviation.h"
#include "core/float_environment.h"
#include "core/layout.h"
#include "halfpixel/convention.h"
#include "halfpixel/resize.h"
#include "operators/keys.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/profiles/profiles.h"

namespace halfpixel {
namespace {

std::vector<std::byte> output_of(const ResizePlan& plan, const void* input,
                                 const Execution& execution) {
  std::vector<std::byte> output(static_cast<std::size_t>(byte_range(plan.output()).end));
  plan.run(input, output.data(), execution);
  return output;
}

}  // namespace

std::vector<Choice> resize_choices(const TensorLayout& input, const ResizeOptions& options) {
  const DefaultFloatEnvironment environment;
  return conventions::print_choices(conventions::choices_of_call(input, options));
}

std::vector<TapTable> tap_tables(const TensorLayout& input, const ResizeOptions& options) {
  const DefaultFloatEnvironment environment;
  const conventions::ResizeEvaluator evaluator(input, options,
                                               conventions::choices_of_call(input, options));
  std::vector<TapTable> tables;
  for (const std::size_t axis : evaluator.passes()) {
    TapTable& table =
        tables.emplace_back(TapTable{static_cast<std::int64_t>(axis), input.shape[axis], {}});
    for (std::int64_t j = 0; j < evaluator.output().shape[axis]; ++j) {
      table.outputs.push_back(evaluator.taps(axis, j));
    }
  }
  return tables;
}

Deviation resize_deviation(const TensorView& input, const ResizeOptions& options,
                           const Execution& execution) {
  if (!options.like) throw Error("resize: a deviation needs a convention; give one as like");
  const DefaultFloatEnvironment environment;
  const ResizePlan convention(input.layout, options);
  const ResizePlan answer(input.layout, conventions::options_of_answer(input.layout, options));
  const TensorLayout& output = answer.output();
  if (convention.output().shape != output.shape) {
    throw Error("resize: " + options.like->name() + " gives the shape " +
                to_text(convention.output().shape) + " but the answer has " +
                to_text(output.shape) +
                ", so their values cannot be compared; give sizes in place of scales");
  }
  return conventions::deviation_of(output.type, output.shape,
                                   output_of(convention, input.data, execution).data(),
                                   output_of(answer, input.data, execution).data());
}

}  // namespace halfpixel
