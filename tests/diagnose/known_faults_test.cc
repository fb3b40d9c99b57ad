// Outputs that real runtimes have given, each with the verdict and the cause that it must get.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "support/explaining.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum CoordinateTransformation;
using enum Verdict;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Tensor floats(const std::vector<double>& values) { return vector_of(float32, values); }

// Bilinear as ONNX Runtime has it, for half_pixel: one float32 sum of four terms, truncated.
Tensor truncating_bilinear(const Tensor& input, std::int64_t m) {
  const std::int64_t n = input.shape[0];
  const std::vector<double> x = input.values();
  struct Pair {
    std::int64_t low, high;
    float low_weight, high_weight;
  };
  const auto pair_of = [&](std::int64_t j) {
    const float scale = static_cast<float>(m) / static_cast<float>(n);
    const float c =
        std::clamp((static_cast<float>(j) + 0.5F) / scale - 0.5F, 0.0F, static_cast<float>(n - 1));
    const auto low = static_cast<std::int64_t>(c);
    if (low == n - 1) return Pair{low, low, 0.5F, 0.5F};
    return Pair{low, low + 1, static_cast<float>(low + 1) - c, c - static_cast<float>(low)};
  };
  std::vector<double> output;
  for (std::int64_t i = 0; i < m * m; ++i) {
    const Pair row = pair_of(i / m);
    const Pair column = pair_of(i % m);
    const auto at = [&](std::int64_t r, std::int64_t c) {
      return static_cast<float>(x[r * n + c]);
    };
    output.push_back(std::trunc(column.low_weight * row.low_weight * at(row.low, column.low) +
                                column.high_weight * row.low_weight * at(row.low, column.high) +
                                column.low_weight * row.high_weight * at(row.high, column.low) +
                                column.high_weight * row.high_weight * at(row.high, column.high)));
  }
  return tensor_of(input.type, {m, m}, output);
}

TEST(KnownFaults, TruncationOfIntegersIsAllowedAndItsBiasIsGiven) {
  const Tensor input = tensor_of(uint8, {2, 2}, {0, 1, 1, 0});
  const Explanation explanation = explain(input, {.scales = {5, 5}, .mode = ResizeMode::linear},
                                          truncating_bilinear(input, 10));
  EXPECT_TRUE(is(explanation, allowed, "truncation"));
  EXPECT_EQ(explanation.differences.count, 32);
  EXPECT_DOUBLE_EQ(explanation.differences.mean_bias, -0.32);
  EXPECT_NEAR(explanation.differences.mean_bias_from_sum.value_or(0), -0.32, 1e-12);
}

TEST(KnownFaults, AWhiteImageThatTurnsGreyIsTruncation) {
  const Tensor input = tensor_of(uint8, {7, 7}, std::vector<double>(49, 255));
  const Explanation explanation = explain(input, {.sizes = {23, 23}, .mode = ResizeMode::linear},
                                          truncating_bilinear(input, 23));
  EXPECT_TRUE(is(explanation, allowed, "truncation"));
  EXPECT_EQ(explanation.differences.count, 40);
}

TEST(KnownFaults, AQuantizerThatIsOffByOne) {
  const QuantizeCase call = quantize_case(floats({0, 2, 3, 5, 6, -2, -5, -6}),
                                          scalar(float32, 0.039215686), scalar(int8, 23));
  const Explanation explanation =
      explain(call, vector_of(int8, {23, 74, 100, 127, 127, -28, -104, -128}));
  EXPECT_TRUE(is(explanation, wrong, "zero-point-before-rounding"));
  EXPECT_TRUE(names(explanation, "fake-quantize-lowering"));
  EXPECT_TRUE(says(explanation.worked_element, "which is 76.5 in float32"));
}

TEST(KnownFaults, AScaleThatIsNotWhole) {
  const Tensor input = ramp({1, 1, 3, 3});
  struct Row {
    ResizeMode mode;
    CoordinateTransformation transformation;
    double error;
  };
  for (const Row& row : {Row{ResizeMode::nearest, half_pixel, 4},
                         {ResizeMode::nearest, pytorch_half_pixel, 4},
                         {ResizeMode::linear, half_pixel, 0.63},
                         {ResizeMode::linear, pytorch_half_pixel, 0.63},
                         {ResizeMode::linear, asymmetric, 0.46}}) {
    ResizeOptions options{.sizes = {1, 1, 7, 7},
                          .mode = row.mode,
                          .coordinate_transformation_mode = row.transformation,
                          .nearest_mode = NearestMode::floor};
    const Tensor observed = reference_resize(input, options);
    options.sizes.clear();
    options.scales = {1, 1, 2.5, 2.5};
    const Explanation explanation = explain(input, options, observed);
    EXPECT_TRUE(is(explanation, wrong, "scale-from-sizes"));
    EXPECT_NEAR(explanation.differences.max_error, row.error, 0.005);
    if (row.mode != ResizeMode::nearest) continue;
    EXPECT_TRUE(says(explanation.report,
                     "wrong: 13 of 49 elements differ, by up to 4\n"
                     "cause: scale-from-sizes (R1). It used 7/3, the ratio of the sizes, where the "
                     "model says 5/2.\n"
                     "       Evaluating that reproduces all 49 elements.\n"));
    EXPECT_TRUE(says(explanation.report,
                     "\nfirst: [0,0,0,3] reads column (3 + 1/2)/(5/2) - 1/2 = 9/10, "
                     "floor 0; with 7/3 that is 1.\n"));
  }
}

