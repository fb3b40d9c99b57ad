#include <gtest/gtest.h>

#include <cmath>

#include "halfpixel/error.h"
#include "operators/resize/spec.h"
#include "support/host.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum ResizeMode;
using enum AspectRatioPolicy;
constexpr auto kCrop = CoordinateTransformation::tf_crop_and_resize;

ResizeSpec read(const Shape& shape, const ResizeOptions& options) {
  return read_resize_options({float32, shape}, options);
}

Shape lengths(const Shape& shape, const ResizeOptions& options) {
  return read(shape, options).output_shape();
}

TEST(R2, LengthFromAScale) {
  EXPECT_EQ(lengths({640, 706, 4, 0}, {.scales = {0.7F, 224.0F / 706, 1e-30, 3}}),
            (Shape{448, 224, 0, 0}));
  // 1/10 gives 99999999, but float32's 0.1 is a little more.
  EXPECT_EQ(lengths({999999999}, {.scales = {0.1F}}), Shape{100000001});
}

TEST(R2, ADeclaredLengthWinsIfSomeReadingGivesIt) {
  EXPECT_EQ(lengths({640, 5}, {.scales = {0.7F, 2}, .declared_shape = {447, -1}}),
            (Shape{447, 10}));
  EXPECT_EQ(lengths({640}, {.scales = {0.7F}, .declared_shape = {448}}), Shape{448});
  EXPECT_EQ(lengths({1}, {.scales = {2.9999999999}, .declared_shape = {3}}), Shape{3});
  EXPECT_TRUE(
      refuses([] { read({640}, {.scales = {0.7F}, .declared_shape = {449}}); }, "gives 449 (R2)"));
  EXPECT_TRUE(refuses([] { read({6}, {.sizes = {4}, .declared_shape = {5}}); }, "gives 5 (R2)"));
  EXPECT_TRUE(refuses([] { read({6}, {.sizes = {4}, .declared_shape = {4, 1}}); }, "rank"));
}

TEST(R2, KeepsTheAspectRatioOnlyWithSizes) {
  EXPECT_EQ(lengths({5, 3, 4},
                    {.sizes = {2, 2}, .axes = {-1, 1}, .keep_aspect_ratio_policy = not_larger}),
            (Shape{5, 2, 2}));
  EXPECT_EQ(lengths({3, 4}, {.sizes = {2, 2}, .keep_aspect_ratio_policy = not_smaller}),
            (Shape{2, 3}));
  EXPECT_EQ(lengths({3, 4}, {.scales = {2, 1}, .keep_aspect_ratio_policy = not_larger}),
            (Shape{6, 4}));
}

TEST(R3, TheResizedLength) {
  EXPECT_EQ(to_text(read({4}, {.scales = {0.6}}).axes[0].resized_length), "2");
  const AxisSpec axis =
      read({3, 4}, {.sizes = {2, 2}, .keep_aspect_ratio_policy = not_larger}).axes[0];
  EXPECT_EQ(to_text(axis.scale), "1/2");
  EXPECT_EQ(to_text(axis.resized_length), "2");
}

TEST(R3, OnlyAScaleOrACropResizesAnAxis) {
  const ResizeSpec spec = read({4, 4, 4}, {.scales = {1, 1, 1.1},
                                           .roi = {0, 0.5, 0, 1, 1, 1},
                                           .coordinate_transformation_mode = kCrop});
  EXPECT_FALSE(spec.axes[0].resized);
  EXPECT_TRUE(spec.axes[1].resized);
  EXPECT_EQ(to_text(spec.axes[1].resized_length), "4");
  EXPECT_TRUE(spec.axes[2].resized);
  EXPECT_FALSE(read({4}, {.sizes = {4}, .coordinate_transformation_mode = kCrop}).axes[0].resized);
}

TEST(ResizeOptions, UnusedAttributesAreIgnored) {
  const ResizeSpec spec =
      read({4}, {.scales = {1}, .roi = {NAN}, .antialias = true, .cubic_coeff_a = INFINITY});
  EXPECT_FALSE(spec.axes[0].resized);
  EXPECT_FALSE(spec.antialias);
}

