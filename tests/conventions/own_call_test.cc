// The profile of a package with its own interface tells what is left out from what is stated.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "halfpixel/resize.h"

namespace halfpixel::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using enum ResizeMode;

Bytes like(const char* profile, const Bytes& x, const Shape& shape, ResizeOptions options) {
  options.like = Convention::profile(profile);
  const TensorLayout input{ElementType::uint8, shape};
  std::size_t count = 1;
  for (const std::int64_t length : resize_output(input, options).shape) count *= length;
  Bytes y(count);
  resize(x.data(), input, options, y.data());
  return y;
}

Bytes halved(const char* profile, ResizeOptions options) {
  options.sizes = {1, 2};
  return like(profile, {0, 100, 200, 250}, {1, 4}, options);
}

TEST(OwnCall, AnAttributeReadsAsItsValue) {
  ResizeOptions options{.antialias = false};
  EXPECT_TRUE(options.mode == nearest && !options.antialias && options.cubic_coeff_a == -0.75);
  EXPECT_TRUE(options.antialias.is_stated());
  EXPECT_FALSE(options.mode.is_stated() || options.cubic_coeff_a.is_stated());
  options.mode = cubic;
  EXPECT_TRUE(options.mode.is_stated());
  EXPECT_EQ(static_cast<int>(options.mode), 2);
}

TEST(OwnCall, WhatIsLeftOutIsThePackages) {
  EXPECT_EQ(halved("pytorch", {}), (Bytes{0, 200}));
  EXPECT_EQ(halved("opencv", {.mode = nearest}), (Bytes{0, 200}));
  EXPECT_EQ(halved("opencv", {}), (Bytes{50, 225}));
  EXPECT_EQ(halved("tflite", {}), (Bytes{50, 225}));
  EXPECT_EQ(halved("pillow", {}), halved("pillow", {.mode = cubic, .cubic_coeff_a = -0.5}));
  EXPECT_EQ(like("pillow", {255, 0, 0, 255, 0, 255, 0, 0}, {1, 2, 4}, {.sizes = {1, 1, 4}}),
            (Bytes{255, 0, 0, 128}));
}

TEST(OwnCall, WhatIsStatedIsHonouredOrRefused) {
  EXPECT_EQ(halved("pillow", {.mode = nearest}), (Bytes{100, 250}));
  EXPECT_EQ(
      halved("pytorch", {.coordinate_transformation_mode = CoordinateTransformation::half_pixel}),
      (Bytes{100, 250}));
  EXPECT_THROW(halved("pillow", {.antialias = false}), Error);
  EXPECT_THROW(halved("pillow", {.cubic_coeff_a = -0.75}), Error);
  EXPECT_THROW(halved("pytorch", {.nearest_mode = NearestMode::round_prefer_floor}), Error);
}

}  // namespace
}  // namespace halfpixel::test
