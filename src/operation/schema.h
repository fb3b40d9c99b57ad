// What an operator takes and gives, in ONNX's terms.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "halfpixel/tensor.h"

namespace halfpixel {

using Attribute =
    std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>>;
// In the order in which a parameter file lists them.
using Settings = std::vector<std::pair<std::string, Attribute>>;

enum class Role : std::uint8_t {
  data,  // It changes from run to run. There may be several.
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

  // Nodes of ONNX's own domain are checked by ONNX's schemas, and those of others by these.
  std::vector<std::vector<ElementType>> input_types{};
  std::vector<std::string_view> attributes{};  // Each has the type of the setting of its name.
  std::vector<std::string_view> required_attributes{};
};

struct Schema {
  std::string_view name;  // In filters and reports. No two operators have the same.
  std::vector<Spelling> spellings{};
  std::vector<Input> inputs{};  // In a node's order. The first is data.
  std::vector<std::string_view> outputs{};
  Settings defaults{};  // Each that Operator::settings() gives.
  // What Traits may give for a mode and a layout.
  std::vector<std::string_view> modes{};
  std::vector<std::string_view> layouts{};
  bool keeps_shape = false;  // The first output has the shape of the first input.
  // For a unit, which has no spelling, the operators that may stand in its middle.
  std::vector<std::string_view> unit_of{};
};

}  // namespace halfpixel
