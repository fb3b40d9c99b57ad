#include "conventions/resize_evaluator.h"

#include "conventions/resize_element.h"
#include "conventions/resize_rows.h"
#include "core/resize_spec.h"

namespace halfpixel::conventions {

struct ResizeEvaluator::State {
  State(const TensorLayout& input, const ResizeOptions& options, const Choices& choices,
        TableCache* cache)
      : spec(cache != nullptr
                 ? cache->spec(input, options, choices)
                 : std::make_shared<const ResizeSpec>(read_resize_like(input, options, choices))),
        output{spec->output_type, spec->output_shape()},
        model(*spec, input, options, choices, cache) {
    for (const Pass& pass : model.passes) passes.push_back(pass.axis);
  }

  std::shared_ptr<const ResizeSpec> spec;
  TensorLayout output;
  ResizeModel model;
  std::vector<std::size_t> passes;
  std::unique_ptr<RowMethod> method;  // Null until it is prepared, or if there are no outputs.
};

ResizeEvaluator::ResizeEvaluator(const TensorLayout& input, const ResizeOptions& options,
                                 const Choices& choices, TableCache* cache)
    : state_(std::make_unique<State>(input, options, choices, cache)) {}
ResizeEvaluator::~ResizeEvaluator() = default;
ResizeEvaluator::ResizeEvaluator(ResizeEvaluator&&) noexcept = default;
ResizeEvaluator& ResizeEvaluator::operator=(ResizeEvaluator&&) noexcept = default;

const ResizeSpec& ResizeEvaluator::spec() const { return *state_->spec; }

const TensorLayout& ResizeEvaluator::output() const { return state_->output; }

std::uint64_t ResizeEvaluator::bits_at(const void* input, std::int64_t position) const {
  return element_bits(state_->model, static_cast<const std::byte*>(input), position);
}

Sum ResizeEvaluator::sum_at(const void* input, std::int64_t position) const {
  return element_sum(state_->model, static_cast<const std::byte*>(input), position);
}

std::uint64_t ResizeEvaluator::encode(double value) const {
  const OutputStage& stage = state_->model.output;
  return stage.encode(value * stage.separate_scale().value_or(1));
}

OutputTaps ResizeEvaluator::taps(std::size_t axis, std::int64_t j) const {
  for (const Pass& pass : state_->model.passes) {
    if (pass.axis == axis) return pass.table->describe(j);
  }
  return {std::to_string(j), {j}, {"1"}, "1"};
}

const std::vector<std::size_t>& ResizeEvaluator::passes() const { return state_->passes; }

void ResizeEvaluator::prepare() const {
  const ResizeModel& model = state_->model;
  if (state_->method || model.outputs == 0) return;
  for (const Pass& pass : model.passes) pass.table->complete();
  for (const auto make :
       {copying_method, fixed_point_method, floating_method, estimating_method, element_method}) {
    if (!state_->method) state_->method = make(model);
  }
}

std::size_t ResizeEvaluator::table_bytes() const {
  std::size_t bytes = state_->method ? state_->method->table_bytes() : 0;
  for (const Pass& pass : state_->model.passes) bytes += pass.table->bytes();
  return bytes;
}

void ResizeEvaluator::run(const void* input, void* output, const Execution& execution,
                          const std::vector<std::int64_t>& output_strides) const {
  prepare();
  if (!state_->method) return;
  state_->method->run(static_cast<const std::byte*>(input), static_cast<std::byte*>(output),
                      state_->model.output_strides(output_strides), execution);
}

bool ResizeEvaluator::scan(const void* input,
                           const std::function<bool(const SumRun&)>& visit) const {
  for (const Pass& pass : state_->model.passes) pass.table->complete();
  return state_->model.outputs == 0 ||
         scan_sums(state_->model, static_cast<const std::byte*>(input), visit);
}

}  // namespace halfpixel::conventions
