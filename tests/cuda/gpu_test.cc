// The promises of device_test.cc, kept by CUDA itself.
#include "cuda/device_runs.h"

#ifdef HALFPIXEL_CUDA
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#include <array>
#include <chrono>
#include <future>
#include <optional>
#include <thread>

namespace halfpixel::test {
namespace {

// Holds a stream back, as a long kernel would. It gives up in the end, so a test that waits fails.
class Stall {
 public:
  explicit Stall(cudaStream_t stream) : stream_(stream) {
    const auto hold = [](void* self) {
      auto& stall = *static_cast<Stall*>(self);
      stall.gave_up_ =
          stall.ended_.wait_for(std::chrono::seconds(30)) == std::future_status::timeout;
    };
    EXPECT_EQ(cudaLaunchHostFunc(stream, hold, this), cudaSuccess);
  }

  // Whether it was still holding.
  bool end() {
    end_.set_value();
    return cudaStreamSynchronize(stream_) == cudaSuccess && !gave_up_;
  }

 private:
  cudaStream_t stream_;
  std::promise<void> end_;
  std::future<void> ended_ = end_.get_future();
  bool gave_up_ = false;
};

class CudaItself : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    cuda::Device& device = cuda::device_at(cuda::kCurrentDevice);
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    const std::array<float, 4> samples{0, 4, 8, 12};
    input = device.allocate(sizeof samples);
    output = device.allocate(1 << 20);
    device.copy(input.get(), reinterpret_cast<const std::byte*>(&samples), sizeof samples);
    run(plan_into(3));  // CUDA may wait while it loads a kernel.
    ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  }

  // Its corner is the input's last sample.
  static cuda::ResizePlan plan_into(std::int64_t length) {
    return {{ElementType::float32, {2, 2}},
            {.sizes = {length, length}, .mode = ResizeMode::linear}};
  }

  // Pushes every earlier table out of the cache, and reuses its memory.
  static void plan_many_sizes() {
    for (std::int64_t n = 3; std::cmp_less(n, 3 + 2 * cuda::AxisCache::kMostEntries); ++n) {
      const cuda::ResizePlan plan({ElementType::uint8, {n}}, {.sizes = {2}});
    }
  }

  void run(const cuda::ResizePlan& plan) const { plan.run(input.get(), output.get(), stream); }

  // Reads the last output, and clears it.
  [[nodiscard]] float corner(std::int64_t length) const {
    float value = 0;
    std::byte* const place = output.get() + (length * length - 1) * sizeof value;
    cudaMemcpyAsync(&value, place, sizeof value, cudaMemcpyDeviceToHost, stream);
    cudaMemsetAsync(place, 0, sizeof value, stream);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    return value;
  }

  cudaStream_t stream = nullptr;
  std::shared_ptr<std::byte> input, output;
};

TEST_P(CudaItself, NewSizesDoNotWaitForTheDefaultStream) {
  Stall stall(nullptr);
  for (std::int64_t length = 100; length < 120; ++length) {
    run(plan_into(length));
    EXPECT_EQ(corner(length), 12);
  }
  EXPECT_TRUE(stall.end());
}

TEST_P(CudaItself, TablesStayUntilTheirKernelEnds) {
  Stall stall(stream);
  run(plan_into(200));
  plan_many_sizes();
  EXPECT_TRUE(stall.end());
  EXPECT_EQ(corner(200), 12);
}

TEST_P(CudaItself, ACaptureSurvivesNewPlansAndFreesInAnyThread) {
  std::optional dropped = plan_into(300);
  run(*dropped);
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  run(plan_into(301));
  std::thread([&] {
    dropped.reset();
    plan_many_sizes();
    cuda::device_at(0).allocate(1 << 20);
  }).join();
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGraphExec_t ready = nullptr;
  ASSERT_EQ(cudaGraphInstantiate(&ready, graph), cudaSuccess);
  plan_many_sizes();
  EXPECT_EQ(cudaGraphLaunch(ready, stream), cudaSuccess);
  EXPECT_EQ(corner(301), 12);
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
}

TEST_P(CudaItself, AThreadWithNoContextIsLeftWithNone) {
  void* function = nullptr;
  ASSERT_EQ(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &function, 12000, 0), cudaSuccess);
  std::thread([&] {
    run(plan_into(400));
    CUcontext context = nullptr;
    EXPECT_EQ(reinterpret_cast<PFN_cuCtxGetCurrent_v4000>(function)(&context), CUDA_SUCCESS);
    EXPECT_EQ(context, nullptr);
  }).join();
  EXPECT_EQ(corner(400), 12);
}

INSTANTIATE_TEST_SUITE_P(, CudaItself, testing::Values("gpu"), OnDevice::label);

}  // namespace
}  // namespace halfpixel::test
#endif
