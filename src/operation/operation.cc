#include "operation/operation.h"

#include <algorithm>
#include <tuple>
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

const Input* Schema::input_named(std::string_view operand) const {
  std::string general(operand);
  if (const std::size_t digit = general.find_first_of("0123456789"); digit != std::string::npos) {
    general.replace(digit, general.find_first_not_of("0123456789", digit) - digit, 1, '2');
  }
  const auto found = std::ranges::find_if(
      inputs, [&](const Input& each) { return each.name == operand || each.name == general; });
  return found == inputs.end() ? nullptr : &*found;
}

Role Operation::role_of(const Operand& operand) const {
  const Schema& schema = op->schema();
  if (const Input* const input = schema.input_named(operand.name())) return input->role;
  throw Error(std::string(schema.name) + " has no input " + operand.name());
}

void put_in_order(Operation& operation) {
  const Schema& schema = operation.op->schema();
  const auto has = [&](const std::string& name) {
    return std::ranges::count(operation.operands, name, &Operand::name);
  };
  for (const Operand& each : operation.operands) {
    static_cast<void>(operation.role_of(each));
    if (has(each.name()) > 1) throw Error("operation: " + each.name() + " is given twice");
  }
  for (const Input& input : schema.inputs) {
    if (input.is_optional || has(input.name) != 0) continue;
    throw Error("operation: " + std::string(schema.name) + " lacks its input " + input.name);
  }
  std::ranges::stable_sort(operation.operands, {}, [&](const Operand& each) {
    return std::tuple(schema.input_named(each.name()), each.name().size(), each.name());
  });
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
