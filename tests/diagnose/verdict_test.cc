// Each row of the table of verdicts, and what an explanation says besides.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/element_type.h"
#include "operators/resize/profiles/profiles.h"
#include "support/explaining.h"
#include "support/resize_case.h"

namespace halfpixel::test {
namespace {

using namespace conventions;
using enum ElementType;
using enum Verdict;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

ResizeOptions bilinear() { return {.sizes = {17, 23}, .mode = ResizeMode::linear}; }

Tensor picture(ElementType type) {
  Random random(1);
  return noise(type, {12, 14}, random);
}

Explanation explain_under(const Tensor& input, const ResizeOptions& options,
                          const Choices& choices) {
  return explain(input, options, output_under(input, options, choices));
}

TEST(Verdicts, AnyNanEqualsAnyNan) {
  const Tensor input = vector_of(float32, {1, kNan});
  const Explanation explanation =
      explain(input, {.sizes = {3}, .mode = ResizeMode::linear},
              vector_of_bits(float32, {0x3f800000, 0xffc00001, 0x7f800001}));
  EXPECT_TRUE(is(explanation, exact));
  EXPECT_EQ(explanation.report, "exact: all 3 elements agree");
  EXPECT_TRUE(is(explain(Tensor(uint8, {0, 3}), {.scales = {1, 2}}, Tensor(uint8, {0, 6})), exact));
}

TEST(Verdicts, ARoundingOfIntegersIsAllowedOnlyWithinOne) {
  const Tensor input = picture(uint8);
  EXPECT_TRUE(is(explain_under(input, bilinear(), {.weights = {.bits = 9}}), allowed,
                 "fixed-point-weights"));
  EXPECT_TRUE(
      is(explain_under(input, bilinear(), {.weights = {.bits = 5, .rounding = Rounding::floor}}),
         wrong, "fixed-point-weights"));
}

TEST(Verdicts, IntegersThatAreNeighboursOfTheirSumsAreRounding) {
  const Tensor input = picture(uint8);
  const Tensor low = output_under(input, bilinear(), {.output = {.rounding = Rounding::floor}});
  Tensor dithered = output_under(input, bilinear(), {.output = {.rounding = Rounding::ceil}});
  Random random(2);
  for (std::int64_t i = 0; i < low.numbers(); ++i) {
    if (random.one_in(2)) dithered.set_bits(i, low.bits(i));
  }
  EXPECT_TRUE(is(explain(input, bilinear(), dithered), rounding));
  // A corner's sum is whole, so it is its own only neighbour.
  dithered.set_bits(0, low.bits(0) ^ 1);
  EXPECT_TRUE(is(explain(input, bilinear(), dithered), wrong, "unexplained"));
}

TEST(Verdicts, AGrossFaultIsNamedThoughTheRoundingIsUnknown) {
  const Tensor input = picture(uint8);
  Choices choices{.attributes = {.transformation = CoordinateTransformation::asymmetric}};
  choices.output.rounding = Rounding::floor;
  const Tensor low = output_under(input, bilinear(), choices);
  choices.output.rounding = Rounding::ceil;
  Tensor dithered = output_under(input, bilinear(), choices);
  for (std::int64_t i = 0; i < low.numbers(); i += 2) dithered.set_bits(i, low.bits(i));
  const Explanation explanation = explain(input, bilinear(), dithered);
  ASSERT_TRUE(is(explanation, wrong, "other-attribute"));
  EXPECT_FALSE(explanation.fits[0].bit_for_bit);
  EXPECT_EQ(explanation.fits[0].causes[0].attribute, "coordinate_transformation_mode");
  EXPECT_EQ(explanation.fits[0].causes[0].value, "asymmetric");
}

TEST(Verdicts, ACoordinateMayErrOnlyAtATie) {
  const Tensor input = ramp({700});
  EXPECT_TRUE(
      is(explain_under(input, {.sizes = {333}}, {.coordinates = {.precision = Precision::float16}}),
         wrong, "float-coordinate"));
  // Neighbouring integers differ by 1 here, but nearest does no rounding of values.
  const Tensor bytes = vector_of(uint8, ramp({200}).values());
  EXPECT_EQ(explain_under(bytes, {.sizes = {77}}, {.coordinates = {.step_bits = 7}}).verdict,
            wrong);
}

TEST(Verdicts, TiesMayFallEitherWayButAlikeInEveryRow) {
  const Tensor input = ramp({4, 60});
  const ResizeOptions options{.sizes = {4, 18}};  // Outputs 1, 4, 7 ... lie on ties.
  Tensor observed = output_under(input, options);
  const auto take_next = [&](std::int64_t row, std::int64_t j) {
    observed.set_bits(row * 18 + j, bits_of(observed.values()[row * 18 + j] + 1, float32));
  };
  for (std::int64_t row = 0; row < 3; ++row) {
    for (const std::int64_t j : {1, 10, 16}) take_next(row, j);
  }
  EXPECT_TRUE(is(explain(input, options, observed), wrong, "unexplained"));
  for (const std::int64_t j : {1, 10, 16}) take_next(3, j);
  EXPECT_TRUE(is(explain(input, options, observed), allowed, "float-coordinate"));
}

TEST(Verdicts, TiesThatFloatsHoldExactlyHaveNoExcuse) {
  EXPECT_TRUE(is(explain(ramp({8}), {.scales = {0.5}}, vector_of(float32, {1, 3, 5, 7})), wrong,
                 "other-attribute"));
}

TEST(Verdicts, TheEdgeOfACropIsATie) {
  const Tensor input = picture(float32);
  const ResizeOptions options{
      .sizes = {7, 8},
      .roi = {0.1, 0.3, 0.9, 1},
      .mode = ResizeMode::linear,
      .coordinate_transformation_mode = CoordinateTransformation::tf_crop_and_resize,
      .extrapolation_value = 500};
  Tensor observed = output_under(input, options);
  for (std::int64_t row = 1; row < 7; ++row) observed.set_bits(row * 8 + 7, bits_of(500, float32));
  EXPECT_TRUE(is(explain(input, options, observed), wrong, "unexplained"));
  observed.set_bits(7, bits_of(500, float32));
  EXPECT_TRUE(is(explain(input, options, observed), allowed, "float-coordinate"));
}

TEST(Verdicts, ANeighbourOfWeightZeroMustNotCount) {
  const Tensor input = vector_of(float32, {1, kInfinity, 3});
  EXPECT_TRUE(
      is(explain(input,
                 {.sizes = {5},
                  .mode = ResizeMode::linear,
                  .coordinate_transformation_mode = CoordinateTransformation::align_corners},
                 vector_of(float32, {kNan, kInfinity, kInfinity, kInfinity, 3})),
         wrong, "nan-handling"));
}

TEST(Verdicts, ADroppedTapThatTurnsInfinityIntoNanIsNanHandling) {
  EXPECT_TRUE(is(explain(vector_of(float32, {kInfinity}),
                         {.sizes = {2}, .mode = ResizeMode::cubic, .exclude_outside = true},
                         vector_of(float32, {kNan, kNan})),
                 wrong, "nan-handling"));
}

TEST(Verdicts, CubicWeightsMayBeInexactOnAnAxisThatKeepsItsLength) {
  const Tensor input = tensor_of(float32, {2, 2}, {0, 0, 1000, 1000});
  ResizeOptions options{.sizes = {2, 3}, .mode = ResizeMode::cubic, .cubic_coeff_a = -0.6F};
  const Tensor observed = tensor_of(float32, {2, 3}, {2e-4, 2e-4, 2e-4, 1000, 1000, 1000});
  EXPECT_TRUE(is(explain(input, options, observed), rounding));
  options.cubic_coeff_a = -0.5;
  EXPECT_EQ(explain(input, options, observed).verdict, wrong);
}

TEST(Verdicts, LostDigitsWidenTheBound) {
  const Tensor input = picture(float32);
  std::vector<double> printed =
      output_under(input, bilinear(), {.weights = {.edge = Edge::zero}}).values();
  for (double& value : printed) value = std::round(value * 100) / 100;
  const Tensor observed = tensor_of(float32, {17, 23}, printed);
  EXPECT_TRUE(is(explain(input, bilinear(), observed), wrong, "unexplained"));
  EXPECT_TRUE(
      is(explain_resize(view_of(input), bilinear(), view_of(observed), {}, {.absolute = 0.005}),
         wrong, "edge-handling"));
}

TEST(Verdicts, AnyTypeRankAndLayout) {
  std::vector<ElementType> types(kRealTypes.begin(), kRealTypes.end());
  types.insert(types.end(), {complex64, complex128});
  const Shape shape{5, 2, 6, 1, 4};
  const ResizeOptions options{.sizes = {7, 4, 9}, .axes = {0, 2, 4}, .mode = ResizeMode::linear};
  const Shape strides{1, 5, 10, 60, 60};
  Random random(3);
  for (const ElementType type : types) {
    const Tensor input = noise(type, shape, random);
    Tensor permuted(type, shape);
    scatter(input, strides, permuted.bytes.data());
    const Tensor observed = output_under(input, options, {.weights = {.edge = Edge::wrap}});
    const Explanation explanation =
        explain_resize({permuted.bytes.data(), {type, shape, strides}}, options, view_of(observed));
    EXPECT_TRUE(is(explanation, wrong, "edge-handling")) << facts_of(type).name;
    EXPECT_EQ(explanation.differences.total, 7 * 2 * 4 * 9);
  }
  const Tensor flags = vector_of_bits(boolean, {0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 1, 0});
  EXPECT_TRUE(
      is(explain_under(flags, {.sizes = {40}}, {.attributes = {.nearest_mode = NearestMode::ceil}}),
         wrong, "other-attribute"));
}

TEST(Verdicts, DifferencesOfWideIntegersKeepTheirLastDigit) {
  const std::uint64_t large = (std::uint64_t{1} << 62) + 1;
  const Explanation explanation = explain(vector_of_bits(int64, {large}), {.sizes = {3}},
                                          vector_of_bits(int64, {large, large + 1, large}));
  EXPECT_TRUE(is(explanation, wrong, "unexplained"));
  EXPECT_EQ(explanation.differences.max_error, 1);
}

TEST(Verdicts, DequantizeResizeAndQuantizeAreOneUnit) {
  const Tensor input = picture(uint8);
  ResizeOptions options = bilinear();
  options.input_quantization = {0.02F, 31};
  options.output_quantization = {0.03F, 9};
  const Explanation ignored =
      explain_under(input, options, {.quantizer = {.zero_point = ZeroPoint::ignored}});
  EXPECT_TRUE(is(ignored, wrong, "ignores-zero-point"));
  EXPECT_TRUE(says(ignored.worked_element, "less 31 and in the output's steps"));
  // An optimiser drops the pair where both sides are alike, and runs a truncating integer Resize.
  options.output_quantization = options.input_quantization;
  const Tensor dropped =
      output_under(input, bilinear(), {.output = {.rounding = Rounding::toward_zero}});
  EXPECT_TRUE(is(explain(input, options, dropped), wrong, "truncation"));
}

TEST(Verdicts, AnOutputOfAnotherShape) {
  const Tensor input = picture(float32);
  const auto picture_of = [](const Shape& shape) {
    Random random(1);
    return noise(float32, shape, random);
  };
  const Explanation turned = explain(input, bilinear(), picture_of({23, 17}));
  EXPECT_TRUE(is(turned, wrong, "unexplained"));
  EXPECT_TRUE(says(turned.report, "the output has shape [23, 17], where the answer has [17, 23]"));
  EXPECT_TRUE(says(turned.report, "shape alone is what swapped-axes gives"));
  EXPECT_TRUE(is(explain(input, bilinear(), Tensor(float32, {})), wrong, "unexplained"));
  EXPECT_TRUE(is(explain(input, bilinear(), Tensor(float32, {0})), wrong, "unexplained"));

  // The right length for another reading of the scale is no cause while the values are not.
  const Explanation zeros = explain(ramp({640}), {.scales = {0.7F}}, Tensor(float32, {447}));
  EXPECT_EQ(zeros.verdict, wrong);
  EXPECT_TRUE(says(zeros.worked_element, "axis 0 is 640*(7/10) = 448"));

  ResizeOptions options = bilinear();
  options.keep_aspect_ratio_policy = AspectRatioPolicy::not_larger;
  const Explanation stretched = explain(input, options, output_under(input, bilinear()));
  ASSERT_TRUE(is(stretched, wrong, "other-attribute"));
  EXPECT_EQ(stretched.fits[0].causes[0].value, "stretch");
}

TEST(Verdicts, AProfileThatFitsIsNamed) {
  Random random(4);
  const Tensor input = noise(uint8, {40, 50}, random);
  const ResizeOptions options{
      .sizes = {17, 23}, .mode = ResizeMode::linear, .antialias = true, .exclude_outside = true};
  const Explanation explanation = explain_under(
      input, options, choices_for(Convention::profile("pillow"), input.layout(), options));
  EXPECT_EQ(explanation.verdict, allowed);
  EXPECT_TRUE(names(explanation, "rounds-between-passes"));
  const auto fit = std::ranges::find(explanation.profiles, "pillow", &ProfileFit::name);
  ASSERT_NE(fit, explanation.profiles.end());
  EXPECT_TRUE(fit->bit_for_bit);
  EXPECT_EQ(std::ranges::count(explanation.profiles, "opencv", &ProfileFit::name), 0);
}

TEST(Verdicts, TheSeparatingInputTellsFitsApart) {
  const ResizeOptions options{
      .sizes = {7},
      .mode = ResizeMode::linear,
      .coordinate_transformation_mode = CoordinateTransformation::align_corners};
  const Explanation first =
      explain(vector_of(uint8, {0, 1, 2, 3}), options, vector_of(uint8, {0, 1, 1, 2, 2, 3, 3}));
  EXPECT_TRUE(names(first, "other-attribute"));
  EXPECT_TRUE(says(first.report, "This data cannot tell these apart."));
  ASSERT_EQ(first.separated_groups.size(), first.fits.size());
  Tensor input(uint8, {4});
  input.bytes = first.separating_input.value_or(OwnedTensor{}).data;
  ASSERT_EQ(input.bytes.size(), 4);
  const Explanation second = explain_under(
      input, options, {.attributes = {.transformation = CoordinateTransformation::asymmetric}});
  EXPECT_TRUE(is(second, wrong, "other-attribute"));
  EXPECT_FALSE(names(second, "tie-rule"));
}

TEST(Verdicts, ACauseMustHoldBeyondTheSample) {
  Random random(5);
  const Tensor input = noise(uint8, {150, 150}, random);
  const ResizeOptions options{.sizes = {333, 277}, .mode = ResizeMode::linear};
  Tensor observed = output_under(input, options, {.weights = {.edge = Edge::zero}});
  EXPECT_TRUE(is(explain(input, options, observed), wrong, "edge-handling"));
  observed.set_bits(50001, observed.bits(50001) ^ 4);
  EXPECT_TRUE(is(explain(input, options, observed), wrong, "unexplained"));
}

TEST(Verdicts, TheCountSizeBiasAndPlaceOfDifferences) {
  const Tensor input = tensor_of(float32, {6, 8}, std::vector<double>(48, 10));
  Tensor observed = input;
  observed.set_bits(1 * 8 + 5, bits_of(13, float32));
  observed.set_bits(3 * 8 + 5, bits_of(kNan, float32));
  observed.set_bits(4 * 8 + 5, bits_of(1, float32));
  const Differences differences = explain(input, {.scales = {1, 1}}, observed).differences;
  EXPECT_EQ(differences.count, 3);
  EXPECT_EQ(differences.non_finite, 1);
  EXPECT_EQ(differences.max_error, 9);
  EXPECT_EQ(differences.mean_bias, -6.0 / 48);
  EXPECT_EQ(differences.first, (Shape{1, 5}));
  EXPECT_EQ(differences.worst, (Shape{4, 5}));
  EXPECT_EQ(differences.low, (Shape{1, 5}));
  EXPECT_EQ(differences.high, (Shape{4, 5}));
  EXPECT_EQ(differences.place, "only at indices 1, 3-4 of axis 0, and index 5 of axis 1");
  EXPECT_EQ(explain_under(picture(float32), bilinear(), {.weights = {.edge = Edge::zero}})
                .differences.place,
            "only within 1 of the border");
}

// With exclude_outside, some of the candidates have an output that reads no sample at all.
TEST(Verdicts, CandidatesWhoseWeightsSumToZeroArePassedOver) {
  Random random(6);
  const ResizeOptions options{.sizes = {90}, .mode = ResizeMode::linear, .exclude_outside = true};
  const Tensor input = noise(float32, {3}, random);
  EXPECT_THROW(output_under(input, options, {.coordinates = {.step_bits = 4}}), Error);
  EXPECT_TRUE(is(explain(input, options, noise(float32, {90}, random)), wrong, "unexplained"));
}

TEST(Verdicts, BadArgumentsAreRefused) {
  const Tensor input = picture(uint8);
  const Tensor answer = output_under(input, bilinear());
  EXPECT_THROW(explain(input, bilinear(), Tensor(int8, {17, 23})), TypeError);
  EXPECT_THROW(explain(input, {.sizes = {3}}, answer), Error);
  EXPECT_THROW(explain_resize(view_of(input), bilinear(), {nullptr, answer.layout()}), Error);
  EXPECT_THROW(explain_resize(view_of(input), bilinear(), view_of(answer), {}, {.relative = -1}),
               Error);
  ResizeOptions like = bilinear();
  like.like = Convention::profile("tosa");
  EXPECT_THROW(explain(input, like, answer), Error);
}

TEST(Budget, EachLimitFailsOnItsOwn) {
  const Explanation truncated =
      explain_under(picture(uint8), bilinear(), {.output = {.rounding = Rounding::floor}});
  EXPECT_TRUE(failures(truncated).empty());
  EXPECT_TRUE(
      failures(truncated, {.fail_on = {"tie-rule"}, .max_error = 1, .max_bias = 0.6}).empty());
  for (const Budget& budget : {Budget{.strict = true}, Budget{.fail_on = {"truncation"}},
                               Budget{.max_error = 0.5}, Budget{.max_bias = 0.1}}) {
    EXPECT_EQ(failures(truncated, budget).size(), 1);
  }
  EXPECT_THROW(failures(truncated, {.fail_on = {"trunc"}}), Error);
  EXPECT_THROW(failures(truncated, {.max_error = kNan}), Error);
  EXPECT_THROW(failures(truncated, {.max_bias = -1}), Error);
}

TEST(Budget, MaxErrorReplacesTheVerdictsLimit) {
  const Tensor input = vector_of(float32, {1, 2, 3});
  const ResizeOptions same{.scales = {1}};
  const Explanation off = explain(input, same, vector_of(float32, {1, 2.5, 3}));
  EXPECT_EQ(failures(off).size(), 1);
  EXPECT_TRUE(failures(off, {.max_error = 0.5}).empty());
  EXPECT_EQ(failures(off, {.max_bias = 1}).size(), 1);
  EXPECT_FALSE(
      failures(explain(input, same, vector_of(float32, {1, kNan, 3})), {.max_error = 9}).empty());
  EXPECT_FALSE(
      failures(explain(input, same, vector_of(float32, {1, 2})), {.max_error = 9}).empty());
}

}  // namespace
}  // namespace halfpixel::test
