// Questions about the host's graph. An absent node or value is null.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "halfpixel/tensor.h"
#include "host.h"

namespace halfpixel::plugin {

using Node = Ort::ConstNode;
using Value = Ort::ConstValueInfo;

// False for a null node.
bool is_one_of(Node node, std::initializer_list<std::string_view> operators);
bool is_resize(Node node);

Value input_of(Node node, std::size_t index);
Value output_of(Node node);

// These see only the value's own graph, and not those around it.
Node producer_of(Value value);
std::vector<Node> consumers_of(Value value);
// Null unless nothing else reads the value, not even the caller of the graph.
Node sole_consumer_of(Value value);

// Whether a node or the caller of the graph reads any output of the node.
bool is_read(Node node);

// Each is absent where it is not known. An unknown length is negative.
std::optional<ElementType> type_of(Value value);
std::optional<Shape> shape_of(Value value);
std::optional<TensorView> constant_of(Value value);

// The type and the shape, with 1 for each unknown length.
std::optional<TensorLayout> layout_of(Value value);

bool has_type(Value value, std::initializer_list<ElementType> types);

}  // namespace halfpixel::plugin
