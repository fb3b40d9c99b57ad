#include "cuda/resize_program.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "core/float_environment.h"
#include "core/output_map.h"
#include "core/resize_spec.h"
#include "cuda/resize_jobs.h"

namespace halfpixel::cuda {
namespace {

constexpr std::string_view kName = "resize";

void require_filtered_type(ElementType type) {
  using enum ElementType;
  constexpr std::array kCovered{uint8, int8, float16, bfloat16, float32};
  if (std::ranges::find(kCovered, type) != kCovered.end()) return;
  refuse_uncovered(kName, "interpolating or converting " + std::string(facts_of(type).name) +
                              ", only uint8, int8, float16, bfloat16 and float32");
}

// A copy from an input whose every element is the one value.
void plan_fill(const ResizeSpec& spec, const TensorLayout& output, std::int64_t threads,
               ResizeJob& job, Tables& tables) {
  const TensorLayout input{output.type, output.shape, Shape(output.shape.size(), 0)};
  const std::vector<std::optional<AxisTaps>> none(output.shape.size());
  plan_copy(make_nest(input, output, none), threads, job, tables);
  const std::uint64_t bits = extrapolated_bits(output.type, spec.extrapolation_value,
                                               map_between({}, spec.output_quantization));
  tables.add(job.input, std::vector<std::uint64_t>{bits, 0});  // An imaginary part is 0.
}

// A graph may outlive the plan, and Python's cache drops a plan without its caller's knowledge.
void keep_for_ever(const std::shared_ptr<const std::byte>& tables) {
  static auto& kept = *new std::set<std::shared_ptr<const std::byte>>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  kept.insert(tables);
}

}  // namespace

ResizeProgram::ResizeProgram(Device& device, const TensorLayout& input,
                             const ResizeOptions& options,
                             const std::vector<std::int64_t>& output_strides)
    : device_(device) {
  const DefaultFloatEnvironment environment;
  const ResizeSpec spec = read_resize_options(input, options);
  const TensorLayout strided = with_strides(input, "resize: the input");
  output_ =
      checked_output(kName, {spec.output_type, spec.output_shape(), output_strides}, options.like);
  input_footprint_ = {strided, Packing::byte_each};
  output_footprint_ = {output_, Packing::byte_each};
  if (!copies_elements(spec)) {
    require_filtered_type(spec.input_type);
    require_filtered_type(spec.output_type);
  }
  if (std::ranges::find(output_.shape, 0) != output_.shape.end()) return;

  std::vector<std::optional<AxisTaps>> taps(spec.axes.size());
  bool reads_input = true;
  bool extrapolates = false;
  for (std::size_t axis = 0; axis < taps.size(); ++axis) {
    if (!spec.axes[axis].resized) continue;
    const std::int64_t inside = taps[axis].emplace(axis_taps(spec, axis)).size();
    reads_input = reads_input && inside > 0;
    extrapolates = extrapolates || inside < output_.shape[axis];
  }

  Tables tables;
  if (extrapolates) {
    fill_ = std::make_unique<ResizeJob>();
    plan_fill(spec, output_, device.threads(), *fill_, tables);
  }
  if (reads_input) {
    const cpu::Nest nest = make_nest(strided, output_, taps);
    output_offset_ = nest.output_offset;
    job_ = std::make_unique<ResizeJob>();
    if (copies_elements(spec)) {
      plan_copy(nest, device.threads(), *job_, tables);
    } else {
      plan_filter(nest, map_between(spec.input_quantization, spec.output_quantization),
                  device.threads(), *job_, tables);
    }
  }
  table_bytes_ = tables.bytes();
  tables_ = tables.upload(device);
}

ResizeProgram::~ResizeProgram() = default;

void ResizeProgram::run(const void* input, void* output, Stream stream) const {
  const Buffer destination{"the output", output_footprint_, output};
  check_buffer(kName, destination);
  check_input(kName, {"the input", input_footprint_, input}, destination);
  if (tables_ && device_.is_capturing(stream)) keep_for_ever(tables_);
  if (fill_) {
    ResizeJob job = *fill_;
    job.output = static_cast<std::byte*>(output);
    device_.launch(job, stream);
  }
  if (job_) {
    ResizeJob job = *job_;
    job.input = static_cast<const std::byte*>(input);
    job.output = static_cast<std::byte*>(output) + output_offset_;
    device_.launch(job, stream);
  }
}

}  // namespace halfpixel::cuda
