// The layers as Operators, under each of their names.
#pragma once

#include <string_view>
#include <vector>

#include "operation/operator.h"
#include "operators/layers/layer.h"

namespace halfpixel::layers {

struct Named {
  Kind kind;
  Form form;
  Schema schema;
};

std::vector<Named> all_schemas();

// Every setting of the schema, with the defaults applied and padding worked out.
Settings settings_of(const Operation& operation, const Layer& layer);

// Throws Error if no layer has that name.
const Operator& layer_operator(std::string_view name);

// For an operation of any of them.
Layer layer_of(const Operation& operation);

}  // namespace halfpixel::layers
