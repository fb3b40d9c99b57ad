#include "operation/operation.h"

#include <algorithm>
#include <utility>

#include "operation/operator.h"

namespace halfpixel {

const Tensor& Operand::tensor() const {
  if (!tensor_) tensor_ = Tensor::copy_of(view(), name_);
  return *tensor_;
}

Tensor& Operand::tensor() {
  auto& own = const_cast<Tensor&>(std::as_const(*this).tensor());
  borrowed_.reset();
  return own;
}

const Tensor* Operation::operand(std::string_view name) const {
  const auto found = std::ranges::find(operands, name, &Operand::name);
  return found == operands.end() ? nullptr : &found->tensor();
}

Tensor* Operation::operand(std::string_view name) {
  const auto found = std::ranges::find(operands, name, &Operand::name);
  return found == operands.end() ? nullptr : &found->tensor();
}

Role Operation::role_of(const Operand& operand) const {
  const Schema& schema = op->schema();
  const auto found = std::ranges::find(schema.inputs, operand.name(), &Input::name);
  if (found != schema.inputs.end()) return found->role;
  throw Error(std::string(schema.name) + " has no input " + operand.name());
}

std::vector<Tensor> answer(const Operation& operation) {
  std::vector<Tensor> outputs;
  for (const TensorLayout& layout : operation.op->outputs(operation, std::nullopt)) {
    outputs.emplace_back(layout.type, layout.shape);
  }
  std::vector<void*> places(outputs.size());
  std::ranges::transform(outputs, places.begin(), [](Tensor& each) { return each.data(); });
  operation.op->run(operation, places, std::nullopt, {.threads = 1});
  return outputs;
}

TensorLayout output_layout(const Operation& operation) {
  return operation.op->outputs(operation, std::nullopt).front();
}

}  // namespace halfpixel
