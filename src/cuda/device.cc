#include "cuda/device.h"

#include <atomic>
#include <memory>
#include <new>
#include <string>

namespace halfpixel::cuda {
namespace {

std::atomic<Device*> substitute{nullptr};

class OutOfMemory final : public std::bad_alloc {
 public:
  explicit OutOfMemory(const std::string& message)
      : message_(std::make_shared<const std::string>(message)) {}
  [[nodiscard]] const char* what() const noexcept override { return message_->c_str(); }

 private:
  std::shared_ptr<const std::string> message_;  // So that a copy cannot throw.
};

}  // namespace

Device& device_at([[maybe_unused]] int index) {
  if (Device* const device = substitute) return *device;
#ifdef HALFPIXEL_CUDA
  return gpu_at(index);
#else
  throw DeviceError(
      "CUDA: this halfpixel was built without it; build with -DHALFPIXEL_CUDA=ON, or copy the "
      "tensors to the CPU");
#endif
}

void substitute_device(Device* device) { substitute = device; }

void fail_to_allocate(std::size_t bytes) {
  throw OutOfMemory("CUDA: the device has no room for " + std::to_string(bytes) + " bytes more");
}

}  // namespace halfpixel::cuda
