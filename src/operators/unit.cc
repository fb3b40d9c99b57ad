#include "operators/unit.h"

#include <algorithm>
#include <cctype>

namespace halfpixel {

std::string parameter_name(std::string_view tensor, std::string_view ending) {
  std::string name(tensor);
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return name.append(ending);
}

namespace {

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
    if (input.role == Role::data || input.role == Role::weights)
      add_parameters(input.name, true, unit);
  }
  add_parameters("y", false, unit);
  return unit;
}

std::optional<Quantization> quantization_of(const Operation& operation, std::string_view tensor) {
  const Tensor* const scale = operation.operand(parameter_name(tensor, "_scale"));
  if (scale == nullptr) return std::nullopt;
  const std::string zero_name = parameter_name(tensor, "_zero_point");
  const Tensor* const zero_point = operation.operand(zero_name);
  for (const Tensor* const each : {scale, zero_point}) {
    if (each == nullptr || each->size() == 1) continue;
    throw Error("unit: " + (each == scale ? parameter_name(tensor, "_scale") : zero_name) +
                " has " + std::to_string(each->size()) + " values, but R8 is per tensor; give one");
  }
  return Quantization{scale->value(0),
                      zero_point != nullptr ? static_cast<std::int64_t>(zero_point->value(0)) : 0};
}

std::optional<ElementType> unit_output_type(const Operation& operation) {
  if (!quantization_of(operation, "y")) return std::nullopt;
  const Tensor* const zero_point = operation.operand("y_zero_point");
  return zero_point != nullptr ? zero_point->layout().type : ElementType::uint8;
}

}  // namespace halfpixel
