// All that plans need of a GPU. Tests put an emulation on the host in its place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "halfpixel/cuda.h"

namespace halfpixel::cuda {

struct QuantizeJob;
struct ResizeJob;

class Device {
 public:
  virtual ~Device() = default;

  // How many threads it runs at once.
  [[nodiscard]] virtual std::int64_t threads() const = 0;

  // Aligned to 16 bytes, and not cleared. Its release waits for the kernels that may be using it.
  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) = 0;

  // These wait for the copy, but not for any kernel. Every stream can read an upload at once.
  virtual std::shared_ptr<std::byte> upload(std::span<const std::byte> bytes) = 0;
  virtual void download(const std::byte* source, std::span<std::byte> bytes) = 0;

  // These return without waiting.
  virtual void launch(const ResizeJob& job, Stream stream) = 0;
  virtual void launch(const QuantizeJob& job, Stream stream) = 0;

  virtual void wait_for(Stream stream) = 0;

  // Whether launches on the stream go into a CUDA graph, which may run at any later time.
  virtual bool is_capturing(Stream stream) = 0;
};

inline constexpr int kCurrentDevice = -1;

// It lives as long as the process. Throws DeviceError, saying why, if it cannot be used.
Device& device_at(int index);

// Makes device_at() give this one for every index, until it is called with null.
void substitute_device(Device* device);

// device_at() with no substitute. Only a build with CUDA has it.
Device& gpu_at(int index);

// Throws std::bad_alloc, with a message.
[[noreturn]] void fail_to_allocate(std::size_t bytes);

}  // namespace halfpixel::cuda
