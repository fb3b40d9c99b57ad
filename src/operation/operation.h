// An operator with its attributes and its inputs: what a node asks for. It is the one form in which
// the search, the suite, the audit and Python meet an operator.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "halfpixel/error.h"
#include "operation/schema.h"
#include "operation/tensor_values.h"

namespace halfpixel {

class Operator;

// How the operands other than the data reach the node.
enum class Delivery : std::uint8_t { initializer, constant_node, graph_input };

using Attributes = std::map<std::string, Attribute, std::less<>>;

// It owns its elements, or else borrows them. Only tensor() copies borrowed ones, so running a
// large tensor copies nothing, and the audit's stand-ins of any size take no memory.
class Operand {
 public:
  Operand(std::string name, Tensor tensor) : name_(std::move(name)), tensor_(std::move(tensor)) {}
  // The memory must outlive this and its copies. One that borrows is for one thread at a time.
  Operand(std::string name, TensorView view) : name_(std::move(name)), borrowed_(std::move(view)) {}

  // As in the operator's schema.
  [[nodiscard]] const std::string& name() const { return name_; }

  // A borrowed one keeps its strides, by which some packages pick a kernel.
  [[nodiscard]] TensorView view() const { return borrowed_ ? *borrowed_ : tensor().view(); }

  [[nodiscard]] const Tensor& tensor() const;
  [[nodiscard]] Tensor& tensor();

 private:
  std::string name_;
  std::optional<TensorView> borrowed_;
  mutable std::optional<Tensor> tensor_;
};

struct Operation {
  const Operator* op = nullptr;
  int opset = 0;
  Attributes attributes{};          // Only those that it states.
  std::vector<Operand> operands{};  // The first is data.
  Delivery delivery = Delivery::initializer;
  bool is_text = false;    // The data's integers stand for strings, and 0 for the empty one.
  Shape declared_shape{};  // What a model says of the first output, with −1 for an open length.

  [[nodiscard]] const Tensor& data() const { return operands.front().tensor(); }
  [[nodiscard]] Tensor& data() { return operands.front().tensor(); }

  // Null if it is absent.
  [[nodiscard]] const Tensor* operand(std::string_view name) const;
  [[nodiscard]] Tensor* operand(std::string_view name);

  // Throws Error if the operator has no such input.
  [[nodiscard]] Role role_of(const Operand& operand) const;

  // Throws TypeError if it has another type.
  template <class T>
  [[nodiscard]] T attribute(std::string_view name, const T& absent) const {
    const auto found = attributes.find(name);
    if (found == attributes.end()) return absent;
    if (const T* const value = std::get_if<T>(&found->second)) return *value;
    throw TypeError("operation: the attribute " + std::string(name) + " has the wrong type");
  }
};

// A model's tensors are dense, whatever strides an array that stands in for one has.
inline TensorLayout dense_layout(const Operand& operand) {
  TensorLayout layout = operand.view().layout;
  layout.strides.clear();
  return layout;
}

// Sorts the operands as the schema has them, which operators rely on. Throws Error if one is
// unknown, repeated or missing.
void put_in_order(Operation& operation);

// Every output. Throws Error if the operation is not valid.
std::vector<Tensor> answer(const Operation& operation);

// The type and shape of the first output.
TensorLayout output_layout(const Operation& operation);

}  // namespace halfpixel
