#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "core/float_environment.h"
#include "core/layout.h"
#include "halfpixel/resize.h"
#include "operators/profiles.h"
#include "operators/resize/cpu/sectioned_program.h"
#include "operators/resize/planner.h"
#include "operators/resize/spec.h"

namespace halfpixel {
namespace {

constexpr std::string_view kInput = "resize: the input";
constexpr std::string_view kOutput = "resize: the output";

ResizeSpec spec_of(const TensorLayout& input, const ResizeOptions& options) {
  return options.like ? options.like->definition().resize_planner->spec(input, options)
                      : read_resize_options(input, options);
}

}  // namespace

struct ResizePlan::State {
  State(const TensorLayout& input, const ResizeOptions& options,
        const std::vector<std::int64_t>& output_strides) {
    const ResizeSpec spec = spec_of(input, options);
    output = with_strides({spec.output_type, spec.output_shape(), output_strides}, kOutput);
    require_distinct_elements(output, kOutput);
    output_range = byte_range(output);
    const TensorLayout strided = with_strides(input, kInput);
    input_range = byte_range(strided);
    if (options.like) {
      evaluator = options.like->definition().resize_planner->plan(input, options, output);
    }
    if (!evaluator) program = std::make_unique<cpu::SectionedProgram>(spec, strided, output);
  }

  ResizeStatistics run(const void* input, void* to, std::byte* workspace,
                       const Execution& execution) const;

  TensorLayout output;
  ByteRange input_range;
  ByteRange output_range;
  // Exactly one of these: for the answer's arithmetic, or for a convention's.
  std::unique_ptr<cpu::SectionedProgram> program;
  std::unique_ptr<const conventions::ConventionalResize> evaluator;
};

TensorLayout resize_output(const TensorLayout& input, const ResizeOptions& options) {
  const DefaultFloatEnvironment environment;
  const ResizeSpec spec = spec_of(input, options);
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
  if (evaluator) {
    evaluator->run(input, to, execution);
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