TEST(KnownFaults, OutputLeftUnwritten) {
  for (const auto& values : {std::vector<double>{1, 1, 0, 0},
                             {1, 1, 5, 10},
                             {1, 1, kNan, kNan},
                             {kNan, kNan, kNan, kNan}}) {
    EXPECT_TRUE(is(explain(tensor_of(float32, {1, 1, 1, 1}, {1}),
                           {.sizes = {1, 2, 2, 1}, .mode = ResizeMode::linear},
                           tensor_of(float32, {1, 2, 2, 1}, values)),
                   wrong, "unwritten-output"));
  }
}

TEST(KnownFaults, FaultyIndexFormulasAreWrong) {
  EXPECT_TRUE(is(explain(ramp({2}), {.sizes = {4}, .coordinate_transformation_mode = asymmetric},
                         floats({0, 1, 1, 1})),
                 wrong, "other-attribute"));
  EXPECT_TRUE(is(explain(ramp({3}),
                         {.sizes = {9},
                          .coordinate_transformation_mode = asymmetric,
                          .nearest_mode = NearestMode::round_prefer_ceil},
                         floats({0, 1, 1, 1, 2, 2, 2, 2, 2})),
                 wrong, "other-attribute"));
}

TEST(KnownFaults, FloatCoordinatesAtTies) {
  EXPECT_TRUE(is(explain(ramp({14}),
                         {.sizes = {2},
                          .coordinate_transformation_mode = asymmetric,
                          .nearest_mode = NearestMode::floor},
                         floats({0, 6})),
                 allowed, "float-coordinate"));
  EXPECT_TRUE(is(explain(ramp({20}), {.sizes = {6}, .nearest_mode = NearestMode::round_prefer_ceil},
                         floats({1, 5, 8, 11, 14, 18})),
                 allowed, "float-coordinate"));
}

TEST(KnownFaults, OtherReadingsOfTheScale) {
  EXPECT_TRUE(is(explain(ramp({10}),
                         {.scales = {0.6F},
                          .coordinate_transformation_mode = asymmetric,
                          .nearest_mode = NearestMode::floor},
                         floats({0, 1, 3, 4, 6, 8})),
                 allowed, "stored-scale"));
  EXPECT_TRUE(is(explain(floats({1, 2, 3, 4}),
                         {.scales = {0.6F},
                          .mode = ResizeMode::linear,
                          .coordinate_transformation_mode = align_corners},
                         floats({1, 22.0F / 7})),
                 allowed, "fractional-length"));
  const Tensor tens = floats({0, 10, 20, 30});
  EXPECT_TRUE(is(explain(tens, {.scales = {1.2F}, .mode = ResizeMode::linear}, tens), wrong,
                 "same-shape-copy"));
}

TEST(KnownFaults, AnOutputOneShort) {
  for (const auto& [n, scale, m] : {std::tuple{640, 0.7F, 447}, {706, 224.0F / 706, 223}}) {
    for (const ResizeMode mode : {ResizeMode::nearest, ResizeMode::linear}) {
      std::vector<double> values;
      for (int j = 0; j < m; ++j) {
        const double c = std::max((j + 0.5) / scale - 0.5, 0.0);
        values.push_back(mode == ResizeMode::nearest ? std::ceil(c - 0.5) + 0.0 : c);
      }
      const Explanation explanation =
          explain(ramp({n}), {.scales = {scale}, .mode = mode}, floats(values));
      EXPECT_TRUE(is(explanation, allowed, "output-length"));
      EXPECT_EQ(explanation.expected_shape, Shape{m + 1});
    }
  }
}

