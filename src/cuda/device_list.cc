// The process's devices.
#include <atomic>
#include <map>

#include "cuda/device.h"

namespace halfpixel::cuda {
namespace {

std::atomic<Device*> substitute{nullptr};

#ifdef HALFPIXEL_CUDA
struct Gpu {
  explicit Gpu(int index) : driver(driver_of_gpu(index)), device(*driver) {}

  std::unique_ptr<Driver> driver;
  Device device;
};

Device& gpu_at(int index) {
  if (index == kCurrentDevice) index = current_gpu();
  // Never destroyed, since a static plan may outlive any other static.
  static auto& gpus = *new std::map<int, Gpu>;
  static auto& mutex = *new std::mutex;
  const std::lock_guard lock(mutex);
  return gpus.try_emplace(index, index).first->second.device;
}
#else
Device& gpu_at(int /*index*/) {
  throw DeviceError(
      "CUDA: this halfpixel was built without it; build with -DHALFPIXEL_CUDA=ON, or copy the "
      "tensors to the CPU");
}
#endif

}  // namespace

Device& device_at(int index) {
  Device* const device = substitute;
  return device != nullptr ? *device : gpu_at(index);
}

void substitute_device(Device* device) { substitute = device; }

}  // namespace halfpixel::cuda
