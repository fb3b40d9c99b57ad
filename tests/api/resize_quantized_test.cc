// R8 on inputs whose answers are known apart from the reference, on the reference and each target.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "support/host.h"
#include "support/kernel_runs.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum ResizeMode;
using Numbers = std::vector<double>;
using Side = std::optional<Quantization>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

ResizeOptions with(ResizeOptions options, Side from, Side to,
                   std::optional<ElementType> type = {}) {
  options.input_quantization = from;
  options.output_quantization = to;
  options.output_type = type;
  return options;
}

// n samples give 2n − 1: each, and the midpoints between them.
ResizeOptions midpoints(std::int64_t n) {
  return {.sizes = {(2 * n) - 1},
          .mode = linear,
          .coordinate_transformation_mode = CoordinateTransformation::align_corners};
}

void expect(const Tensor& input, const ResizeOptions& options, const Numbers& values) {
  const Tensor expected = vector_of(options.output_type.value_or(input.type), values);
  EXPECT_TRUE(same_bits(reference_resize(input, options), expected))
      << reproducer({input, options});
  EXPECT_TRUE(kernels_give({input, options}, expected));
}

TEST(R8, TiesGoToEvenBeforeTheZeroPointIsAdded) {
  const Tensor input = vector_of(uint8, {10, 11, 12});
  expect(input, midpoints(3), {10, 10, 11, 12, 12});
  expect(input, with(midpoints(3), {{0.1, 4}}, {{0.1, 4}}), {10, 10, 11, 12, 12});
  expect(input, with(midpoints(3), {{0.1, 3}}, {{0.1, 3}}), {10, 11, 11, 11, 12});
}

TEST(R8, RoundsOnce) {
  // Rounding the midpoint in the input's steps first would give 0.
  expect(vector_of(uint8, {0, 1}), with(midpoints(2), {{1, 0}}, {{0.125, 0}}), {0, 4, 8});
  // 2^24 + 1 is not a float32, but three times it has a nearer one than 3 · 2^24.
  expect(vector_of(int32, {0x1p24 + 1}), with({.scales = {1}}, {{3, 0}}, {}, float32),
         {(3 * 0x1p24) + 4});
}

TEST(R8, ScalesKeepTheirStoredValues) {
  // As tenths these would be the ties 2.5 and 7.5; the stored 0.1 is a little more.
  expect(vector_of(int8, {25, 75, -25}), with({.scales = {1}}, {{0.1F, 0}}, {{1, 0}}), {3, 8, -3});
  expect(vector_of(int8, {25, 75, -25}), with({.scales = {1}}, {{1, 0}}, {{10, 0}}), {2, 8, -2});
}

TEST(R8, NearestCopiesOnlyBetweenEqualParameters) {
  const Tensor input = vector_of(uint8, {0, 9, 255});
  for (const ResizeMode mode : {nearest, linear}) {
    const ResizeOptions same_size{.scales = {1}, .mode = mode};
    expect(input, with(same_size, {{0.3, 7}}, {{0.3, 7}}), {0, 9, 255});
    expect(input, with(same_size, {{0.3, 7}}, {{0.3, 9}}), {2, 11, 255});
    expect(input, with(same_size, {{1, 7}}, {{2, 7}}), {3, 8, 131});
  }
  expect(input, with({.scales = {2}}, {{1, 128}}, {{1, 0}}, int8),
         {-128, -128, -119, -119, 127, 127});
  // Every output of this has one tap.
  expect(input, with({.sizes = {1}, .mode = linear}, {{2, 0}}, {{1, 0}}), {18});
}

TEST(R8, EitherSideMayBeReal) {
  expect(vector_of(uint8, {0, 4, 5}), with(midpoints(3), {{0.5, 4}}, {}, float32),
         {-2, -1, 0, 0.25, 0.5});
  expect(vector_of(float32, {-2, 0.5, 300}), with(midpoints(3), {}, {{0.5, 4}}, uint8),
         {0, 2, 5, 255, 255});
  expect(vector_of(float32, {kInfinity, -kInfinity, std::nan("")}),
         with({.scales = {1}}, {}, {{0.5, 4}}, int8), {127, -128, -128});
}

