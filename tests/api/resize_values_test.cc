// Small inputs whose answers are known apart from the reference, on the reference and each target.
// Most are inputs on which some runtime goes wrong.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "support/kernel_runs.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum ResizeMode;
using enum CoordinateTransformation;
using Numbers = std::vector<double>;

constexpr double kInf = std::numeric_limits<double>::infinity();

class Values : public OnTarget {
 protected:
  void SetUp() override {
    if (GetParam() != "reference") OnTarget::SetUp();
  }

  Tensor resized(const Tensor& input, const ResizeOptions& options) {
    if (GetParam() == "reference") return reference_resize(input, options);
    const ResizeCase resize{input, options};
    Tensor output = run_on(target(), resize).output;
    EXPECT_TRUE(target_gives(target(), resize, output));
    return output;
  }

  void expect(const Tensor& input, const ResizeOptions& options, const Numbers& values) {
    const Tensor output = resized(input, options);
    EXPECT_TRUE(same_bits(output, tensor_of(output.type, output.shape, values)))
        << reproducer({input, options});
  }
};

TEST_P(Values, IntegersRoundToNearestEven) {
  Numbers quadrants;
  for (int i = 0; i < 100; ++i) quadrants.push_back((i / 50) ^ (i % 10 / 5));
  expect(tensor_of(uint8, {2, 2}, {0, 1, 1, 0}), {.scales = {5, 5}, .mode = linear}, quadrants);
  expect(vector_of(uint8, {0, 1, 2, 3}),
         {.sizes = {7}, .mode = linear, .coordinate_transformation_mode = align_corners},
         {0, 0, 1, 2, 2, 2, 3});
  expect(vector_of(uint8, {0, 0, 255, 255}), {.sizes = {8}, .mode = cubic},
         {0, 0, 0, 58, 197, 255, 255, 255});
}

TEST_P(Values, AConstantStaysConstant) {
  expect(tensor_of(uint8, {7, 7}, Numbers(49, 255)), {.sizes = {23, 23}, .mode = linear},
         Numbers(529, 255));
  expect(tensor_of(int8, {8, 8}, Numbers(64, -100)),
         {.sizes = {3, 3}, .mode = linear, .antialias = true}, Numbers(9, -100));
}

TEST_P(Values, RoundsOnlyOnce) {
  const Tensor image = resized(
      tensor_of(uint8, {2, 2}, {200, 201, 201, 201}),
      {.sizes = {242, 274}, .mode = linear, .coordinate_transformation_mode = align_corners});
  EXPECT_EQ(image.bits((113 * 274) + 16), 201);
  EXPECT_EQ(
      resized(vector_of(float16, {1 + 0x3p-10, 0x1p-24}), {.scales = {2}, .mode = linear}).bits(1),
      bits_of(0.75244, float16));
}

TEST_P(Values, AScaleThatIsNotWhole) {
  const Numbers output =
      resized(ramp({1, 1, 3, 3}), {.scales = {1, 1, 2.5, 2.5}, .nearest_mode = NearestMode::floor})
          .values();
  ASSERT_EQ(output.size(), 49);
  EXPECT_EQ(Numbers(output.begin(), output.begin() + 7), (Numbers{0, 0, 0, 0, 1, 1, 2}));
  expect(ramp({10}),
         {.scales = {0.6F},
          .coordinate_transformation_mode = asymmetric,
          .nearest_mode = NearestMode::floor},
         {0, 1, 3, 5, 6, 8});
  expect(vector_of(float32, {1, 2, 3, 4}),
         {.scales = {0.6F}, .mode = linear, .coordinate_transformation_mode = align_corners},
         {1, 4});
  expect(vector_of(float32, {0, 10, 20, 30}), {.scales = {1.2F}, .mode = linear},
         {0, 7.5, 95.0 / 6, 145.0 / 6});
  EXPECT_EQ(resized(ramp({640}), {.scales = {0.7F}}).shape, Shape{448});
  EXPECT_EQ(resized(ramp({706}), {.scales = {224.0F / 706}}).shape, Shape{224});
}

TEST_P(Values, AnyAxisMayBeResized) {
  expect(tensor_of(float32, {1, 1, 1, 1}, {1}), {.sizes = {1, 2, 2, 1}, .mode = linear},
         {1, 1, 1, 1});
  const Numbers output =
      resized(ramp({1, 2, 4, 4}), {.sizes = {1, 4, 8, 8}, .mode = linear}).values();
  EXPECT_EQ(output.at(64 + 8 + 1), (16 + 4 + 1) / 4.0);
  EXPECT_EQ(output.at(255), 31);
}

TEST_P(Values, IndicesAreExact) {
  using enum NearestMode;
  expect(ramp({2}), {.sizes = {4}, .coordinate_transformation_mode = asymmetric}, {0, 0, 1, 1});
  expect(ramp({3}),
         {.sizes = {9},
          .coordinate_transformation_mode = asymmetric,
          .nearest_mode = round_prefer_ceil},
         {0, 0, 1, 1, 1, 2, 2, 2, 2});
  expect(ramp({14}),
         {.sizes = {2}, .coordinate_transformation_mode = asymmetric, .nearest_mode = floor},
         {0, 7});
  expect(ramp({20}), {.sizes = {6}, .nearest_mode = round_prefer_ceil}, {1, 5, 8, 11, 15, 18});
  expect(ramp({5}),
         {.scales = {0.6}, .coordinate_transformation_mode = asymmetric, .nearest_mode = opset10},
         {0, 2, 4});
  expect(ramp({2}),
         {.scales = {1.5}, .coordinate_transformation_mode = asymmetric, .nearest_mode = opset10},
         {0, 0, 1});
  EXPECT_EQ(resized(ramp({7}), {.sizes = {17}, .mode = linear}).values().at(8), 3);
}

