// The kernels that keep rows in registers, on tensors of several tiles. The plain target has none
// of them, and other tests hold it to the reference.
#include <gtest/gtest.h>

#include <array>

#include "support/kernel_runs.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum ResizeMode;

testing::AssertionResult targets_agree(const ResizeCase& resize) {
  constexpr std::array kSettings{RunSetting{1, Edge::end}, RunSetting{3, Edge::start, 1}};
  return kernels_give(resize, run_on(cpu::runnable_targets().back(), resize).output, kSettings);
}

ResizeOptions filter_options(Random& random, const Shape& sizes) {
  using enum CoordinateTransformation;
  constexpr std::array kTransformations{half_pixel, align_corners, asymmetric, tf_crop_and_resize};
  return {.sizes = sizes,
          .axes = {0, 1},
          .roi = {0.1, random.one_in(2) ? 0.9 : -0.1, 0.8, 0.4},
          .mode = random.one_in(2) ? linear : cubic,
          .coordinate_transformation_mode = random.pick(kTransformations),
          .exclude_outside = random.one_in(2)};
}

TEST(Streams, FewTapsIntoBytes) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::int64_t channels = random.pick(std::array{1, 1, 2, 3, 3, 4, 7, 64, 96});
    const Shape shape{1 + random.below(70), 1 + random.below(2 + (300 / channels)), channels};
    const auto size = [&](std::int64_t n) {
      return random.one_in(2) ? n * (2 + random.below(2)) : 1 + random.below(3 * n);
    };
    ResizeOptions options = filter_options(random, {size(shape[0]), size(shape[1])});
    options.output_type = random.one_in(2) ? uint8 : int8;
    const ElementType type = random.one_in(5) ? int16 : random.one_in(2) ? uint8 : int8;
    if (random.one_in(3)) {
      options.input_quantization = {0.5, random.below(100)};
      options.output_quantization = {random.one_in(2) ? 0.5 : 0.7, random.below(100)};
    }
    ASSERT_TRUE(targets_agree(generated_case(type, shape, random.pick(kAllData), trial, options)));
  }
}

// Some strip's outputs read a single pixel at the end of the input, so it has room for no more
// taps.
TEST(Streams, AShortStripOfManyChannelsReadsNothingPastTheInput) {
  for (const std::int64_t channels : {80, 96, 112}) {
    const ResizeOptions options{
        .sizes = {63, 841},
        .axes = {0, 1},
        .roi = {0, 89.0 / 512, 1, 509.0 / 512},
        .mode = cubic,
        .coordinate_transformation_mode = CoordinateTransformation::tf_crop_and_resize};
    EXPECT_TRUE(
        targets_agree(generated_case(uint8, {32, 513, channels}, Data::ordinary, 1, options)));
  }
}

TEST(Streams, ShrinkingWithAntialias) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const Shape shape{2 + random.below(250), 1 + random.below(90), 1 + random.below(4)};
    ResizeOptions options =
        filter_options(random, {1 + random.below(shape[0]), 1 + random.below(shape[1])});
    options.antialias = true;
    const ElementType type = random.pick(std::array{uint8, uint8, int16, float16, float32, int32});
    ASSERT_TRUE(targets_agree(generated_case(type, shape, random.pick(kAllData), trial, options)));
  }
}

// Doubling by the cubic has weights over 2^16, so 8-bit sums fit float32 only once they are
// centred. Squares of two by two put 255 under all the weights of one sign.
TEST(Streams, TheLargestSumsOfADoublingCubicAreExact) {
  for (const std::int64_t zero_point : {0, 1, 128, 255}) {
    const Quantization quantization{1, zero_point};
    ResizeCase resize = generated_case(uint8, {12, 40}, Data::ordinary, 1,
                                       {.scales = {2, 2},
                                        .mode = cubic,
                                        .input_quantization = quantization,
                                        .output_quantization = quantization});
    for (std::size_t at = 0; at < resize.input.bytes.size(); ++at) {
      const std::byte noise = resize.input.bytes[at] & std::byte{1};
      resize.input.bytes[at] = ((at / 80) + (at / 2)) % 2 == 0 ? noise : ~noise;
    }
    EXPECT_TRUE(kernels_match_reference(resize));
  }
}

}  // namespace
}  // namespace halfpixel::test
