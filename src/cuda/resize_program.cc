#include "cuda/resize_program.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>

#include "core/float_environment.h"
#include "cuda/pieces.h"
#include "cuda/resize_jobs.h"
#include "operators/resize/output_map.h"
#include "operators/resize/spec.h"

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
ResizeJob plan_fill(const ResizeSpec& spec, const TensorLayout& output, Device& device,
                    HeldTables& held) {
  const TensorLayout input{output.type, output.shape, Shape(output.shape.size(), 0)};
  const std::vector<std::shared_ptr<const Axis>> unchanged(output.shape.size());
  ResizeJob job = plan_copy(Nest(input, output, unchanged, device.axes()), device, held);
  const std::array<std::uint64_t, 2> parts{
      extrapolated_bits(output.type, spec.extrapolation_value,
                        map_between({}, spec.output_quantization)),
      0};  // An imaginary part is 0.
  const std::shared_ptr<const std::byte> value = device.upload(std::as_bytes(std::span(parts)));
  job.input = value.get();
  held.owners.push_back(value);
  return job;
}

}  // namespace

ResizeProgram::ResizeProgram(Device& device, const TensorLayout& input,
                             const ResizeOptions& options,
                             const std::vector<std::int64_t>& output_strides)
    : device_(device), tables_(std::make_shared<HeldTables>()) {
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

  std::vector<std::shared_ptr<const Axis>> axes(spec.axes.size());
  bool reads_input = true;
  bool extrapolates = false;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (!spec.axes[axis].resized) continue;
    axes[axis] = device.axes().resized(spec, axis);
    reads_input = reads_input && axes[axis]->size() > 0;
    extrapolates = extrapolates || axes[axis]->size() < output_.shape[axis];
  }

  if (extrapolates) jobs_.push_back(plan_fill(spec, output_, device, *tables_));
  if (!reads_input) return;
  Nest nest(strided, output_, std::move(axes), device.axes());
  output_offset_ = nest.output_offset;
  if (copies_elements(spec)) {
    jobs_.push_back(plan_copy(nest, device, *tables_));
  } else {
    const OutputMap map = map_between(spec.input_quantization, spec.output_quantization);
    jobs_.push_back(plan_filter(std::move(nest), map, device, *tables_));
  }
}

ResizeProgram::~ResizeProgram() = default;

std::size_t ResizeProgram::table_bytes() const { return tables_->bytes; }

void ResizeProgram::run(const void* input, void* output, Stream stream) const {
  const Buffer destination{"the output", output_footprint_, output};
  check_buffer(kName, destination);
  check_input(kName, {"the input", input_footprint_, input}, destination);
  for (ResizeJob job : jobs_) {
    job.output = static_cast<std::byte*>(output);
    if (job.input == nullptr) {
      job.input = static_cast<const std::byte*>(input);
      job.output += output_offset_;
    }
    cut_into_pieces(device_.threads(), job);
    device_.launch(job, tables_, stream);
  }
}

}  // namespace halfpixel::cuda