TEST(KnownFaults, FaultsOfTheOnnxReferenceAreWrong) {
  const ResizeOptions to_17{.sizes = {17}, .mode = ResizeMode::linear};
  Tensor observed = reference_resize(ramp({7}), to_17);
  observed.set_bits(8, bits_of(2, float32));
  EXPECT_TRUE(is(explain(ramp({7}), to_17, observed), wrong, "unexplained"));
  EXPECT_EQ(explain(floats({1, 2, 3, 4}),
                    {.sizes = {1},
                     .mode = ResizeMode::cubic,
                     .coordinate_transformation_mode = pytorch_half_pixel},
                    floats({0.90625}))
                .verdict,
            wrong);
  EXPECT_TRUE(is(explain(tensor_of(float32, {3, 4}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}),
                         {.sizes = {2, 2},
                          .roi = {0, 0, 1, 1},
                          .coordinate_transformation_mode = tf_crop_and_resize,
                          .keep_aspect_ratio_policy = AspectRatioPolicy::not_larger},
                         tensor_of(float32, {2, 2}, {1, 4, 0, 0})),
                 wrong, "unexplained"));  // Those zeros were extrapolated, not left unwritten.
  EXPECT_EQ(explain(floats({1, kInfinity, 3}), {.scales = {2}},
                    floats({1, kNan, kInfinity, kInfinity, kNan, 3}))
                .verdict,
            wrong);
}

TEST(KnownFaults, IntegersRoundedOrSaturatedAnotherWay) {
  EXPECT_TRUE(is(explain(vector_of(uint8, {0, 1, 2, 3}),
                         {.sizes = {7},
                          .mode = ResizeMode::linear,
                          .coordinate_transformation_mode = align_corners},
                         vector_of(uint8, {0, 1, 1, 2, 2, 3, 3})),
                 allowed, "tie-rule"));
  EXPECT_TRUE(is(explain(tensor_of(int8, {8, 8}, std::vector<double>(64, -100)),
                         {.sizes = {3, 3}, .mode = ResizeMode::linear, .antialias = true},
                         Tensor(int8, {3, 3})),
                 wrong, "saturation-range"));
}

TEST(KnownFaults, OneLastDigitPasses) {
  const Tensor input = tensor_of(uint8, {2, 2}, {200, 201, 201, 201});
  const ResizeOptions options{.sizes = {242, 274},
                              .mode = ResizeMode::linear,
                              .coordinate_transformation_mode = align_corners};
  Tensor observed = output_under(input, options);
  observed.set_bits(113 * 274 + 16, 200);
  const Verdict verdict = explain(input, options, observed).verdict;
  EXPECT_TRUE(verdict == allowed || verdict == rounding);

  const Tensor halves = vector_of(float16, {1 + 3 * 0x1p-10, 0x1p-24});
  const ResizeOptions doubled{.scales = {2}, .mode = ResizeMode::linear};
  Tensor narrowed_twice = reference_resize(halves, doubled);
  narrowed_twice.set_bits(1, bits_of(0.75195, float16));
  EXPECT_TRUE(is(explain(halves, doubled, narrowed_twice), rounding));
}

TEST(KnownFaults, AnotherPairOfAttributes) {
  const Tensor observed =
      reference_resize(ramp({26}), {.sizes = {64},
                                    .coordinate_transformation_mode = asymmetric,
                                    .nearest_mode = NearestMode::floor});
  const Explanation explanation = explain(
      ramp({26}), {.sizes = {64}, .nearest_mode = NearestMode::round_prefer_ceil}, observed);
  ASSERT_TRUE(is(explanation, wrong, "other-attribute"));
  EXPECT_EQ(explanation.differences.count, 12);
  EXPECT_TRUE(says(explanation.report, "nearest_mode=floor"));
  EXPECT_TRUE(says(explanation.report, "coordinate_transformation_mode=asymmetric"));
}

TEST(KnownFaults, Quantizers) {
  const auto check = [](const Tensor& x, const Tensor& scale, ElementType type,
                        const std::vector<double>& observed, const char* cause) {
    EXPECT_TRUE(is(explain(quantize_case(x, scale, scalar(type, 0)), vector_of(type, observed)),
                   wrong, cause));
  };
  check(floats({3e9, kInfinity}), scalar(float32, 1), int8, {-128, -128}, "overflow");
  check(floats({0.25, 0.75, 1.25, 1.75}), scalar(float32, 0.5), uint8, {1, 2, 3, 4}, "tie-rule");
  check(vector_of(float16, {0.7, 1.7}), scalar(float16, 1), uint8, {0, 1}, "truncation");
  check(floats({70000}), scalar(float16, 1000), int8, {70}, "other-precision");
  EXPECT_TRUE(is(explain(dynamic_case(floats({0, 2, -3, -2.5, 1.34, 0.5})),
                         vector_of(uint8, {153, 255, 0, 25, 221, 179})),
                 wrong, "reciprocal-scale"));
}

}  // namespace
}  // namespace halfpixel::test
