#include "operators/unit.h"

#include <algorithm>
#include <cctype>

namespace halfpixel {
namespace {

std::string parameter_name(std::string_view tensor, std::string_view ending) {
  std::string name(tensor);
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return name.append(ending);
}

void add_parameters(std::string_view tensor, bool is_optional, Schema& unit) {
  unit.inputs.push_back({parameter_name(tensor, "_scale"), Role::scale, is_optional});
  unit.inputs.push_back({parameter_name(tensor, "_zero_point"), Role::zero_point, true});
}

}  // namespace

Schema unit_schema(std::string_view name, const Schema& middle) {
  Schema unit = middle;
  unit.name = name;
  unit.spellings.clear();
  unit.unit_of = {middle.name};
  for (const Input& input : middle.inputs) {
    if (input.role == Role::data) add_parameters(input.name, true, unit);
  }
  add_parameters("y", false, unit);
  return unit;
}

std::optional<Quantization> quantization_of(const Operation& operation, std::string_view tensor) {
  const Tensor* const scale = operation.operand(parameter_name(tensor, "_scale"));
  if (scale == nullptr || scale->size() == 0) return std::nullopt;
  const Tensor* const zero_point = operation.operand(parameter_name(tensor, "_zero_point"));
  const bool has_zero_point = zero_point != nullptr && zero_point->size() > 0;
  return Quantization{scale->value(0),
                      has_zero_point ? static_cast<std::int64_t>(zero_point->value(0)) : 0};
}

std::optional<ElementType> unit_output_type(const Operation& operation) {
  if (!quantization_of(operation, "y")) return std::nullopt;
  const Tensor* const zero_point = operation.operand("y_zero_point");
  return zero_point != nullptr ? zero_point->layout().type : ElementType::uint8;
}

}  // namespace halfpixel
