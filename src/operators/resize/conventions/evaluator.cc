#include "operators/resize/conventions/evaluator.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "operators/resize/conventions/element.h"
#include "operators/resize/conventions/rows.h"
#include "operators/resize/spec.h"

namespace halfpixel::conventions {

namespace {

using AxisOrder = std::vector<std::size_t>;

// The axes as they lie in the input's memory, so that the rows of a channels-last view are dense.
// The resized axes keep their order; and so do all, where the place of an axis has a meaning.
AxisOrder memory_order(const ResizeModel& model) {
  AxisOrder given(model.input_shape.size());
  std::iota(given.begin(), given.end(), std::size_t{0});
  if (model.complex || model.choices.sums.form == SumForm::fused_tail) return given;
  AxisOrder order = given;
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t axis) { return std::abs(model.input_strides[axis]); });
  AxisOrder resized = order;
  std::erase_if(resized, [&](std::size_t axis) {
    return std::ranges::count(model.passes, axis, &Pass::axis) == 0;
  });
  return std::ranges::is_sorted(resized) ? order : given;
}

Shape permuted(const Shape& values, const AxisOrder& order) {
  Shape result(order.size());
  std::ranges::transform(order, result.begin(), [&](std::size_t axis) { return values[axis]; });
  return result;
}

ResizeModel permuted(ResizeModel model, const AxisOrder& order) {
  for (Shape* const values : {&model.input_shape, &model.input_strides, &model.output_shape}) {
    *values = permuted(*values, order);
  }
  for (Pass& pass : model.passes) pass.axis = std::ranges::find(order, pass.axis) - order.begin();
  return model;
}

// What makes all the outputs.
struct Bulk {
  explicit Bulk(const ResizeModel& given)
      : order(memory_order(given)), model(permuted(given, order)) {
    if (model.scales && !model.copies) method = element_method(model);
    for (const auto make : {copying_method, byte_method, fixed_point_method, floating_method,
                            estimating_method, element_method}) {
      if (!method) method = make(model);
    }
  }

  AxisOrder order;
  ResizeModel model;
  std::unique_ptr<RowMethod> method;
};

}  // namespace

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
  std::optional<Bulk> bulk;  // Absent until it is prepared, or if there are no outputs.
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
  if (state_->bulk || model.outputs == 0) return;
  for (const Pass& pass : model.passes) pass.table->complete();
  state_->bulk.emplace(model);
}

std::size_t ResizeEvaluator::table_bytes() const {
  const std::optional<Bulk>& bulk = state_->bulk;
  std::size_t bytes = bulk ? bulk->method->table_bytes() : 0;
  for (const Pass& pass : state_->model.passes) bytes += pass.table->bytes();
  return bytes;
}

void ResizeEvaluator::run(const void* input, void* output, const Execution& execution,
                          const std::vector<std::int64_t>& output_strides) const {
  prepare();
  const std::optional<Bulk>& bulk = state_->bulk;
  if (!bulk) return;
  bulk->method->run(static_cast<const std::byte*>(input), static_cast<std::byte*>(output),
                    permuted(state_->model.output_strides(output_strides), bulk->order), execution);
}

bool ResizeEvaluator::scan(const void* input,
                           const std::function<bool(const SumRun&)>& visit) const {
  for (const Pass& pass : state_->model.passes) pass.table->complete();
  return state_->model.outputs == 0 ||
         scan_sums(state_->model, static_cast<const std::byte*>(input), visit);
}

}  // namespace halfpixel::conventions
