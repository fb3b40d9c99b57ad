#include "cases/traits.h"

#include <algorithm>

#include "core/float_environment.h"
#include "operation/operator.h"

namespace halfpixel::cases {

void Traits::add_feature(std::string_view what, std::string_view value) {
  std::string feature = std::string(operator_name) + ": " + std::string(what);
  if (!value.empty()) feature.append(" ").append(value);
  features.push_back(std::move(feature));
}

void add_if(bool holds, Names& names, std::string_view name) {
  if (holds && std::ranges::find(names, name) == names.end()) names.push_back(name);
}

Traits traits_of(const Operation& operation) {
  const DefaultFloatEnvironment environment;
  Traits traits{.operator_name = operation.op->schema().name,
                .elements = element_count(output_layout(operation).shape)};
  for (const Operand& operand : operation.operands) {
    if (operation.role_of(operand) != Role::data) continue;
    traits.elements = std::max(traits.elements, element_count(operand.tensor().shape()));
  }
  operation.op->describe(operation, traits);
  std::ranges::sort(traits.features);
  return traits;
}

}  // namespace halfpixel::cases
