// Each Resize kernel on shapes of several blocks, and on data that no estimate can round.
#include <cmath>
#include <utility>

#include "core/element_type.h"
#include "cuda/device_runs.h"
#include "cuda/kernels/portable.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum ResizeMode;

constexpr std::array kFilteredTypes{uint8, int8, float16, bfloat16, float32};

class CudaResize : public OnDevice {
 protected:
  // Only the emulator counts.
  cuda::Tally checked_run(const ResizeCase& resize) {
    cuda::tally = {};
    EXPECT_TRUE(equals_cpu(resize));
    return cuda::tally;
  }
};

struct Sample {
  const char* kernel;
  Shape shape;
  ResizeOptions options;
};

std::vector<Sample> samples() {
  const auto to = [](Shape sizes, ResizeMode mode, bool antialias = false) {
    return ResizeOptions{.sizes = std::move(sizes), .mode = mode, .antialias = antialias};
  };
  const auto flipped = [&](Shape sizes, ResizeMode mode, bool antialias = false) {
    ResizeOptions options = to(std::move(sizes), mode, antialias);
    options.coordinate_transformation_mode = CoordinateTransformation::tf_crop_and_resize;
    options.roi = {0.875, 1, 0.125, 0.0625};
    return options;
  };
  return {{"copy", {3, 20, 21}, to({3, 47, 42}, nearest)},
          {"slide", {2, 19, 33}, to({2, 38, 66}, linear)},
          {"slide", {17, 23, 3}, to({41, 37, 3}, cubic)},
          {"slide", {90, 70, 3}, to({37, 31, 3}, linear)},
          {"slide", {5, 4, 600}, to({7, 6, 600}, linear)},
          {"slide", {2, 6, 7, 8}, to({2, 9, 14, 19}, linear)},
          {"tile", {40, 900, 3}, to({9, 101, 3}, linear, true)},
          {"tile", {2, 51, 75}, to({2, 35, 51}, cubic, true)},
          {"tile", {12, 13, 30}, to({5, 4, 7}, linear, true)},
          {"slide", {5, 1000}, to({5, 3001}, linear)},
          {"tile", {2, 3000}, to({2, 9001}, cubic)},
          {"slide", {9, 8400}, to({14, 8400}, linear)},
          {"slide", {20, 24}, to({60, 72}, cubic)},
          {"slide", {30, 40}, flipped({75, 68}, cubic)},
          {"tile", {3, 700}, to({8, 1001}, cubic)},
          {"tile", {2, 40, 2600}, to({2, 13, 501}, linear, true)},
          {"tile", {20, 36, 150}, to({3, 4, 150}, linear, true)},
          {"tile", {40, 2000}, to({20, 50}, linear, true)},
          {"tile", {60, 1200}, flipped({11, 170}, linear, true)},
          {"careful", {3, 5000}, to({2, 2}, linear, true)}};
}

TEST_P(CudaResize, EachKernelOnEachKindOfData) {
  for (const auto& [kernel, shape, options] : samples()) {
    for (const ElementType type : kFilteredTypes) {
      for (const Data data : kAllData) {
        const ResizeCase resize = generated_case(type, shape, data, 1, options);
        ASSERT_TRUE(equals_cpu(resize));
        if (!emulated()) continue;
        ASSERT_STREQ(emulator.last_kernel, kernel) << reproducer(resize);
      }
    }
  }
}

TEST_P(CudaResize, EachKernelOnTensorsThatHoldNoVectors) {
  for (const auto& [kernel, shape, options] : samples()) {
    for (const ElementType type : {uint8, float16, float32}) {
      ResizeCase resize = generated_case(type, shape, Data::ordinary, 1, options);
      resize.misalignment = 1;
      ASSERT_TRUE(equals_cpu(resize));
    }
  }
}

TEST_P(CudaResize, BytesAtAThirdAreCopiedButFloatsAreNot) {
  for (const ElementType type : kFilteredTypes) {
    ASSERT_TRUE(equals_cpu(generated_case(type, {30, 48, 3}, Data::any_bits, 1,
                                          {.sizes = {10, 16, 3}, .mode = linear})));
    if (!emulated()) continue;
    EXPECT_STREQ(emulator.last_kernel, facts_of(type).is_int() ? "copy" : "slide");
  }
}

TEST_P(CudaResize, BytesIntoFloat32) {
  for (auto [kernel, shape, options] : samples()) {
    options.output_type = float32;
    ASSERT_TRUE(equals_cpu(generated_case(uint8, shape, Data::relu, 1, options)));
    options.input_quantization = {0.02F, -3};
    ASSERT_TRUE(equals_cpu(generated_case(int8, shape, Data::ordinary, 1, options)));
  }
}

