#include "halfpixel/node.h"

#include <algorithm>
#include <array>

#include "core/float_environment.h"
#include "core/layout.h"
#include "operators/list.h"

namespace halfpixel {
namespace {

// It has no rule for an older opset, such as that of Resize-10.
constexpr int kNewestOpset = 1 << 30;

// A model's nodes are checked by ONNX's schemas. Here a misspelt attribute must not be passed over.
void check_attributes(const Schema& schema, const Attributes& attributes) {
  constexpr std::array<std::string_view, 9> kReadButNoSettings{
      "auto_pad", "output_shape", "output_dtype", "x_axis", "w_axis",
      "b_axis",   "allowzero",    "output",       "outputs"};
  for (const auto& [name, value] : attributes) {
    if (std::ranges::count(schema.defaults, name, &Settings::value_type::first) != 0 ||
        std::ranges::count(kReadButNoSettings, name) != 0) {
      continue;
    }
    throw Error(std::string(schema.name) + ": it has no attribute '" + name + "'");
  }
}

}  // namespace

struct NodePlan::State {
  std::string name;
  std::unique_ptr<Plan> plan;
  std::vector<TensorLayout> outputs{};
  std::vector<ByteRange> data{};
};

NodePlan::NodePlan(const Node& node) {
  const DefaultFloatEnvironment environment;
  Operation operation{&operator_named(node.name), kNewestOpset, node.attributes};
  if (node.name == "Upsample")
    operation.opset = operation.op->schema().spellings[0].versions.back();
  check_attributes(operation.op->schema(), node.attributes);
  for (const auto& [name, view] : node.inputs) operation.operands.emplace_back(name, view);
  put_in_order(operation);
  for (const Operand& each : operation.operands) {
    if (each.view().data == nullptr && operation.role_of(each) != Role::data) {
      static_cast<void>(each.tensor());  // It refuses a null pointer, unless the tensor is empty.
    }
  }
  State state{node.name, operation.op->plan(operation, node.like)};
  for (const TensorLayout& each : state.plan->outputs()) {
    state.outputs.push_back(with_strides(each, "an output"));
  }
  for (const TensorView& each : data_of(operation)) {
    state.data.push_back(byte_range(with_strides(each.layout, "an input")));
  }
  state_ = std::make_shared<const State>(std::move(state));
}

const std::vector<TensorLayout>& NodePlan::outputs() const { return state_->outputs; }

void NodePlan::run(std::span<const void* const> data, std::span<void* const> outputs,
                   const Execution& execution) const {
  const auto refuse = [&](const std::string& fault) { throw Error(state_->name + ": " + fault); };
  if (data.size() != state_->data.size() || outputs.size() != state_->outputs.size()) {
    refuse("it takes " + std::to_string(state_->data.size()) + " data inputs and " +
           std::to_string(state_->outputs.size()) + " outputs");
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const ByteRange written = byte_range(state_->outputs[i]);
    for (std::size_t j = 0; j < data.size(); ++j) {
      const ByteRange read = state_->data[j];
      if ((data[j] == nullptr && read.begin != read.end) ||
          (outputs[i] == nullptr && written.begin != written.end)) {
        refuse("an input or an output is a null pointer");
      }
      if (overlap(data[j], read, outputs[i], written))
        refuse("an output overlaps an input in memory");
    }
  }
  const DefaultFloatEnvironment environment;
  state_->plan->run(data, outputs, execution);
}

}  // namespace halfpixel
