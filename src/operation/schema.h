// What an operator takes and gives, in ONNX's terms.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "halfpixel/node.h"

namespace halfpixel {

// In the order in which a parameter file lists them.
using Settings = std::vector<std::pair<std::string, Attribute>>;

enum class Role : std::uint8_t {
  data,     // It changes from run to run. There may be several.
  weights,  // It may be quantized as data is, but a plan holds it.
  parameter,
  scale,
  zero_point,
};

struct Input {
  std::string name;
  Role role = Role::parameter;
  bool is_optional = false;
};

// One way in which a node may name the operator.
struct Spelling {
  std::string_view domain;  // Empty for ONNX's own.
  std::string_view op_type;
  std::vector<int> versions;  // Of the node's own schema, rising.
  // The schema's names for the node's inputs, in their order; if empty, they are ONNX's own.
  std::vector<std::string_view> inputs{};
  int repeated = 0;  // The last so many may come again: X2 as X3, x2_scale as x3_scale, and so on.

  // Nodes of ONNX's own domain are checked by ONNX's schemas, and those of others by these.
  std::vector<std::vector<ElementType>> input_types{};
  Settings attributes{};  // A value gives only its type.
  std::vector<std::string_view> required_attributes{};
};

struct Schema {
  std::string_view name;  // In filters and reports. No two operators have the same.
  std::vector<Spelling> spellings{};
  std::vector<Input> inputs{};  // The first is data.
  std::vector<std::string_view> outputs{};
  Settings defaults{};  // Each that Operator::settings() gives.
  // What Traits may give for a mode and a layout.
  std::vector<std::string_view> modes{};
  std::vector<std::string_view> layouts{};
  bool keeps_shape = false;  // The first output has the shape of the first input.
  // For a unit, the operators that may stand in its middle. A layer that runs in no other way than
  // as a unit names itself.
  std::vector<std::string_view> unit_of{};
  bool is_layer = false;     // Of a quantized network. `audit` does not look into those.
  bool takes_codes = false;  // Such a layer runs outside a unit too, on integers as they are.

  // Null if there is none. X3 and the like are found as X2.
  [[nodiscard]] const Input* input_named(std::string_view operand) const;
};

}  // namespace halfpixel
