// Each method that proposes itself gives the answer, whether or not the planner would take it.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>

#include "core/element_type.h"
#include "support/kernel_runs.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum ResizeMode;

// Other tests hold the plain target to the reference, which is too slow for tensors of many tiles.
Tensor plain_answer(const ResizeCase& resize) {
  return run_on(cpu::runnable_targets().back(), resize).output;
}

class Methods : public OnTarget {
 protected:
  testing::AssertionResult all_give(const ResizeCase& resize, const Tensor& expected) {
    for (const std::string& name : proposed_methods(target(), resize)) reached_.insert(name);
    return every_method_gives(target(), resize, expected);
  }

  testing::AssertionResult all_match_reference(const ResizeCase& resize) {
    return all_give(resize, reference_resize(resize.input, resize.options));
  }

  // The plain target has only the methods that need no vectors.
  void expect_reached(std::initializer_list<std::string_view> prefixes) const {
    if (GetParam() == "plain") return;
    for (const std::string_view prefix : prefixes) {
      const auto matches = [&](const std::string& name) { return name.starts_with(prefix); };
      EXPECT_TRUE(std::ranges::any_of(reached_, matches)) << prefix;
    }
  }

 private:
  std::set<std::string> reached_;
};

ResizeCase draw_picture(Random& random, int seed) {
  using enum CoordinateTransformation;
  constexpr std::array kTransformations{half_pixel, half_pixel, asymmetric, align_corners,
                                        tf_crop_and_resize};
  // Over 12, so that most have small denominators.
  constexpr std::array kScales{24, 24, 24, 48, 36, 18, 6, 8, 16, 3};
  const std::int64_t channels = random.pick(std::array{1, 1, 2, 3, 3, 4, 5, 8, 24, 32, 64});
  const bool is_simple = random.one_in(2);
  const auto lengths = [&](std::int64_t most) {
    const std::int64_t length =
        is_simple ? 12 * (1 + random.below(1 + most / 12)) : 1 + random.below(most);
    return std::pair(length, is_simple ? length * random.pick(kScales) / 12
                                       : 1 + random.below(random.one_in(2) ? length : 3 * length));
  };
  const auto [height, new_height] = lengths(50);
  const auto [width, new_width] = lengths(4 + 200 / channels);
  ResizeOptions options{.sizes = {new_height, new_width},
                        .axes = {0, 1},
                        .roi = {0, random.one_in(2) ? 1.0 : 0.25, 1, random.one_in(2) ? 0.0 : 1.25},
                        .mode = random.one_in(3) ? cubic : linear,
                        .coordinate_transformation_mode = random.pick(kTransformations),
                        .antialias = random.one_in(2),
                        .exclude_outside = random.one_in(2)};
  const ElementType type = random.pick(
      std::array{uint8, uint8, int8, int16, float32, float32, float32, float16, bfloat16});
  if (facts_of(type).is_int() && random.one_in(3)) {
    const std::int64_t zero_point = random.below(100);
    options.input_quantization = {0.5, zero_point};
    options.output_quantization =
        random.one_in(3) ? Quantization{0.7, random.below(100)} : Quantization{0.5, zero_point};
  }
  const Data data = random.one_in(3) ? Data::ordinary : random.pick(kAllData);
  return generated_case(type, {height, width, channels}, data, seed, options);
}

TEST_P(Methods, AgreeOnPictures) {
  Random random(3);
  for (int trial = 0; trial < 600; ++trial) {
    const ResizeCase resize = draw_picture(random, trial);
    ASSERT_TRUE(all_give(resize, plain_answer(resize)));
  }
  expect_reached({"rows first (shuffled)", "rows first (shuffled bytes)", "rows first (in order)",
                  "rows first (spread)", "rows first (folded)", "rows first (broadcast)",
                  "rows first (transposed)", "columns first (", "columns first, in bytes",
                  "columns first, scattered", "columns first, by moments", "cells",
                  "pairs (in order)", "pairs (picked)", "short cells (in order)",
                  "short cells (one window)", "short cells (two windows)"});
  if (GetParam() == "avx512") expect_reached({"sliding (shuffled bytes)", "sliding (in order)"});
}