TEST(ResizeOptions, BadValuesAreNamed) {
  const std::vector<std::pair<ResizeOptions, const char*>> cases{
      {{}, "neither scales nor sizes"},
      {{.scales = {1, 1}, .sizes = {1, 1}}, "both scales and sizes"},
      {{.scales = {1, 0}}, "scales[1] is 0"},
      {{.scales = {-0.7F, 1}}, "scales[0] is -0.7;"},
      {{.scales = {NAN, 1}}, "scales[0] is nan"},
      {{.scales = {INFINITY, 1}}, "scales[0] is inf"},
      {{.scales = {1e300, 1}}, "scales[0] is 1e+300"},
      {{.scales = {1, 1e9}}, "4000000000 long"},
      {{.scales = {1, 1, 1}}, "scales has 3 values but the input has 2 axes"},
      {{.sizes = {1, 1}, .axes = {0}}, "sizes has 2 values but axes names 1 axis"},
      {{.sizes = {1, -2}}, "sizes[1] is -2"},
      {{.sizes = {1, 1LL << 31}}, "2^31 - 1"},
      {{.sizes = {2000000000, 1}, .keep_aspect_ratio_policy = not_smaller}, "2^31 - 1"},
      {{.sizes = {2000000000, 2000000000}}, "overflows"},
      {{.sizes = {2000000000, 1000000}}, "above the limit"},
      {{.sizes = {1, 1}, .axes = {1, -1}}, "repeats axis 1"},
      {{.sizes = {1}, .axes = {2}}, "axes has 2"},
      {{.sizes = {1}, .axes = {-3}}, "axes has -3"},
      {{.sizes = {1, 1}, .roi = {0, 1}, .coordinate_transformation_mode = kCrop}, "roi has 2"},
      {{.sizes = {1, 1}, .roi = {0, 0, 1, NAN}, .coordinate_transformation_mode = kCrop}, "roi[3]"},
      {{.sizes = {1, 1}, .mode = cubic, .cubic_coeff_a = NAN}, "cubic_coeff_a is nan"},
      {{.sizes = {1, 1}, .mode = ResizeMode{5}}, "mode has the unknown value 5"},
      {{.sizes = {1, 1}, .coordinate_transformation_mode = CoordinateTransformation{-1}},
       "value -1"},
      {{.sizes = {1, 1}, .nearest_mode = NearestMode{5}}, "nearest_mode"},
      {{.sizes = {1, 1}, .keep_aspect_ratio_policy = AspectRatioPolicy{3}},
       "keep_aspect_ratio_policy"},
  };
  for (const auto& bad : cases) {
    EXPECT_TRUE(refuses([&] { read({3, 4}, bad.first); }, bad.second)) << bad.second;
  }
  EXPECT_TRUE(refuses([] { read({0}, {.sizes = {1}}); }, "is empty"));
  EXPECT_TRUE(refuses([] { read({}, {.sizes = {1}}); }, "scalar"));
}

TEST(ResizeOptions, BoolAndComplexKeepTheirKind) {
  const auto convert = [](ElementType from, ElementType to, ResizeMode mode) {
    return read_resize_options({from, {2}}, {.sizes = {3}, .mode = mode, .output_type = to});
  };
  EXPECT_NO_THROW(convert(boolean, boolean, nearest));
  EXPECT_NO_THROW(convert(complex64, complex128, cubic));
  EXPECT_THROW(convert(boolean, boolean, linear), TypeError);
  EXPECT_THROW(convert(boolean, uint8, nearest), TypeError);
  EXPECT_THROW(convert(uint8, boolean, nearest), TypeError);
  EXPECT_THROW(convert(complex64, float32, nearest), TypeError);
  EXPECT_THROW(convert(float32, complex64, nearest), TypeError);
  EXPECT_THROW(convert(float32, ElementType{8}, nearest), TypeError);
}

TEST(ResizeOptions, IgnoreTheHostsFloatSettings) {
  const ResizeOptions options{.scales = {2.9999999999, 0x1p-1060}, .declared_shape = {3, 0}};
  const HostileFloatEnvironment host(FE_DOWNWARD);
  EXPECT_EQ(lengths({1, 1}, options), (Shape{3, 0}));
  EXPECT_TRUE(host.unchanged());
}

}  // namespace
}  // namespace halfpixel::test