TEST(R8, ZeroPointsSpanThirtyTwoBits) {
  expect(vector_of(int32, {-0x1p31, 0x1p31 - 1}),
         with(midpoints(2), {{1, 0x7fffffff}}, {{1, 0xffffffff}}, uint32),
         {0, 0x1p31 - 1, 0x1p32 - 1});
}

TEST(R8, TheExtrapolationValueIsReal) {
  const auto cropped = [](float value) {
    return ResizeOptions{
        .sizes = {3},
        .roi = {-1, 1},
        .coordinate_transformation_mode = CoordinateTransformation::tf_crop_and_resize,
        .extrapolation_value = value};
  };
  const Tensor input = vector_of(uint8, {10, 20});
  expect(input, with(cropped(0), {{3, 7}}, {{3, 7}}), {7, 10, 20});
  expect(input, with(cropped(7.5), {{3, 7}}, {{3, 7}}), {9, 10, 20});
  expect(input, with(cropped(-100), {{3, 7}}, {{3, 7}}), {0, 10, 20});
  expect(input, with(cropped(7.5), {{3, 7}}, {}, float32), {7.5, 9, 39});
}

// Each odd output is a tie in the output's steps, or a hair from one, whichever method meets it.
TEST(R8, ConstructedTies) {
  constexpr std::int64_t kCount = 100;
  for (const ElementType type : {uint8, int16, int32, uint32}) {
    for (const double step : {1.0, 3.0, 7.0, 1048577.0}) {
      for (const int nudge : {-1, 0, 1}) {
        Numbers samples;
        Numbers expected;
        for (int i = 0; i < kCount; ++i) samples.push_back(i + 5);
        for (int half = 0; half < (2 * kCount) - 1; ++half) {
          // Three output steps to an input step.
          const int floor = 3 * half / 2;
          const bool up = half % 2 == 1 && (nudge == 0 ? floor % 2 == 1 : nudge > 0);
          expected.push_back(floor + (up ? 1 : 0) + 1);
        }
        const double scale = std::nextafter(3 * step, (3 * step) + nudge);
        expect(vector_of(type, samples), with(midpoints(kCount), {{scale, 5}}, {{step, 1}}),
               expected);
      }
    }
  }
}

TEST(R8, RefusesBadParameters) {
  const auto refused = [](ElementType type, const ResizeOptions& options, std::string_view words) {
    return refuses([&] { resize_output({type, {4}}, options); }, words);
  };
  const ResizeOptions plain{.scales = {2}};
  for (const double scale : {0.0, -1.0, kInfinity, std::nan("")}) {
    EXPECT_TRUE(refused(uint8, with(plain, {{scale, 0}}, {}), "finite and greater than 0 (R8)"));
    EXPECT_TRUE(refused(uint8, with(plain, {}, {{scale, 0}}), "the output's scale is"));
  }
  EXPECT_TRUE(
      refused(uint8, with(plain, {{1, -1}}, {}),
              "resize: the input's zero point is -1; for uint8 it must be from 0 to 255 (R8)"));
  EXPECT_TRUE(refused(uint8, with(plain, {}, {{1, 128}}, int8), "from -128 to 127"));
  for (const ElementType type : {float32, int64, boolean, complex64}) {
    EXPECT_THROW(resize_output({type, {4}}, with(plain, {{1, 0}}, {})), TypeError);
    EXPECT_TRUE(refused(type, with(plain, {}, {{1, 0}}), "integer type of at most 32 bits (R8)"));
  }
}

TEST(Resize, RefusesTheTypesThatServeQuantizationOnly) {
  for (const ElementType type : {int4, uint2, float8e4m3fn, float8e8m0, float6e2m3, float4e2m1}) {
    EXPECT_THROW(resize_output({type, {4}}, {.scales = {2}}), TypeError);
    EXPECT_TRUE(
        refuses([&] { resize_output({float32, {4}}, {.scales = {2}, .output_type = type}); },
                "serves quantization only"));
  }
}

}  // namespace
}  // namespace halfpixel::test
