#include "halfpixel/resize.h"

#include <string>
#include <tuple>
#include <utility>

#include "core/float_environment.h"
#include "core/layout.h"
#include "core/resize_spec.h"
#include "cpu/resize/program.h"

namespace halfpixel {
namespace {

constexpr std::string_view kInput = "resize: the input";
constexpr std::string_view kOutput = "resize: the output";

}  // namespace

struct ResizePlan::State {
  State(const ResizeSpec& spec, const TensorLayout& input, TensorLayout strided_output)
      : output(std::move(strided_output)),
        input_range(byte_range(input)),
        output_range(byte_range(output)),
        program(spec, input, output) {}

  TensorLayout output;
  ByteRange input_range;
  ByteRange output_range;
  cpu::ResizeProgram program;
};

TensorLayout resize_output(const TensorLayout& input, const ResizeOptions& options) {
  const DefaultFloatEnvironment environment;
  const ResizeSpec spec = read_resize_options(input, options);
  return {spec.output_type, spec.output_shape()};
}

ResizePlan::ResizePlan(const TensorLayout& input, const ResizeOptions& options,
                       const std::vector<std::int64_t>& output_strides) {
  const DefaultFloatEnvironment environment;
  const ResizeSpec spec = read_resize_options(input, options);
  TensorLayout output =
      with_strides({spec.output_type, spec.output_shape(), output_strides}, kOutput);
  require_distinct_elements(output, kOutput);
  state_ = std::make_shared<const State>(spec, with_strides(input, kInput), std::move(output));
}

const TensorLayout& ResizePlan::output() const { return state_->output; }

std::size_t ResizePlan::table_bytes() const { return state_->program.table_bytes(); }

std::size_t ResizePlan::workspace_bytes(const Execution& execution) const {
  return state_->program.workspace_bytes(execution);
}

ResizeStatistics ResizePlan::run(const void* input, void* output, std::span<std::byte> workspace,
                                 const Execution& execution) const {
  if (const std::size_t needed = workspace_bytes(execution); workspace.size() < needed) {
    throw Error("resize: the workspace has " + std::to_string(workspace.size()) +
                " bytes, but the plan needs " + std::to_string(needed) + "; ask workspace_bytes()");
  }
  for (const auto& [data, range, what] :
       {std::tuple{input, state_->input_range, kInput}, {output, state_->output_range, kOutput}}) {
    if (data == nullptr && range.end != range.begin)
      throw Error(std::string(what) + " is a null pointer");
  }
  if (overlap(input, state_->input_range, output, state_->output_range)) {
    throw Error("resize: the output overlaps the input in memory; a Resize cannot work in place");
  }
  return state_->program.run(static_cast<const std::byte*>(input), static_cast<std::byte*>(output),
                             workspace.data(), execution);
}

ResizeStatistics ResizePlan::run(const void* input, void* output,
                                 const Execution& execution) const {
  const std::size_t bytes = workspace_bytes(execution);
  // Left uninitialised, since most of it serves hard data only and is never touched.
  const auto workspace = std::make_unique_for_overwrite<std::byte[]>(bytes);
  return run(input, output, {workspace.get(), bytes}, execution);
}

void resize(const void* input, const TensorLayout& layout, const ResizeOptions& options,
            void* output, const Execution& execution) {
  ResizePlan(layout, options).run(input, output, execution);
}

}  // namespace halfpixel
