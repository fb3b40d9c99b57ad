// A Driver on the CUDA runtime.
#include <cudaTypedefs.h>

#include <string>

#include "cuda/driver.h"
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

// `memory` is read after the call that gave the status.
std::byte* allocated(cudaError_t status, void* const& memory) {
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocate memory");
  return static_cast<std::byte*>(memory);
}

// The runtime cannot leave a thread with no context. It finds the driver's own functions, which
// can, so that nothing links to the driver.
template <class Function>
Function driver_function(const char* name) {
  constexpr unsigned kVersion = 12000;
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, kVersion, cudaEnableDefault, nullptr),
        "use the driver");
  return reinterpret_cast<Function>(function);
}

// The runtime's statuses have the driver's numbers.
void check(CUresult status, const char* action) { check(static_cast<cudaError_t>(status), action); }

void require_gpu() {
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
}

class RuntimeDriver final : public Driver {
 public:
  explicit RuntimeDriver(int index)
      : index_(index),
        threads_(attribute(cudaDevAttrMultiProcessorCount) *
                 attribute(cudaDevAttrMaxThreadsPerMultiProcessor)) {}

  [[nodiscard]] std::int64_t threads() const override { return threads_; }

  Context primary_context() override {
    CUdevice device = 0;
    check(driver_function<PFN_cuDeviceGet_v2000>("cuDeviceGet")(&device, index_), "use the GPU");
    const auto retain =
        driver_function<PFN_cuDevicePrimaryCtxRetain_v7000>("cuDevicePrimaryCtxRetain");
    Context context = nullptr;
    check(retain(&context, device), "use the GPU");
    return context;
  }

  // These fail only once CUDA has shut down, which the call between two of them reports.
  Context exchange(Context context) noexcept override {
    Context previous = nullptr;
    get_context_(&previous);
    if (previous != context) set_context_(context);
    return previous;
  }

  CaptureMode exchange(CaptureMode mode) noexcept override {
    auto exchanged = static_cast<CUstreamCaptureMode>(mode);
    exchange_mode_(&exchanged);
    return static_cast<CaptureMode>(exchanged);
  }

  Stream new_stream(StreamKind kind) override {
    const int flags = kind == StreamKind::independent ? cudaStreamNonBlocking : cudaStreamDefault;
    Stream stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, flags), "make a stream");
    return stream;
  }

  bool is_capturing(Stream stream) override {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream, &status), "use the stream");
    return status != cudaStreamCaptureStatusNone;
  }

  void wait_for(Stream stream) override {
    check(cudaStreamSynchronize(stream), "finish the stream's work");
  }

  Event new_event() override {
    Event event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "make an event");
    return event;
  }

  void record(Event event, Stream stream) override {
    check(cudaEventRecord(event, stream), "use the stream");
  }

  bool has_passed(Event event) override {
    const cudaError_t status = cudaEventQuery(event);
    if (status == cudaErrorNotReady) return false;
    check(status, "finish earlier work");
    return true;
  }

  void order_after(Event event, Stream stream) override {
    check(cudaStreamWaitEvent(stream, event), "use the stream");
  }

  std::byte* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    return allocated(cudaMalloc(&memory, bytes), memory);
  }

  void free(std::byte* memory) override { check(cudaFree(memory), "free memory"); }

  std::byte* take_from_pool(std::size_t bytes, Stream stream) override {
    void* memory = nullptr;
    return allocated(cudaMallocFromPoolAsync(&memory, bytes, pool(), stream), memory);
  }

  void return_to_pool(std::byte* memory, Stream stream) override {
    check(cudaFreeAsync(memory, stream), "free memory");
  }

  std::byte* allocate_pinned(std::size_t bytes) override {
    void* memory = nullptr;
    return allocated(cudaMallocHost(&memory, bytes), memory);
  }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes, Stream stream) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy memory");
  }

  void launch(const ResizeJob& job, Stream stream) override {
    check(start(job, stream), "start a kernel");
  }

  void launch(const QuantizeJob& job, Stream stream) override {
    check(start(job, stream), "start a kernel");
  }

 private:
  [[nodiscard]] std::int64_t attribute(cudaDeviceAttr which) const {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index_), "use the GPU");
    return value;
  }

  // Not the GPU's default pool, whose settings are the host program's.
  cudaMemPool_t pool() {
    if (pool_ != nullptr) return pool_;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, index_};
    check(cudaMemPoolCreate(&pool_, &properties), "make a pool of memory");
    std::uint64_t kept_bytes = std::uint64_t{128} << 20;  // As much as the caches can hold.
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
          "make a pool of memory");
    return pool_;
  }

  int index_;
  std::int64_t threads_;
  cudaMemPool_t pool_ = nullptr;
  PFN_cuCtxGetCurrent_v4000 get_context_ =
      driver_function<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent");
  PFN_cuCtxSetCurrent_v4000 set_context_ =
      driver_function<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent");
  PFN_cuThreadExchangeStreamCaptureMode_v10010 exchange_mode_ =
      driver_function<PFN_cuThreadExchangeStreamCaptureMode_v10010>(
          "cuThreadExchangeStreamCaptureMode");
};

}  // namespace

int current_gpu() {
  require_gpu();
  int index = 0;
  check(cudaGetDevice(&index), "find the current device");
  return index;
}

std::unique_ptr<Driver> driver_of_gpu(int index) {
  require_gpu();
  return std::make_unique<RuntimeDriver>(index);
}

}  // namespace halfpixel::cuda