TEST_P(Values, TwoNearestConventionsDiffer) {
  const Numbers centres =
      resized(ramp({26}), {.sizes = {64}, .nearest_mode = NearestMode::round_prefer_ceil}).values();
  const Numbers corners = resized(ramp({26}), {.sizes = {64},
                                               .coordinate_transformation_mode = asymmetric,
                                               .nearest_mode = NearestMode::floor})
                              .values();
  EXPECT_EQ(std::inner_product(centres.begin(), centres.end(), corners.begin(), 0, std::plus{},
                               std::not_equal_to{}),
            12);
}

TEST_P(Values, OneOutputUnderPytorchHalfPixel) {
  expect(vector_of(float32, {1, 2, 3, 4}),
         {.sizes = {1}, .mode = cubic, .coordinate_transformation_mode = pytorch_half_pixel}, {1});
}

TEST_P(Values, Crops) {
  expect(tensor_of(float32, {3, 4}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}),
         {.sizes = {2, 2},
          .roi = {0, 0, 1, 1},
          .coordinate_transformation_mode = tf_crop_and_resize,
          .keep_aspect_ratio_policy = AspectRatioPolicy::not_larger},
         {1, 4, 9, 12});
  const auto crop = [](float fill) {
    return ResizeOptions{.sizes = {2},
                         .roi = {1, 2},
                         .coordinate_transformation_mode = tf_crop_and_resize,
                         .extrapolation_value = fill};
  };
  expect(vector_of(uint8, {5, 7}), crop(2.5), {7, 2});
  expect(vector_of(int8, {5, 7}), crop(NAN), {7, -128});
  expect(vector_of(float32, {5, 7}), crop(-0.0F), {7, 0});
  expect(vector_of(float16, {5, 7}), crop(-NAN), {7, NAN});
  expect(vector_of(boolean, {0, 0}), crop(0.25), {0, 1});
  expect(tensor_of(complex64, {2}, {1, 2, 3, 4}), crop(9), {3, 4, 9, 0});
}

TEST_P(Values, NonFiniteSamples) {
  const Tensor spike = vector_of(float32, {1, kInf, 3});
  expect(spike, {.scales = {2}}, {1, 1, kInf, kInf, 3, 3});
  expect(spike, {.sizes = {5}, .mode = cubic, .coordinate_transformation_mode = align_corners},
         {1, kInf, kInf, kInf, 3});
  expect(vector_of(float32, {kInf, 0, 0, 0}), {.sizes = {1}, .mode = cubic}, {-kInf});
  expect(vector_of(float32, {kInf, -kInf}), {.sizes = {1}, .mode = linear}, {NAN});
  expect(vector_of(float32, {NAN, kInf}), {.sizes = {2}, .output_type = int16}, {-32768, 32767});
}

TEST_P(Values, BitsAreCopiedOnlyWhereNothingIsSummed) {
  const Tensor odd = vector_of_bits(float32, {0x80000000, 0xff800001});
  EXPECT_TRUE(same_bits(resized(odd, {.sizes = {2}, .mode = cubic}), odd));
  EXPECT_TRUE(same_bits(resized(odd, {.sizes = {4}}),
                        vector_of_bits(float32, {0x80000000, 0x80000000, 0xff800001, 0xff800001})));
  expect(odd, {.sizes = {4}, .mode = linear}, {0, NAN, NAN, NAN});
  expect(odd, {.sizes = {2}, .output_type = float64}, {0, NAN});
}

TEST_P(Values, ATinyNegativeSumKeepsItsSign) {
  EXPECT_EQ(resized(vector_of(float32, {-0x1p-149, 0}), {.sizes = {1}, .mode = linear}).bits(0),
            0x80000000);
}

TEST_P(Values, ComplexPartsAreResizedApart) {
  expect(tensor_of(complex64, {2}, {1, NAN, 2, 5}),
         {.sizes = {1}, .mode = linear, .output_type = complex128}, {1.5, NAN});
}

TEST_P(Values, EmptyTensors) {
  EXPECT_EQ(resized(ramp({0, 3}), {.sizes = {0, 5}, .mode = cubic}).shape, (Shape{0, 5}));
  EXPECT_EQ(resized(ramp({4, 3}), {.scales = {1e-30, 2}, .mode = linear, .antialias = true}).shape,
            (Shape{0, 6}));
  EXPECT_EQ(resized(ramp({4}), {.sizes = {0}, .mode = linear}).shape, Shape{0});
}

INSTANTIATE_TEST_SUITE_P(Naive, Values, testing::Values("reference"), OnTarget::label);
INSTANTIATE_TEST_SUITE_P(Kernels, Values, OnTarget::names(), OnTarget::label);

}  // namespace
}  // namespace halfpixel::test
