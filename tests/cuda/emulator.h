// A device that runs the kernels' own code on the host, one thread after another.
#pragma once

#include <cstdint>
#include <limits>

#include "cuda/device.h"

namespace halfpixel::test {

class Emulator final : public cuda::Device {
 public:
  [[nodiscard]] std::int64_t threads() const override { return thread_count; }
  std::shared_ptr<std::byte> allocate(std::size_t bytes) override;
  std::shared_ptr<std::byte> upload(std::span<const std::byte> bytes) override;
  void download(const std::byte* source, std::span<std::byte> bytes) override;
  void launch(const cuda::ResizeJob& job, cuda::Stream stream) override;
  void launch(const cuda::QuantizeJob& job, cuda::Stream stream) override;
  void wait_for(cuda::Stream stream) override;
  bool is_capturing(cuda::Stream /*stream*/) override { return capturing; }

  std::int64_t thread_count = 1;  // The fewer, the taller its strips.
  bool backwards = false;         // The order of blocks and threads, which must not matter.
  bool capturing = false;
  std::size_t largest_allocation = std::numeric_limits<std::size_t>::max();

  // What it has been asked to do.
  std::int64_t uploads = 0, downloads = 0, launches = 0, waits = 0;
  std::weak_ptr<std::byte> last_upload;
  cuda::Stream last_stream = nullptr;
  const char* last_kernel = "";
};

}  // namespace halfpixel::test
