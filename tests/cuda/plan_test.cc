// What the public plans promise besides their results.
#include <gmock/gmock.h>

#include <new>

#include "cuda/device_runs.h"
#include "cuda/kernels/divisor.h"
#include "halfpixel/cuda.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using testing::HasSubstr;

template <class Thrown = Error, class Call>
std::string message_of(const Call& call) {
  try {
    call();
  } catch (const Thrown& error) {
    return error.what();
  }
  return "nothing was thrown";
}

std::string refusal(const TensorLayout& input, const ResizeOptions& options) {
  return message_of([&] { return cuda::ResizePlan(input, options); });
}

cuda::ResizePlan doubling() {
  return {{float32, {2, 2}}, {.sizes = {4, 4}, .mode = ResizeMode::linear}};
}

using CudaPlan = Emulated;

TEST_F(CudaPlan, ARunOnlyLaunchesOnTheCallersStream) {
  const cuda::ResizePlan plan = doubling();
  EXPECT_EQ(plan.output().strides, (Shape{4, 1}));
  const std::array<float, 4> input{0, 4, 8, 12};
  std::array<float, 16> output{};
  auto* const stream = reinterpret_cast<cuda::Stream>(&output);
  plan.run(input.data(), output.data(), stream);
  plan.run(input.data(), output.data(), stream);
  EXPECT_EQ(output[5], 3);
  EXPECT_EQ(emulator.last_stream, stream);
  EXPECT_EQ(emulator.launches, 2);
  EXPECT_EQ(emulator.copies, 1);
  EXPECT_EQ(emulator.waits, 0);
}

TEST_F(CudaPlan, UncoveredCasesAreNamed) {
  constexpr ResizeMode kLinear = ResizeMode::linear;
  EXPECT_EQ(refusal({float64, {2}}, {.sizes = {3}, .mode = kLinear}),
            "resize: the CUDA kernels do not cover interpolating or converting float64, only "
            "uint8, int8, float16, bfloat16 and float32; run this on the CPU");
  EXPECT_THAT(refusal({uint8, {2}}, {.sizes = {3}, .output_type = int32}), HasSubstr("int32"));
  EXPECT_THAT(refusal({uint8, {2, 2, 2, 2}}, {.sizes = {3, 3, 3, 3}}),
              HasSubstr("more than 3 resized axes"));
  EXPECT_THAT(refusal({uint8, {2, 2}}, {.sizes = {1 << 16, 1 << 15}}), HasSubstr("2^31"));
  EXPECT_THAT(refusal({uint8, {2}}, {.sizes = {3}, .like = Convention::profile("pillow")}),
              HasSubstr("a convention's bits"));
  EXPECT_THAT(refusal({uint8, {2}}, {.sizes = {3}, .output_quantization = Quantization{1e-300}}),
              HasSubstr("beyond float64's range"));
  const TensorLayout scattered{
      float32, Shape(11, 2), {1, 3, 9, 27, 81, 243, 729, 2187, 6561, 19683, 59049}};
  EXPECT_THAT(refusal(scattered, {.scales = std::vector(11, 1.0)}), HasSubstr("not contiguous"));
  EXPECT_THAT(message_of([&] { return cuda::QuantizePlan(scattered, {float32}, std::nullopt); }),
              HasSubstr("quantize_linear: the CUDA kernels do not cover more than 8 axes"));
  EXPECT_EQ(emulator.copies, 0);
}

TEST_F(CudaPlan, BadPointersAreRefusedBeforeAnyLaunch) {
  alignas(16) std::array<std::byte, 256> memory{};
  std::byte* const x = memory.data();
  std::byte* const y = x + 64;
  const cuda::ResizePlan resize = doubling();
  EXPECT_THAT(message_of([&] { resize.run(nullptr, y, nullptr); }), HasSubstr("input is a null"));
  EXPECT_THAT(message_of([&] { resize.run(x, y + 2, nullptr); }),
              HasSubstr("output is not aligned to 4 bytes"));
  EXPECT_THAT(message_of([&] { resize.run(x, x + 12, nullptr); }), HasSubstr("overlaps the input"));

  const cuda::DequantizePlan plain({int8, {4}}, {float32}, std::nullopt);
  const cuda::DequantizePlan shifted({int8, {4}}, {float32}, TensorLayout{int8});
  EXPECT_THAT(message_of([&] { plain.run(x, y, nullptr, y, nullptr); }),
              HasSubstr("overlaps the scale"));
  EXPECT_THAT(message_of([&] { plain.run(x, x, x, y, nullptr); }), HasSubstr("made without one"));
  EXPECT_THAT(message_of([&] { shifted.run(x, x, nullptr, y, nullptr); }),
              HasSubstr("zero point is a null"));
  EXPECT_EQ(emulator.launches, 0);
}

TEST_F(CudaPlan, TablesThatDoNotFitAreABadAlloc) {
  emulator.largest_allocation = 10;
  EXPECT_THAT(message_of<std::bad_alloc>(doubling), HasSubstr("the device has no room for"));
}

TEST(CudaDevice, SaysWhyThereIsNone) {
  const std::string message = message_of<cuda::DeviceError>(doubling);
#ifdef HALFPIXEL_CUDA
  if (!message.starts_with("CUDA")) GTEST_SKIP() << "this machine has a GPU";
  EXPECT_THAT(message, testing::ContainsRegex("cannot find a GPU: .*(driver|device)"));
#else
  EXPECT_THAT(message, HasSubstr("built without it; build with -DHALFPIXEL_CUDA=ON"));
#endif
}

TEST(CudaDivisor, IsExactNextToEveryKindOfMultiple) {
  Random random(1);
  for (int i = 0; i < 100000; ++i) {
    const std::int64_t power = std::int64_t{2} << random.below(31);
    const std::int64_t near = i % 2 == 0 ? power - random.below(3) + 1 : 1 + random.below(power);
    const std::int64_t value = std::min(near, cuda::kMostElements);
    const std::int64_t last = cuda::kMostElements / value * value;
    for (const std::int64_t number : {value - 1, value, last - 1, last, cuda::kMostElements}) {
      const auto [quotient, remainder] = cuda::Divisor(value).divide(number);
      ASSERT_EQ(quotient, number / value) << number << " / " << value;
      ASSERT_EQ(remainder, number % value) << number << " % " << value;
    }
  }
}

}  // namespace
}  // namespace halfpixel::test
