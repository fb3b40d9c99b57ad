#include "claims.h"

#include <algorithm>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>

#include "host_chains.h"
#include "quantized_resize.h"
#include "registry.h"

namespace halfpixel::plugin {
namespace {

// Strings are not among them, since the host keeps those as objects, not as bits to be copied.
bool has_known_types(Node node) { return type_of(input_of(node, 0)) && type_of(output_of(node)); }

// The host runs some nodes that ONNX forbids, such as a cubic Resize-10. They stay with it.
bool is_free(Node node) {
  return is_readable_and([&] {
    const std::unique_ptr<Kernel> kernel = make_kernel(node);
    if (!kernel || !node.GetEpName().empty() || !has_known_types(node)) return false;
    kernel->check(node);
    return is_read(node);
  });
}

}  // namespace

Claim claim_named(std::string_view name) {
  if (name == "unfused") return Claim::unfused;
  if (name == "resize") return Claim::resize;
  if (name == "all") return Claim::all;
  throw Error("halfpixel: claim is '" + std::string(name) + "'; choose from unfused, resize, all");
}

std::vector<std::vector<Node>> claimed_groups(const std::vector<Node>& nodes, Claim claim) {
  const HostChains chains(claim == Claim::unfused ? nodes : std::vector<Node>{});
  std::vector<std::vector<Node>> groups;
  std::unordered_set<std::size_t> taken;
  for (const Node& node : nodes) {
    if (!is_resize(node) || !is_free(node)) continue;
    if (claim == Claim::unfused && chains.contain(node)) continue;
    std::vector<Node> group;
    if (claim == Claim::all) group = quantized_resize_around(node);
    if (group.empty() || !std::ranges::all_of(group, is_free)) group = {node};
    for (const Node& member : group) taken.insert(member.GetId());
    groups.push_back(std::move(group));
  }
  if (claim != Claim::all) return groups;
  for (const Node& node : nodes) {
    if (!taken.contains(node.GetId()) && is_free(node)) groups.push_back({node});
  }
  return groups;
}

}  // namespace halfpixel::plugin
