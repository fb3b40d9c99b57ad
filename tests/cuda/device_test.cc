// What a Device promises of streams, graph captures, contexts and memory, in emulation.
#include "cuda/device.h"

#include <gmock/gmock.h>

#include <array>
#include <optional>

#include "cuda/device_runs.h"
#include "halfpixel/cuda.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

class CudaDeviceRules : public Emulated {
 protected:
  static cuda::ResizePlan plan_into(std::int64_t length) {
    return {{float32, {2, 2}}, {.sizes = {length, length}, .mode = ResizeMode::linear}};
  }

  // Pushes every earlier table out of the cache, and gives the pool a turn.
  static void plan_many_sizes() {
    for (std::int64_t n = 3; std::cmp_less(n, 3 + cuda::AxisCache::kMostEntries); ++n) {
      const cuda::ResizePlan plan({uint8, {n}}, {.sizes = {2}});
    }
  }

  void run(const cuda::ResizePlan& plan, cuda::Stream on) {
    plan.run(input.data(), output.data(), on);
  }

  [[nodiscard]] bool has_doubled() const { return output[5] == 3; }

  std::array<float, 4> input{0, 4, 8, 12};
  std::array<float, 256> output{};
  cuda::Stream stream = reinterpret_cast<cuda::Stream>(&input);
  cuda::Stream other_stream = reinterpret_cast<cuda::Stream>(&output);
};

TEST_F(CudaDeviceRules, DroppingAPlanCallsNothingOfCudas) {
  std::optional plan = plan_into(4);
  run(*plan, stream);
  plan_many_sizes();
  const std::int64_t calls = emulator.calls;
  plan.reset();
  EXPECT_EQ(emulator.calls, calls);
}

TEST_F(CudaDeviceRules, TablesStayUntilTheirKernelEnds) {
  emulator.stall(stream);
  run(plan_into(4), stream);
  plan_many_sizes();
  EXPECT_FALSE(has_doubled());
  emulator.resume();
  EXPECT_TRUE(has_doubled());
  EXPECT_EQ(emulator.waits, 0);
}

TEST_F(CudaDeviceRules, TablesReturnToThePoolThoughAnotherStreamIsStalled) {
  emulator.stall(stream);
  run(plan_into(4), stream);
  plan_many_sizes();
  const std::size_t settled = emulator.pooled_bytes;
  run(plan_into(16), other_stream);
  EXPECT_GT(emulator.pooled_bytes, settled);
  plan_many_sizes();
  EXPECT_EQ(emulator.pooled_bytes, settled);
}

TEST_F(CudaDeviceRules, AGraphKeepsItsTables) {
  emulator.copies_are_slow = true;
  emulator.captured_stream = stream;
  run(plan_into(4), stream);
  emulator.captured_stream = nullptr;
  emulator.replay();
  EXPECT_TRUE(has_doubled());

  output = {};
  emulator.resume();
  plan_many_sizes();
  emulator.replay();
  EXPECT_TRUE(has_doubled());
}

// The emulator throws on any call that would ruin it.
TEST_F(CudaDeviceRules, NothingDisturbsAnotherStreamsCapture) {
  emulator.captured_stream = other_stream;
  run(plan_into(4), stream);
  plan_many_sizes();
  emulated_device.allocate(8);
  emulated_device.wait_for(stream);
  EXPECT_TRUE(has_doubled());
  EXPECT_EQ(emulator.capture_mode, cuda::CaptureMode::global);
}

TEST_F(CudaDeviceRules, AFailureToFreeIsReportedOnce) {
  emulator.frees_fail = true;
  emulated_device.allocate(8);
  EXPECT_THAT([&] { emulated_device.wait_for(stream); },
              testing::ThrowsMessage<cuda::DeviceError>(testing::HasSubstr("cannot free")));
  EXPECT_NO_THROW(emulated_device.wait_for(stream));
}

TEST_F(CudaDeviceRules, UploadsDoNotWaitForTheDefaultStream) {
  emulator.stall(nullptr);
  run(plan_into(4), stream);
  EXPECT_TRUE(has_doubled());
  EXPECT_EQ(emulator.waits, 0);
}

TEST_F(CudaDeviceRules, AKernelWaitsForItsTablesButTheHostDoesNot) {
  emulator.copies_are_slow = true;
  run(plan_into(4), stream);
  plan_into(5);  // Its tables must not take the others' place on the way.
  EXPECT_FALSE(has_doubled());
  emulator.resume();
  EXPECT_TRUE(has_doubled());
  EXPECT_EQ(emulator.waits, 0);
}

TEST_F(CudaDeviceRules, TablesLargerThanTheStagingBufferArriveWhole) {
  emulator.copies_are_slow = true;
  std::vector<std::byte> bytes(9 << 20);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i % 251);
  const auto tables = emulated_device.upload(bytes);
  emulator.resume();
  EXPECT_TRUE(std::equal(bytes.begin(), bytes.end(), tables.get()));
}

TEST_F(CudaDeviceRules, ANewSizeNeitherAllocatesNorWaits) {
  run(plan_into(2), stream);
  const std::int64_t allocations = emulator.allocations;
  for (std::int64_t length = 3; length <= 16; ++length) run(plan_into(length), stream);
  EXPECT_EQ(emulator.allocations, allocations);
  EXPECT_EQ(emulator.waits, 0);
}

TEST_F(CudaDeviceRules, KnownSidesUploadNothing) {
  const auto plan_from = [](std::int64_t height, std::int64_t width) {
    return cuda::ResizePlan({uint8, {height, width, 3}},
                            {.sizes = {8, 8, 3}, .mode = ResizeMode::cubic, .antialias = true});
  };
  plan_from(30, 40);
  plan_from(50, 50);
  const std::int64_t copies = emulator.copies;
  plan_from(40, 50);
  EXPECT_EQ(emulator.copies, copies);
}

TEST_F(CudaDeviceRules, AThreadKeepsItsContextOrItsLackOfOne) {
  for (auto* const before : {cuda::Context{}, reinterpret_cast<cuda::Context>(&input)}) {
    emulator.current_context = before;
    run(plan_into(4), stream);
    emulated_device.allocate(8);
    EXPECT_EQ(emulator.current_context, before);
  }
}

TEST_F(CudaDeviceRules, AContextIsMadeOnlyForWork) {
  const cuda::QuantizePlan plan({float32, {4}}, {float32}, std::nullopt);
  EXPECT_THROW(cuda::ResizePlan({float64, {2}}, {.sizes = {3}, .mode = ResizeMode::linear}), Error);
  EXPECT_EQ(emulator.contexts, 0);
  plan.run(input.data(), &input[1], nullptr, output.data(), stream);
  EXPECT_EQ(emulator.contexts, 1);
}

}  // namespace
}  // namespace halfpixel::test
