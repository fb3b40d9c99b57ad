#include "operators/resize/reference/weights.h"

#include <gtest/gtest.h>

#include "support/host.h"

namespace halfpixel::test {
namespace {

using enum CoordinateTransformation;
using enum ResizeMode;

ResizeSpec spec_of(std::int64_t length, const ResizeOptions& options) {
  return read_resize_options({ElementType::float32, {length}}, options);
}

// "0:3/4 1:1/4"
std::string weights_text(std::int64_t length, const ResizeOptions& options, std::int64_t j) {
  const reference::Weights weights = reference::weights(spec_of(length, options), 0, j);
  std::string text;
  for (const reference::Term& term : weights.terms) {
    text += (text.empty() ? "" : " ") + std::to_string(term.sample) + ":" +
            to_text(Fraction(term.weight, weights.denominator));
  }
  return text;
}

TEST(R3, EachTransformation) {
  const auto last_coordinate = [](CoordinateTransformation transformation, double scale) {
    const ResizeSpec spec = spec_of(
        4,
        {.scales = {scale}, .roi = {0.25, 0.75}, .coordinate_transformation_mode = transformation});
    return to_text(reference::coordinate(spec, 0, spec.axes[0].output_length - 1));
  };
  EXPECT_EQ(last_coordinate(half_pixel, 0.6), "2");
  EXPECT_EQ(last_coordinate(half_pixel_symmetric, 0.6), "7/3");
  EXPECT_EQ(last_coordinate(pytorch_half_pixel, 0.6), "2");
  EXPECT_EQ(last_coordinate(asymmetric, 0.6), "5/3");
  EXPECT_EQ(last_coordinate(tf_half_pixel_for_nn, 0.6), "5/2");
  EXPECT_EQ(last_coordinate(align_corners, 0.6), "3");
  EXPECT_EQ(last_coordinate(tf_crop_and_resize, 0.6), "9/4");

  EXPECT_EQ(last_coordinate(half_pixel, 0.25), "3/2");
  EXPECT_EQ(last_coordinate(pytorch_half_pixel, 0.25), "0");
  EXPECT_EQ(last_coordinate(align_corners, 0.25), "0");
  EXPECT_EQ(last_coordinate(tf_crop_and_resize, 0.25), "3/2");
  EXPECT_EQ(last_coordinate(tf_half_pixel_for_nn, 1), "3");
}

TEST(R5, EdgesAreFoldedOrDropped) {
  EXPECT_EQ(weights_text(4, {.sizes = {2}, .mode = linear}, 0), "0:1/2 1:1/2");
  EXPECT_EQ(weights_text(4, {.sizes = {2}, .mode = linear, .antialias = true}, 0),
            "0:1/2 1:3/8 2:1/8");
  EXPECT_EQ(weights_text(
                4, {.sizes = {2}, .mode = linear, .antialias = true, .exclude_outside = true}, 0),
            "0:3/7 1:3/7 2:1/7");
  EXPECT_EQ(weights_text(4, {.sizes = {1}, .mode = cubic}, 0), "0:-3/32 1:19/32 2:19/32 3:-3/32");
}

TEST(R5, ASumOfZeroIsAnError) {
  // At c = -1/4, the only sample has the weight (54 - 3a)/64.
  const ResizeOptions options{
      .sizes = {2}, .mode = cubic, .exclude_outside = true, .cubic_coeff_a = 18};
  EXPECT_TRUE(refuses([&] { weights_text(1, options, 0); }, "sum to zero"));
}

}  // namespace
}  // namespace halfpixel::test
