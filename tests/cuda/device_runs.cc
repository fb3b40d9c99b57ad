#include "cuda/device_runs.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <memory>
#include <vector>

#include "core/element_type.h"
#include "core/layout.h"
#include "halfpixel/quantize.h"
#include "halfpixel/resize.h"
#include "reference/packing.h"
#include "support/guarded_memory.h"

#ifdef HALFPIXEL_CUDA
#include <cuda_runtime_api.h>
#endif

namespace halfpixel::test {
namespace {

constexpr std::size_t kMostTensors = 4;

// The bytes that a tensor spans. Those that belong to no element hold the poison.
struct Memory {
  Memory(const TensorLayout& unchecked, Packing packing, std::byte poison)
      : layout(with_strides(unchecked, "a tensor", packing)),
        range(byte_range(layout, packing)),
        bytes(range.end - range.begin, poison) {}

  Memory(Tensor tensor, const Shape& strides, Packing packing, std::byte poison)
      : Memory({tensor.type, tensor.shape, strides}, packing, poison) {
    if (is_packed(tensor.type, packing)) {
      for (std::int64_t i = 0; i < tensor.numbers(); ++i) {
        reference::store_at(tensor.bits(i), bytes.data(), i, tensor.type, packing);
      }
      return;
    }
    if (const int bits = facts_of(tensor.type).bits; bits < 8) {
      for (std::byte& element : tensor.bytes) element |= poison << bits;
    }
    scatter(tensor, layout.strides, origin(bytes.data()));
  }

  [[nodiscard]] std::byte* origin(std::byte* start) const { return start - range.begin; }

  // A GPU needs whole elements, but a vector's alignment is the kernels' business.
  [[nodiscard]] std::size_t shift(std::size_t misalignment) const {
    return misalignment * facts_of(part_type(layout.type)).bytes();
  }

