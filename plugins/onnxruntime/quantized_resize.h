// DequantizeLinear, Resize and QuantizeLinear as one operation, with one rounding (R8).
#pragma once

#include <memory>
#include <vector>

#include "call.h"
#include "graph.h"

namespace halfpixel::plugin {

// The nodes that form one with this Resize, in order; none if R8 does not cover them. The
// DequantizeLinear may be missing.
std::vector<Node> quantized_resize_around(Node resize);

// `fused` is the node that the host has put in their place.
std::unique_ptr<Kernel> make_quantized_resize_kernel(const std::vector<Node>& nodes, Node fused);

}  // namespace halfpixel::plugin
