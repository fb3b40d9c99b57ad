// Both quantization kernels, the dense one and that for any layout, on every short code.
#include "core/element_type.h"
#include "cuda/device_runs.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

class CudaQuantize : public OnDevice {
 protected:
  // Vectors need more alignment than one element.
  testing::AssertionResult both_kernels_equal_cpu(QuantizeCase call) {
    const testing::AssertionResult dense = equals_cpu(call);
    call.misalignment = 1;
    return dense ? equals_cpu(call) : dense;
  }
};

TEST_P(CudaQuantize, EverySixteenBitInput) {
  for (const ElementType input : {float16, bfloat16}) {
    const Tensor x = every_code(input);
    for (const ElementType output : kQuantizedTypes) {
      // A scale of 1/2 puts many quotients on ties; the other divides in the input's type.
      ASSERT_TRUE(both_kernels_equal_cpu(quantize_case(
          x, scalar(float32, 0.5), std::nullopt, {.output_type = output, .saturate = false})));
      ASSERT_TRUE(both_kernels_equal_cpu(quantize_case(x, scalar(input, 0.3), scalar(output, 1))));
    }
  }
}

TEST_P(CudaQuantize, EveryCodeIsDequantized) {
  for (const ElementType input : kQuantizedTypes) {
    const Tensor x = every_code(input);
    for (const ElementType scale : kFloatTypes) {
      ASSERT_TRUE(both_kernels_equal_cpu(dequantize_case(x, scalar(scale, 0.3), scalar(input, 1))));
      ASSERT_TRUE(both_kernels_equal_cpu(dequantize_case(x, scalar(scale, -3e-5), std::nullopt)));
    }
  }
}

TEST_P(CudaQuantize, EveryPowerOfTwoAsAScale) {
  const Tensor x = generate(float32, {256, 16}, Data::any_bits, 1);
  for (const ElementType output : kQuantizedTypes) {
    ASSERT_TRUE(both_kernels_equal_cpu(quantize_case(
        x, every_code(float8e8m0), numbers(output, std::vector(256, 1.0)), {.axis = 0})));
  }
}

// Each length ends in another part of a group and of a packed byte.
TEST_P(CudaQuantize, EveryTail) {
  for (const ElementType type : kQuantizedTypes) {
    for (const std::int64_t length : {0, 1, 2, 3, 4, 5, 6, 7, 8, 1023, 1024, 1025, 2050}) {
      const QuantizeCase there = quantize_case(generate(float32, {length}, Data::ordinary, length),
                                               scalar(float32, 0.07F), scalar(type, 1));
      ASSERT_TRUE(equals_cpu(there));
      ASSERT_TRUE(equals_cpu(dequantize_case(reference_answer(there).output, scalar(float32, 0.07F),
                                             scalar(type, 1))));
    }
  }
}

TEST_P(CudaQuantize, EachGranularityIsDense) {
  const Tensor x = generate(float32, {8, 7, 64}, Data::ordinary, 1);
  const std::vector<std::pair<Shape, QuantizeOptions>> granularities{
      {{}, {}},
      {{8}, {.axis = 0}},
      {{64}, {.axis = 2}},
      {{8, 7, 2}, {.axis = 2, .block_size = 32}},
      {{8, 7, 11}, {.axis = 2, .block_size = 6}},
      {{8, 3, 64}, {.axis = 1, .block_size = 3}}};
  for (const auto& [shape, options] : granularities) {
    ASSERT_TRUE(equals_cpu(quantize_case(x, generate(float32, shape, Data::ordinary, 2),
                                         generate(int8, shape, Data::small_whole, 3), options)));
    EXPECT_STREQ(emulator.last_kernel, emulated() ? "dense" : "");
  }
}

// A GPU's threads take several groups only when there is this much to do.
TEST_P(CudaQuantize, EachGranularityOfALargeTensor) {
  const std::int64_t images = emulated() ? 3 : 900;
  const Tensor x = generate(float32, {images, 49, 196}, Data::relu, 1);
  const std::vector<std::pair<Shape, QuantizeOptions>> granularities{
      {{}, {}},
      {{images}, {.axis = 0}},
      {{49}, {.axis = 1}},
      {{196}, {.axis = 2}},
      {{images, 49, 7}, {.axis = 2, .block_size = 28}},
      {{images, 49, 7}, {.axis = 2, .block_size = 32}},
      {{images, 4, 196}, {.axis = 1, .block_size = 14}}};
  for (const auto& [shape, options] : granularities) {
    const Tensor scale = generate(float32, shape, Data::ordinary, 2);
    const Tensor zero_point = generate(int8, shape, Data::small_whole, 3);
    ASSERT_TRUE(equals_cpu(quantize_case(x, scale, zero_point, options)));
    ASSERT_TRUE(equals_cpu(
        dequantize_case(generate(int8, x.shape, Data::ordinary, 4), scale, zero_point, options)));
  }
}

INSTANTIATE_TEST_SUITE_P(, CudaQuantize, OnDevice::names(), OnDevice::label);

}  // namespace
}  // namespace halfpixel::test
