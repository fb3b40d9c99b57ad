#include "provider.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "quantized_resize.h"
#include "registry.h"

namespace halfpixel::plugin {
namespace {

// The host files a provider's options among the session's, under its name in lower case.
constexpr std::string_view kOptionPrefix = "ep.halfpixelexecutionprovider.";

Claim claim_in(Ort::ConstSessionOptions options) {
  OrtKeyValuePairs* entries = nullptr;
  Ort::ThrowOnError(Ort::GetApi().GetSessionOptionsConfigEntries(options, &entries));
  Claim claim = Claim::unfused;
  for (const auto& [key, value] : Ort::KeyValuePairs(entries).GetKeyValuePairs()) {
    if (!key.starts_with(kOptionPrefix)) continue;
    if (const std::string name = key.substr(kOptionPrefix.size()); name != "claim") {
      throw Error("halfpixel: there is no option '" + name + "'; the only one is claim");
    }
    claim = claim_named(value);
  }
  return claim;
}

std::vector<std::optional<std::size_t>> places_of(const std::vector<Value>& values,
                                                  const std::vector<Value>& among) {
  std::vector<std::optional<std::size_t>> places(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == nullptr) continue;
    const auto found = std::ranges::find(among, values[i].GetName(), &Value::GetName);
    if (found != among.end()) places[i] = found - among.begin();
  }
  return places;
}

// The host runs a node that it has put in the place of a group through this interface.
struct FusedKernel : OrtNodeComputeInfo {
  FusedKernel(const std::vector<Node>& group, Node fused) : OrtNodeComputeInfo{} {
    if (group.size() == 1) {
      kernel = make_kernel(group.front());
      wiring = Wiring{places_of(group.front().GetInputs(), fused.GetInputs()),
                      places_of(group.front().GetOutputs(), fused.GetOutputs())};
    } else {
      kernel = make_quantized_resize_kernel(group, fused);
    }
    ort_version_supported = ORT_API_VERSION;
    CreateState = [](OrtNodeComputeInfo*, OrtNodeComputeContext*, void** state) -> OrtStatus* {
      *state = nullptr;
      return nullptr;
    };
    Compute = [](OrtNodeComputeInfo* self, void*, OrtKernelContext* context) {
      const auto& own = *static_cast<FusedKernel*>(self);
      return run_hosted(*own.kernel, context, own.wiring ? &*own.wiring : nullptr);
    };
    ReleaseState = [](OrtNodeComputeInfo*, void*) {};
  }

  std::unique_ptr<Kernel> kernel;
  std::optional<Wiring> wiring;
};

OrtStatus* compile(OrtEp* /*self*/, const OrtGraph** graphs, const OrtNode** fused_nodes,
                   std::size_t count, OrtNodeComputeInfo** results,
                   OrtNode** /*context_nodes*/) noexcept {
  return status_of([&] {
    std::vector<std::unique_ptr<FusedKernel>> kernels(count);
    for (std::size_t i = 0; i < count; ++i) {
      kernels[i] = std::make_unique<FusedKernel>(Ort::ConstGraph(graphs[i]).GetNodes(),
                                                 Node(fused_nodes[i]));
    }
    std::ranges::transform(kernels, results, [](auto& kernel) { return kernel.release(); });
  });
}

void release_compiled(OrtEp* /*self*/, OrtNodeComputeInfo** kernels, std::size_t count) noexcept {
  for (OrtNodeComputeInfo* kernel : std::span(kernels, count)) {
    delete static_cast<FusedKernel*>(kernel);
  }
}

}  // namespace

Provider::Provider(Ort::ConstSessionOptions options)
    : OrtEp{}, claim_(claim_in(options)), registry_(make_registry()) {
  ort_version_supported = ORT_API_VERSION;
  GetName = [](const OrtEp*) noexcept { return kProviderName; };
  GetCapability = [](OrtEp* self, const OrtGraph* graph, OrtEpGraphSupportInfo* support) noexcept {
    return status_of(
        [&] { static_cast<Provider*>(self)->claim_nodes(Ort::ConstGraph(graph), support); });
  };
  GetKernelRegistry = [](OrtEp* self, const OrtKernelRegistry** registry) noexcept -> OrtStatus* {
    *registry = static_cast<Provider*>(self)->registry_;
    return nullptr;
  };
  Compile = compile;
  ReleaseNodeComputeInfos = release_compiled;
}

void Provider::claim_nodes(Ort::ConstGraph graph, OrtEpGraphSupportInfo* support) const {
  const OrtEpApi& api = Ort::GetEpApi();
  for (const std::vector<Node>& group : claimed_groups(graph.GetNodes(), claim_)) {
    const std::vector<const OrtNode*> nodes(group.begin(), group.end());
    // The host's optimiser fuses a quantizer into its own kernels, whoever has taken it. So a
    // quantizer is replaced too, by a node that the optimiser does not know.
    Ort::ThrowOnError(
        group.size() == 1 && is_resize(group.front())
            ? api.EpGraphSupportInfo_AddSingleNode(support, nodes.front())
            : api.EpGraphSupportInfo_AddNodesToFuse(support, nodes.data(), nodes.size(), nullptr));
  }
}

}  // namespace halfpixel::plugin