// A GPU's strips are tall only when there is this much to do.
TEST_P(CudaResize, ALargeBatch) {
  const std::int64_t images = emulated() ? 2 : 160;
  for (const ElementType type : {uint8, float32}) {
    for (const ResizeMode mode : {nearest, linear, cubic}) {
      ASSERT_TRUE(equals_cpu(generated_case(type, {images, 129, 200}, Data::ordinary, 1,
                                            {.sizes = {images, 258, 513}, .mode = mode})));
    }
  }
}

TEST_P(CudaResize, EveryPairOfShortLengths) {
  for (std::int64_t n = 1; n <= 9; ++n) {
    for (std::int64_t m = 1; m <= 18; ++m) {
      for (const ResizeMode mode : {nearest, linear, cubic}) {
        const ResizeOptions options{.sizes = {19 - m, m}, .mode = mode, .antialias = n % 2 == 0};
        for (const ElementType type : {uint8, float16, float32}) {
          ASSERT_TRUE(equals_cpu(generated_case(type, {10 - n, n}, Data::small_whole, m, options)));
        }
      }
    }
  }
}

// Equal rows of consecutive values of the type. Doubling puts each odd output midway between two,
// and the scale down the columns has a denominator of 50 bits, so no machine type holds the sums.
ResizeCase midpoints(ElementType type, double row_scale) {
  constexpr std::int64_t kColumns = 96;
  ResizeCase resize{Tensor(type, {12, kColumns}),
                    {.scales = {std::nextafter(1.5, 2.0), row_scale},
                     .mode = linear,
                     .coordinate_transformation_mode = CoordinateTransformation::asymmetric},
                    "midpoints"};
  const std::uint64_t first = facts_of(type).is_float() ? bits_of(1.25, type) : 16;
  for (std::int64_t i = 0; i < resize.input.numbers(); ++i) {
    resize.input.set_bits(i, first + (i % kColumns));
  }
  return resize;
}

TEST_P(CudaResize, TiesAndNearTiesAreSettledExactly) {
  for (const ElementType type : kFilteredTypes) {
    for (const double scale : {2.0, std::nextafter(2.0, 1.0), std::nextafter(2.0, 3.0)}) {
      const ResizeCase resize = midpoints(type, scale);
      EXPECT_GE(checked_run(resize).settled, emulated() ? 100 : 0) << reproducer(resize);
    }
  }
}

// The mean of four samples, of which three make a tie and the last is far below any estimate.
TEST_P(CudaResize, ATinySampleDecides) {
  for (const ElementType type : {bfloat16, float32}) {
    const double half_place = std::ldexp(1.0, -facts_of(type).precision);
    for (const double tiny : {0x1p-126, -0x1p-126}) {
      const ResizeCase resize{tensor_of(type, {2, 2}, {1024, 1024 * half_place, 0, tiny}),
                              {.sizes = {1, 1}, .mode = linear}};
      EXPECT_GE(checked_run(resize).settled, emulated() ? 1 : 0) << reproducer(resize);
    }
  }
}

// Each spread of exponents, up to and past the last at which a sum of four is exact.
TEST_P(CudaResize, ASmallSampleBreaksATie) {
  for (int spread = 0; spread < 70; ++spread) {
    for (const double sign : {1.0, -1.0}) {
      const double small = std::ldexp(1 + 0x1p-23, -spread);
      const std::vector values{2 - 0x1p-23, 1 + 0x1p-22, sign * small,
                               -sign * std::ldexp(1, -spread)};
      ASSERT_TRUE(equals_cpu(
          ResizeCase{tensor_of(float32, {2, 2}, values), {.sizes = {1, 1}, .mode = linear}}));
    }
  }
}

TEST_P(CudaResize, EverydayDataSeldomLeavesTheFastPath) {
  for (const auto& [kernel, shape, options] : samples()) {
    if (kernel == std::string_view("careful")) continue;
    for (const ElementType type : {uint8, float16, float32}) {
      for (const Data data : {Data::ordinary, Data::constant, Data::relu}) {
        const ResizeCase resize = generated_case(type, shape, data, 2, options);
        const std::int64_t outputs = 2 * Tensor(type, options.sizes).elements();  // In two runs.
        EXPECT_LE(checked_run(resize).careful, outputs / 100) << reproducer(resize);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, CudaResize, OnDevice::names(), OnDevice::label);

}  // namespace
}  // namespace halfpixel::test
