// Which nodes the provider takes.
#pragma once

#include <string_view>
#include <vector>

#include "graph.h"

namespace halfpixel::plugin {

enum class Claim {
  unfused,  // Each Resize that is in none of the host's chains.
  resize,   // Each Resize.
  all,      // The quantization nodes too.
};

// Throws Error on an unknown name.
Claim claim_named(std::string_view name);

// Each group is one node, or a quantized Resize. The nodes are in topological order.
std::vector<std::vector<Node>> claimed_groups(const std::vector<Node>& nodes, Claim claim);

}  // namespace halfpixel::plugin
