// Tensors that span many tiles. The reference is too slow for the whole of them, so it judges a
// sample, and all targets and thread counts must agree on the rest.
#include <gtest/gtest.h>

#include <array>
#include <string>

#include "core/element_type.h"
#include "operators/resize/reference/resize.h"
#include "support/kernel_runs.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum ResizeMode;

testing::AssertionResult sample_matches_reference(const ResizeCase& resize, int samples) {
  const Tensor output = run_on(cpu::runnable_targets().back(), resize).output;
  Tensor expected = output;
  Random random(1);
  for (int sample = 0; sample < samples; ++sample) {
    Shape index;
    std::int64_t position = 0;
    for (const std::int64_t length : output.shape) {
      index.push_back(random.one_in(4) ? random.below(2) * (length - 1) : random.below(length));
      position = (position * length) + index.back();
    }
    reference::resize_element(resize.input.bytes.data(), resize.input.layout(), resize.options,
                              index, &expected.bytes[position * facts_of(output.type).bytes()]);
  }
  constexpr std::array kSettings{RunSetting{1, Edge::end}, RunSetting{7, Edge::start, 1}};
  return kernels_give(resize, expected, kSettings);
}

struct Geometry {
  const char* name;
  Shape shape;
  ResizeOptions options;
};

std::vector<Geometry> geometries() {
  using enum CoordinateTransformation;
  return {
      {"doubled", {2, 150, 700}, {.scales = {1, 2, 2}, .mode = linear}},
      {"halved", {600, 1100}, {.scales = {0.5, 0.5}, .mode = linear}},
      {"thumbnail", {375, 500, 3}, {.sizes = {224, 224, 3}, .mode = linear, .antialias = true}},
      {"cubic_thumbnail",
       {701, 933},
       {.sizes = {97, 131}, .mode = cubic, .antialias = true, .cubic_coeff_a = -0.5}},
      {"cubic_rgba", {90, 333, 4}, {.sizes = {131, 601, 4}, .mode = cubic}},
      {"corners",
       {2, 65, 65},
       {.sizes = {2, 513, 513}, .mode = linear, .coordinate_transformation_mode = align_corners}},
      {"wide", {9, 9001}, {.sizes = {14, 12007}, .mode = cubic, .exclude_outside = true}},
      {"tall", {5003, 7}, {.sizes = {7001, 11}, .mode = linear}},
      {"taller_and_narrower",
       {120, 3000},
       {.sizes = {700, 190}, .mode = linear, .antialias = true}},
      {"many_channels", {20, 23, 300}, {.sizes = {31, 40, 300}, .mode = linear}},
      {"many_planes", {700, 7, 7}, {.sizes = {700, 14, 13}, .mode = linear}},
      {"volume", {30, 41, 90}, {.sizes = {47, 29, 150}, .mode = linear}},
      {"nearest", {300, 701, 3}, {.sizes = {410, 523, 3}}},
      {"nearest_planes", {3, 150, 400}, {.scales = {1, 2, 3}}},
      {"crop",
       {300, 900},
       {.sizes = {260, 1100},
        .roi = {-0.1, 1.05, 0.9, 0.2},
        .mode = linear,
        .coordinate_transformation_mode = tf_crop_and_resize,
        .extrapolation_value = 7}},
      {"awkward_scales",
       {200, 600},
       {.scales = {1.2345678901234567, 0.8765432109876543}, .mode = cubic, .antialias = true}},
  };
}

class Large : public testing::TestWithParam<Geometry> {
 protected:
  static testing::AssertionResult matches(ElementType from, ElementType to, Data data) {
    ResizeOptions options = GetParam().options;
    options.output_type = to;
    return sample_matches_reference(generated_case(from, GetParam().shape, data, 1, options), 150);
  }
};

TEST_P(Large, CommonTypes) {
  EXPECT_TRUE(matches(uint8, uint8, Data::ordinary));
  EXPECT_TRUE(matches(uint8, float32, Data::mask));
  EXPECT_TRUE(matches(float32, float32, Data::ordinary));
  EXPECT_TRUE(matches(float32, float32, Data::relu));
}

TEST_P(Large, OtherTypesAndData) {
  Random random(GetParam().shape[0] + GetParam().shape[1]);
  for (const ElementType type : {float32, random.pick(kRealTypes), random.pick(kRealTypes)}) {
    EXPECT_TRUE(matches(type, type, random.pick(kAllData)));
  }
}

INSTANTIATE_TEST_SUITE_P(, Large, testing::ValuesIn(geometries()),
                         [](const auto& geometry) { return std::string(geometry.param.name); });

TEST(ExtremeRatio, AllOfALongAxisIntoOneOutput) {
  const ResizeOptions options{.sizes = {1}, .axes = {0}, .mode = linear, .antialias = true};
  EXPECT_TRUE(kernels_match_reference(generated_case(uint8, {100000}, Data::ordinary, 1, options)));
  EXPECT_TRUE(
      kernels_match_reference(generated_case(float32, {100000, 5}, Data::binades, 1, options)));
}

TEST(ExtremeRatio, CubicWeightsOfALongAxis) {
  const ResizeOptions options{.sizes = {2, 3}, .mode = cubic, .antialias = true};
  EXPECT_TRUE(
      kernels_match_reference(generated_case(int64, {3, 20011}, Data::ordinary, 1, options)));
}

TEST(ExtremeRatio, OneSampleFillsALongAxis) {
  for (const ResizeMode mode : {nearest, linear, cubic}) {
    for (const ElementType type : {uint8, float32, float64}) {
      const ResizeCase resize =
          generated_case(type, {1}, Data::ordinary, 1, {.sizes = {100000}, .mode = mode});
      EXPECT_TRUE(
          kernels_give(resize, vector_of_bits(type, std::vector(100000, resize.input.bits(0)))));
    }
  }
}

TEST(ExtremeRatio, OneAxisGrowsAsTheOtherShrinks) {
  for (const ElementType type : {uint8, float32}) {
    EXPECT_TRUE(sample_matches_reference(
        generated_case(type, {3, 30000}, Data::ordinary, 1, {.sizes = {30001, 2}, .mode = cubic}),
        200));
    EXPECT_TRUE(sample_matches_reference(
        generated_case(type, {30000, 3}, Data::ordinary, 1, {.sizes = {2, 30001}, .mode = cubic}),
        200));
  }
}

}  // namespace
}  // namespace halfpixel::test
