// A Device on the CUDA runtime.
#include <algorithm>
#include <map>
#include <mutex>
#include <string>

#include "cuda/device.h"
#include "cuda/nvcc/launch.h"

namespace halfpixel::cuda {
namespace {

std::string advice_for(cudaError_t status) {
  int driver = 0;
  if (status == cudaErrorInsufficientDriver && cudaDriverGetVersion(&driver) == cudaSuccess) {
    return driver == 0 ? "no NVIDIA driver is installed"
                       : "the NVIDIA driver serves CUDA " + std::to_string(driver / 1000) +
                             ", but this halfpixel was built with CUDA " +
                             std::to_string(CUDART_VERSION / 1000);
  }
  if (status == cudaErrorNoKernelImageForDevice) {
    return "this halfpixel has no code for the GPU; add it to CMAKE_CUDA_ARCHITECTURES";
  }
  return cudaGetErrorString(status);
}

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, or a host that shares this runtime would find it later.
  throw DeviceError(std::string("CUDA: cannot ") + action + ": " + advice_for(status) + " (" +
                    cudaGetErrorName(status) + ")");
}

// Makes a device this thread's current one while it lives.
class Selection {
 public:
  explicit Selection(int index) : index_(index) {
    check(cudaGetDevice(&previous_), "find the current device");
    if (previous_ != index) check(cudaSetDevice(index), "select the device");
  }
  ~Selection() {
    if (previous_ != index_) cudaSetDevice(previous_);
  }
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

 private:
  int index_;
  int previous_ = 0;
};

class Gpu final : public Device {
 public:
  explicit Gpu(int index) : index_(index) {
    int processors = 0;
    int each = 0;
    check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, index),
          "use the GPU");
    check(cudaDeviceGetAttribute(&each, cudaDevAttrMaxThreadsPerMultiProcessor, index),
          "use the GPU");
    threads_ = std::int64_t{processors} * each;
  }

  [[nodiscard]] std::int64_t threads() const override { return threads_; }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    const Selection selection(index_);
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, std::max<std::size_t>(bytes, 1));
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      fail_to_allocate(bytes);
    }
    check(status, "allocate memory");
    return {static_cast<std::byte*>(memory), [this](std::byte* held) { release(held); }};
  }

  std::shared_ptr<std::byte> upload(std::span<const std::byte> bytes) override {
    std::shared_ptr<std::byte> memory = allocate(bytes.size());
    copy(memory.get(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
    return memory;
  }

  void download(const std::byte* source, std::span<std::byte> bytes) override {
    copy(bytes.data(), source, bytes.size(), cudaMemcpyDeviceToHost);
  }

  void launch(const ResizeJob& job, Stream stream) override {
    const Selection selection(index_);
    check(start(job, stream), "start a kernel");
  }

  void launch(const QuantizeJob& job, Stream stream) override {
    const Selection selection(index_);
    check(start(job, stream), "start a kernel");
  }

  void wait_for(Stream stream) override {
    const Selection selection(index_);
    check(cudaStreamSynchronize(stream), "finish the stream's work");
  }

  bool is_capturing(Stream stream) override {
    const Selection selection(index_);
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream, &status), "use the stream");
    return status != cudaStreamCaptureStatusNone;
  }

 private:
  // cudaMemcpy may return while the bytes are still on their way, and another stream's kernel could
  // then start without them.
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    if (bytes == 0) return;
    const Selection selection(index_);
    check(cudaMemcpyAsync(to, from, bytes, kind, cudaStreamPerThread), "copy memory");
    check(cudaStreamSynchronize(cudaStreamPerThread), "copy memory");
  }

  void release(std::byte* memory) const noexcept {
    try {
      const Selection selection(index_);
      check(cudaDeviceSynchronize(), "finish the device's work");
      check(cudaFree(memory), "free memory");
    } catch (const std::exception&) {
      // The process is ending, or the device has failed; its memory goes with it.
    }
  }

  int index_;
  std::int64_t threads_ = 0;
};

}  // namespace

Device& gpu_at(int index) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
  if (index == kCurrentDevice) check(cudaGetDevice(&index), "find the current device");
  // Never destroyed, since a static plan may outlive any other static.
  static auto& gpus = *new std::map<int, Gpu>;
  static auto& mutex = *new std::mutex;
  const std::lock_guard lock(mutex);
  return gpus.try_emplace(index, index).first->second;
}

}  // namespace halfpixel::cuda
