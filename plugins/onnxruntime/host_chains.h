// The host's optimiser runs after nodes are assigned, and rewrites only its own. So a Resize that
// is taken out of one of its chains can cost more in conversions than it saves.
#pragma once

#include <cstddef>
#include <unordered_set>
#include <vector>

#include "graph.h"

namespace halfpixel::plugin {

// Foresees those chains, for one graph. A wrong guess costs time, or leaves a node to the host.
class HostChains {
 public:
  // The nodes are in topological order.
  explicit HostChains(const std::vector<Node>& nodes);

  [[nodiscard]] bool contain(Node resize) const;

 private:
  // By id: the nodes whose output is in blocked channels (NCHWc), and reaches a convolution so.
  std::unordered_set<std::size_t> blocked_;
};

}  // namespace halfpixel::plugin
