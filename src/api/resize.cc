#include "halfpixel/resize.h"

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "conventions/alpha.h"
#include "conventions/profiles.h"
#include "conventions/resize_evaluator.h"
#include "core/float_environment.h"
#include "core/layout.h"
#include "core/resize_spec.h"
#include "cpu/resize/sectioned_program.h"

namespace halfpixel {
namespace {

constexpr std::string_view kInput = "resize: the input";
constexpr std::string_view kOutput = "resize: the output";

// Other values of m and L are just another spec, so the answer's kernels can run them.
bool changes_only_lengths(const conventions::Choices& choices) {
  conventions::Choices lengths;
  lengths.geometry.output_length = choices.geometry.output_length;
  lengths.geometry.integer_length = choices.geometry.integer_length;
  return choices == lengths && choices != conventions::Choices{};
}

}  // namespace

struct ResizePlan::State {
  State(const TensorLayout& input, const ResizeOptions& options,
        const std::vector<std::int64_t>& output_strides) {
    const auto lay_out = [&](const ResizeSpec& spec) {
      output = with_strides({spec.output_type, spec.output_shape(), output_strides}, kOutput);
      require_distinct_elements(output, kOutput);
      output_range = byte_range(output);
      TensorLayout strided = with_strides(input, kInput);
      input_range = byte_range(strided);
      return strided;
    };
    const conventions::Choices choices = conventions::choices_of_call(input, options);
    if (options.like && !changes_only_lengths(choices)) {
      const bool premultiplies =
          choices.sums.premultiplies_alpha &&
          conventions::filters_alpha(input, conventions::read_resize_like(input, options, choices));
      evaluator = std::make_unique<conventions::ResizeEvaluator>(
          premultiplies ? TensorLayout{input.type, input.shape} : input, options, choices);
      const TensorLayout strided = lay_out(evaluator->spec());
      if (premultiplies) input_with_alpha = strided;
      evaluator->prepare();
    } else {
      const ResizeSpec spec = options.like ? conventions::read_resize_like(input, options, choices)
                                           : read_resize_options(input, options);
      const TensorLayout strided = lay_out(spec);
      program = std::make_unique<cpu::SectionedProgram>(spec, strided, output);
    }
  }

  ResizeStatistics run(const void* input, void* to, std::byte* workspace,
                       const Execution& execution) const;

  TensorLayout output;
  ByteRange input_range;
  ByteRange output_range;
  // Exactly one of these: for the answer's arithmetic, or for a convention's.
  std::unique_ptr<cpu::SectionedProgram> program;
  std::unique_ptr<conventions::ResizeEvaluator> evaluator;
  // If it is present, the evaluator reads a dense, premultiplied copy of this.
  std::optional<TensorLayout> input_with_alpha;
};

TensorLayout resize_output(const TensorLayout& input, const ResizeOptions& options) {
  const DefaultFloatEnvironment environment;
  const ResizeSpec spec = options.like
                              ? conventions::read_resize_like(
                                    input, options, conventions::choices_of_call(input, options))
                              : read_resize_options(input, options);
  return {spec.output_type, spec.output_shape()};
}

ResizePlan::ResizePlan(const TensorLayout& input, const ResizeOptions& options,
                       const std::vector<std::int64_t>& output_strides) {
  const DefaultFloatEnvironment environment;
  state_ = std::make_shared<const State>(input, options, output_strides);
}

const TensorLayout& ResizePlan::output() const { return state_->output; }

std::size_t ResizePlan::table_bytes() const {
  return state_->program ? state_->program->table_bytes() : state_->evaluator->table_bytes();
}

std::size_t ResizePlan::workspace_bytes(const Execution& execution) const {
  const DefaultFloatEnvironment environment;
  return state_->program ? state_->program->workspace_bytes(execution) : 0;
}

ResizeStatistics ResizePlan::State::run(const void* input, void* to, std::byte* workspace,
                                        const Execution& execution) const {
  for (const auto& [data, range, what] :
       {std::tuple{input, input_range, kInput}, {to, output_range, kOutput}}) {
    if (data == nullptr && range.end != range.begin)
      throw Error(std::string(what) + " is a null pointer");
  }
  if (overlap(input, input_range, to, output_range)) {
    throw Error("resize: the output overlaps the input in memory; a Resize cannot work in place");
  }
  const DefaultFloatEnvironment environment;
  if (input_with_alpha) {
    const auto weighted = conventions::premultiplied(input, *input_with_alpha);
    evaluator->run(weighted.data(), to, execution, output.strides);
    conventions::unpremultiply(to, output);
    return {};
  }
  if (evaluator) {
    evaluator->run(input, to, execution, output.strides);
    return {};
  }
  return program->run(static_cast<const std::byte*>(input), static_cast<std::byte*>(to), workspace,
                      execution);
}

ResizeStatistics ResizePlan::run(const void* input, void* output, std::span<std::byte> workspace,
                                 const Execution& execution) const {
  const std::size_t needed = workspace_bytes(execution);
  if (workspace.size() < needed) {
    throw Error("resize: the workspace has " + std::to_string(workspace.size()) +
                " bytes, but the plan needs " + std::to_string(needed) + "; ask workspace_bytes()");
  }
  const ByteRange used{0, static_cast<std::int64_t>(needed)};
  if (overlap(workspace.data(), used, input, state_->input_range) ||
      overlap(workspace.data(), used, output, state_->output_range)) {
    throw Error("resize: the workspace overlaps the input or the output in memory");
  }
  return state_->run(input, output, workspace.data(), execution);
}

ResizeStatistics ResizePlan::run(const void* input, void* output,
                                 const Execution& execution) const {
  const std::size_t bytes = workspace_bytes(execution);
  // Left uninitialised, since most of it serves hard data only and is never touched.
  const auto workspace = std::make_unique_for_overwrite<std::byte[]>(bytes);
  return state_->run(input, output, workspace.get(), execution);
}

void resize(const void* input, const TensorLayout& layout, const ResizeOptions& options,
            void* output, const Execution& execution) {
  ResizePlan(layout, options).run(input, output, execution);
}

}  // namespace halfpixel
