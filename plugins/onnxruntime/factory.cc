// The library's two entry points, and the factory that they hand to the host.
#include <memory>
#include <span>
#include <string>

#include "halfpixel/execution.h"
#include "host.h"
#include "provider.h"

namespace halfpixel::plugin {
namespace {

OrtStatus* offer_cpu(OrtEpFactory* factory, const OrtHardwareDevice* const* devices,
                     std::size_t device_count, OrtEpDevice** offered, std::size_t room,
                     std::size_t* count) noexcept {
  *count = 0;
  return status_of([&] {
    for (const OrtHardwareDevice* device : std::span(devices, device_count)) {
      if (room == 0 || Ort::ConstHardwareDevice(device).Type() != OrtHardwareDeviceType_CPU)
        continue;
      Ort::ThrowOnError(Ort::GetEpApi().CreateEpDevice(factory, device, nullptr, nullptr, offered));
      *count = 1;
      return;
    }
  });
}

OrtStatus* create_provider(OrtEpFactory* /*factory*/, const OrtHardwareDevice* const* /*devices*/,
                           const OrtKeyValuePairs* const* /*metadata*/, std::size_t /*count*/,
                           const OrtSessionOptions* options, const OrtLogger* /*logger*/,
                           OrtEp** provider) noexcept {
  *provider = nullptr;
  return status_of(
      [&] { *provider = std::make_unique<Provider>(Ort::ConstSessionOptions(options)).release(); });
}

struct Factory : OrtEpFactory {
  Factory() : OrtEpFactory{} {
    ort_version_supported = ORT_API_VERSION;
    GetName = [](const OrtEpFactory*) noexcept { return kProviderName; };
    GetVendor = [](const OrtEpFactory*) noexcept { return "halfpixel"; };
    GetVendorId = [](const OrtEpFactory*) noexcept { return std::uint32_t{0}; };
    GetVersion = [](const OrtEpFactory* self) noexcept {
      return static_cast<const Factory*>(self)->release.c_str();
    };
    GetSupportedDevices = offer_cpu;
    CreateEp = create_provider;
    ReleaseEp = [](OrtEpFactory*, OrtEp* provider) noexcept {
      delete static_cast<Provider*>(provider);
    };
    // Tensors stay in the host's own memory, so there is nothing to copy and no stream.
    CreateDataTransfer = [](OrtEpFactory*, OrtDataTransferImpl** transfer) noexcept -> OrtStatus* {
      *transfer = nullptr;
      return nullptr;
    };
    IsStreamAware = [](const OrtEpFactory*) noexcept { return false; };
  }

  std::string release{version()};
};

}  // namespace
}  // namespace halfpixel::plugin

extern "C" {

OrtStatus* CreateEpFactories(const char* /*registered_name*/, const OrtApiBase* host,
                             const OrtLogger* /*logger*/, OrtEpFactory** factories,
                             std::size_t room, std::size_t* count) noexcept {
  *count = 0;
  const OrtApi* api = host->GetApi(ORT_API_VERSION);
  if (api == nullptr) {
    return host->GetApi(1)->CreateStatus(
        ORT_FAIL, "halfpixel: this ONNX Runtime is older than the headers that built the plugin");
  }
  Ort::InitApi(api);
  return halfpixel::plugin::status_of([&] {
    if (room == 0) throw halfpixel::Error("halfpixel: the host left no room for a factory");
    factories[0] = std::make_unique<halfpixel::plugin::Factory>().release();
    *count = 1;
  });
}

OrtStatus* ReleaseEpFactory(OrtEpFactory* factory) noexcept {
  delete static_cast<halfpixel::plugin::Factory*>(factory);
  return nullptr;
}
}
