#include "registry.h"

#include <array>
#include <memory>
#include <utility>

#include "quantize_kernels.h"
#include "resize_kernel.h"

namespace halfpixel::plugin {
namespace {

using MakeKernel = std::unique_ptr<Kernel> (*)(const Attributes&);

struct HostedKernel : OrtKernelImpl {
  explicit HostedKernel(std::unique_ptr<Kernel> own) : OrtKernelImpl{}, kernel(std::move(own)) {
    ort_version_supported = ORT_API_VERSION;
    Compute = [](OrtKernelImpl* self, OrtKernelContext* context) noexcept {
      return run_hosted(*static_cast<HostedKernel*>(self)->kernel, context);
    };
    Release = [](OrtKernelImpl* self) noexcept { delete static_cast<HostedKernel*>(self); };
  }

  std::unique_ptr<Kernel> kernel;
};

std::unique_ptr<Kernel> make_plain_resize_kernel(const Attributes& attributes) {
  return make_resize_kernel(resize_attributes(attributes), resize_inputs(attributes));
}

OrtStatus* create_resize(void* /*state*/, const OrtKernelInfo* info,
                         OrtKernelImpl** kernel) noexcept {
  *kernel = nullptr;
  return status_of([&] {
    const Attributes attributes{Ort::ConstKernelInfo(info)};
    *kernel = std::make_unique<HostedKernel>(make_plain_resize_kernel(attributes)).release();
  });
}

struct Operator {
  const char* domain;
  const char* name;
  int first_version;
  int last_version;
  MakeKernel make;
};

constexpr std::array kOperators{
    Operator{"", "Resize", 10, 19, make_plain_resize_kernel},
    Operator{"", "Upsample", 7, 9, make_plain_resize_kernel},
    Operator{"", "QuantizeLinear", 10, 28, make_quantize_kernel},
    Operator{"", "DequantizeLinear", 10, 28, make_dequantize_kernel},
    Operator{"", "DynamicQuantizeLinear", 11, 11, make_dynamic_quantize_kernel},
    Operator{"com.microsoft", "QuantizeLinear", 1, 1, make_quantize_kernel},
    Operator{"com.microsoft", "DequantizeLinear", 1, 1, make_dequantize_kernel},
};

}  // namespace

std::unique_ptr<Kernel> make_kernel(Node node) {
  const Attributes attributes(node);
  for (const Operator& each : kOperators) {
    if (node.GetOperatorType() == each.name && node.GetDomain() == each.domain &&
        each.first_version <= attributes.version() && attributes.version() <= each.last_version) {
      return each.make(attributes);
    }
  }
  return nullptr;
}

Ort::KernelRegistry make_registry() {
  Ort::KernelRegistry registry;
  for (const Operator& each : kOperators) {
    if (each.make != make_plain_resize_kernel) continue;
    // With no type constraint, a kernel takes every type that the schema allows.
    const Ort::KernelDef definition = Ort::KernelDefBuilder()
                                          .SetDomain(each.domain)
                                          .SetOperatorType(each.name)
                                          .SetSinceVersion(each.first_version, each.last_version)
                                          .SetExecutionProvider(kProviderName)
                                          .Build();
    Ort::ThrowOnError(registry.AddKernel(definition, create_resize, nullptr));
  }
  return registry;
}

}  // namespace halfpixel::plugin