// Samples of 0 to 7 and of 248 to 255 give sums with every remainder, ties among them.
TEST_P(Methods, RoundEveryRemainderOfASmallDenominator) {
  for (const auto& [down, across] : {std::pair{2L, 2L},
                                     {2, 3},
                                     {3, 3},
                                     {3, 5},
                                     {7, 9},
                                     {5, 13},
                                     {6, 21},
                                     {8, 16},
                                     {2, 63},
                                     {2, 64},
                                     {11, 11},
                                     {2, 65}}) {
    for (const std::int64_t zero_point : {0, 1}) {
      ResizeCase resize =
          generated_case(uint8, {3, 7}, Data::small_whole, across,
                         {.sizes = {3 * down, 7 * across},
                          .mode = linear,
                          .coordinate_transformation_mode = CoordinateTransformation::asymmetric,
                          .input_quantization = Quantization{1, zero_point},
                          .output_quantization = Quantization{1, zero_point}});
      EXPECT_TRUE(all_match_reference(resize));
      for (std::byte& sample : resize.input.bytes) sample = ~sample;
      EXPECT_TRUE(all_match_reference(resize));
    }
  }
  expect_reached({"short cells"});
}

// Neighbouring floats make ties at a scale of 2. Beside them is one sample that is ever smaller,
// which passes the limits of pairs and then of float64's exact sums, and decides a tie's rounding.
TEST_P(Methods, LetAFineSampleDecideATie) {
  for (const std::int64_t channels : {1, 32}) {
    for (const int exponent : {-126, -104, -100, 0, 119, 120, 126}) {
      for (int below = 14; below < 34; below += 3) {
        ResizeCase resize = generated_case(float32, {6, 128 / channels, channels}, Data::constant,
                                           1, {.scales = {2, 2, 1}, .mode = linear});
        const std::uint64_t top = bits_of(std::ldexp(2.0, exponent), float32) - 1;
        for (std::int64_t at = 0; at < resize.input.elements(); ++at) {
          resize.input.set_bits(at, (top - (at * at / 7 % 32)) | (at % 11 == 0 ? 1U << 31U : 0));
        }
        resize.input.set_bits(300, bits_of(std::ldexp(1.0, exponent - below), float32) + 1);
        ASSERT_TRUE(all_give(resize, plain_answer(resize))) << exponent << " " << below;
      }
    }
  }
  expect_reached({"pairs (in order)", "pairs (picked)", "cells"});
}

// At these coordinates some outputs read one row alone. A fine sample next to it has no weight
// there.
TEST_P(Methods, GiveNoWeightToAFineSampleBesideATap) {
  using enum CoordinateTransformation;
  for (const CoordinateTransformation transformation : {asymmetric, half_pixel}) {
    for (const auto& [fine, read] : {std::pair{10L, 11L}, {11, 10}, {62, 63}, {1, 0}}) {
      ResizeCase resize = generated_case(
          float32, {64, 128}, Data::constant, 1,
          {.scales = {2, 2}, .mode = linear, .coordinate_transformation_mode = transformation});
      for (std::int64_t at = 0; at < resize.input.elements(); ++at) {
        resize.input.set_bits(at, bits_of(1, float32));
      }
      for (const std::int64_t column : {0, 10}) {
        resize.input.set_bits(fine * 128 + column, bits_of(double{-2e-7F}, float32));
        resize.input.set_bits(read * 128 + column, bits_of(0x1p-23, float32));
      }
      EXPECT_TRUE(all_give(resize, plain_answer(resize))) << fine;
    }
  }
  expect_reached({"pairs"});
}

// Stripes of two neighbouring values put a wide symmetric filter on a tie, or all but on one. The
// sizes give weights that 16 bits only approximate.
TEST_P(Methods, ProveNoNearTieFromApproximateWeights) {
  for (const ResizeMode mode : {linear, cubic}) {
    for (const ElementType type : {uint8, int8, float32}) {
      ResizeCase resize = generated_case(
          type, {47, 53, 3}, Data::constant, 1,
          {.sizes = {13, 19, 3}, .mode = mode, .antialias = true, .exclude_outside = true});
      for (std::int64_t at = 0; at < resize.input.elements(); ++at) {
        // Only a patch has them, so that the doubts are few enough to be estimated again.
        const bool is_striped = at % 159 < 40 && at / 159 < 16;
        const std::uint64_t stripe = at / 3 % 2;
        resize.input.set_bits(at, bits_of(101, type) + (is_striped ? stripe : 0));
      }
      EXPECT_TRUE(all_match_reference(resize));
    }
  }
  expect_reached(
      {"rows first (shuffled bytes)", "columns first, in bytes", "columns first, by moments"});
}

INSTANTIATE_TEST_SUITE_P(, Methods, OnTarget::names(), OnTarget::label);

}  // namespace
}  // namespace halfpixel::test
