// The preprocessor and profiles in C, against the typed Resize in C++.
#include "halfpixel/preprocess.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "halfpixel/c_api.h"
#include "halfpixel/resize.h"

namespace halfpixel {
namespace {

class Preprocessing : public testing::TestWithParam<const char*> {
 protected:
  Preprocessing() {
    for (std::size_t i = 0; i < pixels_.size(); ++i) {
      pixels_[i] = static_cast<std::uint8_t>(i * i % 251);
    }
    resize(pixels_.data(), {ElementType::uint8, shape_},
           {.sizes = resized_shape_,
            .mode = ResizeMode::linear,
            .like = Convention::profile(GetParam())},
           resized_.data());
  }

  const Shape shape_{101, 150, 3};
  const Shape resized_shape_{40, 59, 3};
  std::vector<std::uint8_t> pixels_ = std::vector<std::uint8_t>(45450);
  std::vector<std::uint8_t> resized_ = std::vector<std::uint8_t>(7080);
  const halfpixel_input picture_{pixels_.data(), {HALFPIXEL_UINT8, 3, shape_.data(), nullptr}};
};

TEST_P(Preprocessing, KeepsTheMiddleOfTheResizedPicture) {
  const std::vector<halfpixel_setting> settings{{"like", GetParam()}, {"resize", "shortest_edge"},
                                                {"size", "40"},       {"crop", "36,30"},
                                                {"dtype", "uint8"},   {"layout", "hwc"}};
  halfpixel_preprocessor* plan = nullptr;
  ASSERT_EQ(halfpixel_preprocessor_create(settings.data(), 6, &plan), HALFPIXEL_OK);
  Shape shape(4);
  std::vector<std::uint8_t> kept(3240);
  halfpixel_output batch{kept.data(), {0, 4, shape.data(), nullptr}};
  ASSERT_EQ(halfpixel_preprocessor_output(plan, &picture_, 1, &batch.layout.type, shape.data()),
            HALFPIXEL_OK);
  ASSERT_EQ(shape, (Shape{1, 36, 30, 3}));
  ASSERT_EQ(halfpixel_preprocessor_run(plan, &picture_, 1, &batch, nullptr), HALFPIXEL_OK);
  halfpixel_preprocessor_destroy(plan);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    ASSERT_EQ(kept[i], resized_[((((i / 90) + 2) * 59 + 14) * 3) + (i % 90)]) << i;
  }
}

TEST_P(Preprocessing, AProfileTakesItsOwnDefaultsInC) {
  halfpixel_convention* like = nullptr;
  ASSERT_EQ(halfpixel_convention_profile(GetParam(), &like), HALFPIXEL_OK);
  halfpixel_resize_options options = halfpixel_resize_defaults();
  options.mode = HALFPIXEL_LINEAR;
  options.sizes = resized_shape_.data();
  options.sizes_count = 3;
  options.like = like;
  std::vector<std::uint8_t> y(resized_.size());
  const halfpixel_output output{y.data(), {HALFPIXEL_UINT8, 3, resized_shape_.data(), nullptr}};
  EXPECT_EQ(halfpixel_resize(&picture_, &options, &output, nullptr), HALFPIXEL_OK);
  halfpixel_convention_destroy(like);
  EXPECT_EQ(y, resized_);
}

INSTANTIATE_TEST_SUITE_P(Packages, Preprocessing, testing::Values("pillow", "opencv", "pytorch"));

// Planes of float32 come from arithmetic in vectors, and pixels from the table.
TEST(Preprocessor, PlanesHaveTheBitsOfPixels) {
  for (const char* const rescale : {"none", "divide", "multiply", "multiply_float64", "fused"}) {
    for (const std::int64_t width : {1, 9, 10, 17, 256}) {
      const auto count = static_cast<std::size_t>(2 * width);
      std::vector<std::uint8_t> pixels(3 * count);
      std::iota(pixels.begin(), pixels.end(), 0);
      const std::array picture{TensorView{pixels.data(), {ElementType::uint8, {2, width, 3}}}};
      const auto in_layout = [&](const char* layout) {
        const Preprocessor plan({{"rescale", rescale},
                                 {"mean", "0.485,0.456,0.406"},
                                 {"std", "0.229,1,0.225"},
                                 {"order", "bgr"},
                                 {"layout", layout}});
        std::vector<std::uint32_t> bits(3 * count);
        plan.run(picture, bits.data(), plan.output(picture));
        return bits;
      };
      const auto planes = in_layout("chw");
      const auto expected = in_layout("hwc");
      for (std::size_t i = 0; i < expected.size(); ++i) {
        ASSERT_EQ(planes[(i % 3 * count) + (i / 3)], expected[i]) << rescale << ", " << width;
      }
    }
  }
}

TEST(PreprocessorPlan, SurvivesItsTextAndNamesAMissingFile) {
  const Preprocessor plan({{"resize", "inside"}, {"size", "64"}, {"crop", "64"}});
  const Placement placement = Preprocessor::from_text(plan.text()).placement(100, 200);
  EXPECT_EQ((Shape{placement.top, placement.left, placement.height, placement.width}),
            (Shape{16, 0, 32, 64}));
  halfpixel_preprocessor* loaded = nullptr;
  EXPECT_EQ(halfpixel_preprocessor_load("no-such-plan", &loaded), HALFPIXEL_INVALID_ARGUMENT);
  EXPECT_NE(std::string(halfpixel_last_error()).find("no-such-plan cannot be read"),
            std::string::npos);
}

}  // namespace
}  // namespace halfpixel