  TensorLayout layout;
  ByteRange range;
  std::vector<std::byte> bytes;
};

// The inputs, then the output.
using Pointers = std::vector<std::byte*>;
using Run = std::function<void(const Pointers&, cuda::Stream)>;

// False if it wrote beside a tensor.
bool run_between_guards(std::vector<Memory>& tensors, std::size_t misalignment, Edge edge,
                        const Run& run) {
  static std::array<GuardedMemory, kMostTensors> guarded;
  Pointers pointers;
  std::span<std::byte> placed;
  for (const Memory& each : tensors) {
    placed = guarded.at(pointers.size())
                 .place(each.bytes.size(), edge, each.shift(misalignment), std::byte{0xA5});
    std::ranges::copy(each.bytes, placed.begin());
    pointers.push_back(each.origin(placed.data()));
  }
  run(pointers, nullptr);
  std::ranges::copy(placed, tensors.back().bytes.begin());
  return guarded.at(tensors.size() - 1).margins_intact();
}

#ifdef HALFPIXEL_CUDA
void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// Each tensor ends where its allocation does, so that compute-sanitizer sees any overrun. The
// stream is one that the default stream does not wait for.
bool run_on_gpu(std::vector<Memory>& tensors, std::size_t misalignment, const Run& run) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const std::shared_ptr<CUstream_st> owner(stream, cudaStreamDestroy);
  std::vector<std::shared_ptr<void>> allocations;
  Pointers pointers;
  std::byte* start = nullptr;
  for (const Memory& each : tensors) {
    void* memory = nullptr;
    check(cudaMalloc(&memory,
                     std::max<std::size_t>(each.shift(misalignment) + each.bytes.size(), 1)));
    allocations.emplace_back(memory, cudaFree);
    start = static_cast<std::byte*>(memory) + each.shift(misalignment);
    check(cudaMemcpyAsync(start, each.bytes.data(), each.bytes.size(), cudaMemcpyHostToDevice,
                          stream));
    pointers.push_back(each.origin(start));
  }
  run(pointers, stream);
  std::vector<std::byte>& output = tensors.back().bytes;
  check(cudaMemcpyAsync(output.data(), start, output.size(), cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  return true;
}
#else
bool run_on_gpu(std::vector<Memory>& /*tensors*/, std::size_t /*misalignment*/,
                const Run& /*run*/) {
  throw std::logic_error("this build has no GPU to run on");
}
#endif

// Two runs differ in all that must not matter. An element left unwritten cannot match in both.
struct Setting {
  Edge edge;
  std::byte poison;
  std::int64_t threads;
};
constexpr std::array kSettings{Setting{Edge::start, std::byte{0xFF}, 1},
                               Setting{Edge::end, std::byte{0x5A}, 100}};

testing::AssertionResult same_memory(std::vector<Memory> tensors, std::size_t misalignment,
                                     bool emulated, Edge edge, const Run& cpu, const Run& device) {
  std::vector<Memory> expected = tensors;
  run_between_guards(expected, misalignment, edge, cpu);
  if (!(emulated ? run_between_guards(tensors, misalignment, edge, device)
                 : run_on_gpu(tensors, misalignment, device))) {
    return testing::AssertionFailure() << "it wrote beside the output";
  }
  const std::vector<std::byte>& ours = tensors.back().bytes;
  const auto [got, wanted] = std::ranges::mismatch(ours, expected.back().bytes);
  if (got == ours.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "byte " << got - ours.begin() << " of the output is " << std::to_integer<int>(*got)
         << ", but the CPU gives " << std::to_integer<int>(*wanted);
}

template <class CpuPlan, class DevicePlan, class Options>
testing::AssertionResult linear_equals_cpu(const QuantizeCase& call, const Options& options,
                                           bool emulated, const Setting& setting) {
  const DevicePlan device(call.layout(0), call.layout(1), call.zero_point_layout(), options,
                          call.output_strides);
  const CpuPlan cpu(call.layout(0), call.layout(1), call.zero_point_layout(), options,
                    call.output_strides);
  std::vector<Memory> tensors;
  tensors.reserve(kMostTensors);
  for (const auto& [tensor, strides] : call.operands) {
    tensors.emplace_back(tensor, strides, options.packing, setting.poison);
  }
  tensors.emplace_back(device.output(), options.packing, setting.poison);
  const auto zero_point = [](const Pointers& data) { return data.size() > 3 ? data[2] : nullptr; };
  return same_memory(
      tensors, call.misalignment, emulated, setting.edge,
      [&](const Pointers& data, cuda::Stream) {
        cpu.run(data[0], data[1], zero_point(data), data.back(), {.threads = 1});
      },
      [&](const Pointers& data, cuda::Stream stream) {
        device.run(data[0], data[1], zero_point(data), data.back(), stream);
      });
}

}  // namespace

void OnDevice::SetUp() {
  if (emulated()) return Emulated::SetUp();
  try {
    cuda::device_at(cuda::kCurrentDevice);
  } catch (const cuda::DeviceError& error) {
    if (std::getenv("HALFPIXEL_REQUIRE_GPU") != nullptr) FAIL() << error.what();
    GTEST_SKIP() << error.what();
  }
}

testing::AssertionResult OnDevice::equals_cpu(const ResizeCase& resize) {
  const TensorLayout input{resize.input.type, resize.input.shape, resize.input_strides};
  for (const Setting& setting : kSettings) {
    emulator.thread_count = setting.threads;
    emulator.backwards = setting.edge == Edge::end;
    const cuda::ResizePlan device(input, resize.options, resize.output_strides);
    const ResizePlan cpu(input, resize.options, resize.output_strides);
    testing::AssertionResult result = same_memory(
        {Memory(resize.input, input.strides, Packing::byte_each, setting.poison),
         Memory(device.output(), Packing::byte_each, setting.poison)},
        resize.misalignment, emulated(), setting.edge,
        [&](const Pointers& data, cuda::Stream) { cpu.run(data[0], data[1], {.threads = 1}); },
        [&](const Pointers& data, cuda::Stream stream) { device.run(data[0], data[1], stream); });
    if (!result) return result << " " << emulator.last_kernel << reproducer(resize);
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult OnDevice::equals_cpu(const QuantizeCase& call) {
  for (const Setting& setting : kSettings) {
    emulator.thread_count = setting.threads;
    emulator.backwards = setting.edge == Edge::end;
    testing::AssertionResult result =
        call.operation == Quantizer::quantize
            ? linear_equals_cpu<QuantizePlan, cuda::QuantizePlan>(call, call.options, emulated(),
                                                                  setting)
            : linear_equals_cpu<DequantizePlan, cuda::DequantizePlan>(
                  call, call.dequantize_options(), emulated(), setting);
    if (!result) return result << " " << emulator.last_kernel << reproducer(call);
  }
  return testing::AssertionSuccess();
}

bool is_uncovered(const Error& error) {
  return std::string_view(error.what()).find("do not cover") != std::string_view::npos;
}

}  // namespace halfpixel::test
