#include "operators/layers/reading.h"

#include <algorithm>
#include <cmath>

#include "core/layout.h"
#include "core/text.h"
#include "operation/operator.h"
#include "operators/unit.h"

namespace halfpixel::layers {

void Reader::refuse(const std::string& fault) const {
  throw Error(std::string(operation.op->schema().name) + ": " + fault);
}

const Operand* Reader::find(std::string_view name) const {
  const auto found = std::ranges::find(operation.operands, name, &Operand::name);
  return found == operation.operands.end() ? nullptr : &*found;
}

TensorView Reader::view(std::string_view name) const {
  const Operand* const operand = find(name);
  if (operand == nullptr) refuse("it lacks its input " + std::string(name));
  const TensorView given = operand->view();
  const std::string what = std::string(operation.op->schema().name).append(": ").append(name);
  checked_element_count(given.layout.type, given.layout.shape, what);
  return {given.data, with_strides(given.layout, what)};
}

std::optional<Shape> Reader::integers(std::string_view name) const {
  const Tensor* const list = operation.operand(name);
  if (list == nullptr) {
    if (!operation.attributes.contains(name)) return std::nullopt;
    return operation.attribute(name, Shape{});
  }
  require_type(name, list->layout().type, {ElementType::int64, ElementType::int32});
  Shape values(list->size());
  for (std::int64_t i = 0; i < list->size(); ++i) {
    const std::uint64_t bits = list->bits(i);
    values[i] = list->scalar().bits == 64 ? static_cast<std::int64_t>(bits)
                                          : static_cast<std::int32_t>(bits);
  }
  return values;
}

std::optional<double> Reader::real(std::string_view name) const {
  const Tensor* const tensor = operation.operand(name);
  if (tensor == nullptr && !operation.attributes.contains(name)) return std::nullopt;
  if (tensor != nullptr && tensor->size() != 1) {
    refuse(std::string(name) + " has shape " + to_text(tensor->shape()) + "; give one value");
  }
  const double value = tensor != nullptr ? tensor->value(0) : operation.attribute(name, 0.0);
  if (std::isnan(value)) refuse(std::string(name) + " is NaN");
  return value;
}

bool Reader::flag(std::string_view name, bool absent) const {
  const auto value = operation.attribute<std::int64_t>(name, absent ? 1 : 0);
  if (value != 0 && value != 1) {
    refuse(std::string(name) + " is " + std::to_string(value) + ", but must be 0 or 1");
  }
  return value == 1;
}

std::size_t Reader::axis(std::string_view name, std::int64_t given, std::size_t rank) const {
  const auto count = static_cast<std::int64_t>(rank);
  if (given < -count || given >= count) {
    refuse(std::string(name) + " has " + std::to_string(given) + ", which is none of " +
           std::to_string(rank) + " axes");
  }
  return static_cast<std::size_t>(given < 0 ? given + count : given);
}

std::vector<double> Reader::scales(std::string_view tensor) const {
  using enum ElementType;
  const std::string name = parameter_name(tensor, "_scale");
  const Tensor* const given = operation.operand(name);
  if (given == nullptr) return {};
  require_type(name, given->layout().type, {float32, float16, bfloat16});
  if (operation.attribute<std::int64_t>(parameter_name(tensor, "_block_size"), 0) != 0) {
    refuse(name + " is for blocks, which no layer takes");
  }
  std::vector<double> values = values_of(*given);
  if (values.empty()) refuse(name + " is empty");
  for (const double value : values) {
    if (value > 0 && std::isfinite(value)) continue;
    refuse(name + " has " + number_text(value) + "; a scale must be positive and finite");
  }
  return values;
}

std::vector<double> Reader::zeros(std::string_view tensor, ElementType type) const {
  const std::string name = parameter_name(tensor, "_zero_point");
  const Tensor* const given = operation.operand(name);
  if (given == nullptr || given->size() == 0) return {0};
  require_type(name, given->layout().type, {type});
  return values_of(*given);
}

void Reader::require_type(std::string_view name, ElementType type,
                          std::initializer_list<ElementType> allowed) const {
  if (std::ranges::find(allowed, type) != allowed.end()) return;
  std::string names;
  for (const ElementType each : allowed) {
    names.append(names.empty() ? "" : ", ").append(facts_of(each).name);
  }
  throw TypeError(std::string(operation.op->schema().name) + ": " + std::string(name) +
                  " has type " + std::string(facts_of(type).name) + "; use " + names);
}

TensorLayout permuted(const TensorLayout& layout, const std::vector<std::size_t>& order) {
  TensorLayout result{layout.type};
  for (const std::size_t axis : order) {
    result.shape.push_back(layout.shape[axis]);
    result.strides.push_back(layout.strides[axis]);
  }
  return result;
}

std::optional<Shape> broadcast(const Shape& first, const Shape& second) {
  Shape shape = first.size() > second.size() ? first : second;
  const Shape& shorter = first.size() > second.size() ? second : first;
  for (std::size_t back = 1; back <= shorter.size(); ++back) {
    std::int64_t& length = shape[shape.size() - back];
    const std::int64_t other = shorter[shorter.size() - back];
    if (length != other && length != 1 && other != 1) return std::nullopt;
    if (length == 1) length = other;
  }
  return shape;
}

TensorLayout broadcast_to(const TensorLayout& layout, const Shape& shape) {
  TensorLayout result{layout.type, shape, Shape(shape.size(), 0)};
  const std::size_t added = shape.size() - layout.shape.size();
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] != 1) result.strides[added + axis] = layout.strides[axis];
  }
  return result;
}

}  // namespace halfpixel::layers
