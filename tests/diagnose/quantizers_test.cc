// The verdicts of the four quantization operators.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>

#include "support/explaining.h"

namespace halfpixel::test {
namespace {

using namespace conventions;
using enum ElementType;
using enum Verdict;

Tensor values(const Shape& shape) {
  Random random(1);
  return noise(float32, shape, random);
}

TEST(ExplainQuantize, WhatNanBecomesIsOpenButNothingElseIs) {
  const QuantizeCase call =
      quantize_case(vector_of(float32, {std::numeric_limits<double>::quiet_NaN(), 1.3, 2.4}),
                    scalar(float32, 1), scalar(int8, 5));
  EXPECT_TRUE(is(explain(call, vector_of(int8, {5, 6, 7})), allowed, "nan-handling"));
  EXPECT_TRUE(is(explain(call, vector_of(int8, {-128, 6, 9})), wrong, "unexplained"));
  // A neighbour of the quotient will not do, as it would in a Resize.
  EXPECT_EQ(explain(call, vector_of(int8, {-128, 7, 7})).verdict, wrong);
}

TEST(ExplainQuantize, AnotherAxis) {
  const Tensor scales = vector_of(float32, {0.9, 1.7, 2.3, 3.1});
  const QuantizeCase call = quantize_case(values({4, 4}), scales, std::nullopt, {.axis = 0});
  const Explanation explanation =
      explain(call, output_under(quantize_case(call.input(), scales, std::nullopt, {.axis = 1})));
  ASSERT_TRUE(is(explanation, wrong, "other-attribute"));
  EXPECT_EQ(explanation.fits[0].causes[0].attribute, "axis");
  EXPECT_EQ(explanation.fits[0].causes[0].value, "1");
}

TEST(ExplainQuantize, EveryOutputTypeWithBlocks) {
  for (const ElementType type : kQuantizedTypes) {
    const QuantizeCase call =
        quantize_case(values({2, 40}), tensor_of(float32, {2, 2}, {31, 37, 41, 43}), std::nullopt,
                      {.block_size = 20, .output_type = type});
    EXPECT_TRUE(is(explain(call, reference_answer(call).output), exact));
    EXPECT_TRUE(
        is(explain(call, output_under(call, {.output = {.rounding = Rounding::toward_zero}})),
           wrong, "truncation"));
  }
}

TEST(ExplainQuantize, SaturateIgnored) {
  QuantizeCase call = quantize_case(vector_of(float32, {1000, 1}), scalar(float32, 1), std::nullopt,
                                    {.output_type = float8e4m3fn});
  const Tensor saturated = output_under(call);
  call.options.saturate = false;
  EXPECT_TRUE(is(explain(call, saturated), wrong, "other-attribute"));
}

TEST(ExplainQuantize, PackedOutputs) {
  const Tensor x = vector_of(float32, {0.5, 1.5, -2.5, 3.2, 4.5});
  const Tensor scale = scalar(float32, 1);
  const std::array<std::uint8_t, 3> ties_away{0x21, 0x3d, 0x05};
  EXPECT_TRUE(is(explain_quantize(view_of(x), view_of(scale), std::nullopt, {.output_type = int4},
                                  {ties_away.data(), {int4, {5}}}),
                 wrong, "tie-rule"));
}

TEST(ExplainDequantize, PrecisionIsOpenAndOtherArithmeticIsRounding) {
  QuantizeCase call = dequantize_case(every_code(uint8), scalar(float32, 0.0371), scalar(uint8, 9),
                                      {.output_type = float16});
  EXPECT_TRUE(
      is(explain(call, output_under(call, {.quantizer = {.precision = Precision::float16}})),
         allowed, "other-precision"));
  call.options.output_type = float32;
  std::vector<double> distributed;
  for (const double x : call.input().values()) {
    distributed.push_back(static_cast<float>(x) * 0.0371F - 9 * 0.0371F);
  }
  EXPECT_TRUE(is(explain(call, vector_of(float32, distributed)), rounding));
  distributed[200] *= 1.000002;
  EXPECT_TRUE(is(explain(call, vector_of(float32, distributed)), wrong, "unexplained"));
  EXPECT_TRUE(
      is(explain(call, output_under(call, {.quantizer = {.zero_point = ZeroPoint::ignored}})),
         wrong, "ignores-zero-point"));
}

TEST(ExplainDynamicQuantize, TheScaleAndZeroPointAreJudgedToo) {
  const Tensor x = values({50});
  const Answer answer = reference_answer(dynamic_case(x));
  const DynamicQuantization chosen = answer.chosen;
  const auto judged = [&](float scale, int zero_point) {
    return explain_dynamic_quantize(view_of(x), view_of(answer.output), scale, zero_point);
  };
  EXPECT_TRUE(is(judged(chosen.scale, chosen.zero_point), exact));
  EXPECT_EQ(judged(std::nextafter(chosen.scale, 9.0F), chosen.zero_point).verdict, rounding);
  EXPECT_TRUE(is(judged(chosen.scale * 1.001F, chosen.zero_point), wrong, "unexplained"));
  const Explanation moved = judged(chosen.scale, chosen.zero_point + 1);
  EXPECT_TRUE(is(moved, wrong, "unexplained"));
  EXPECT_TRUE(says(moved.report, "all 50 elements agree, but the zero point is"));
  EXPECT_FALSE(failures(moved, {.max_error = 5}).empty());
}

TEST(ExplainFakeQuantize, TheLevelMustBeRightAndItsValueWithinRounding) {
  const QuantizeCase call = fake_case(values({300}), {-90, 90, -1.3F, 2.9F}, 256);
  std::vector<double> stepped;
  for (const double y : output_under(call).values()) {
    stepped.push_back(std::round(static_cast<float>(y + 1.3) / 4.2F * 255) * (4.2F / 255) - 1.3F);
  }
  EXPECT_TRUE(is(explain(call, vector_of(float32, stepped)), rounding));
  stepped[7] += 4.2 / 255;
  EXPECT_TRUE(is(explain(call, vector_of(float32, stepped)), wrong, "unexplained"));

  const QuantizeCase ties =
      fake_case(vector_of(float32, {0.5, 1.5, 2.5, 2.7, 3.2}), {0, 4, 0, 4}, 5);
  EXPECT_TRUE(is(explain(ties, vector_of(float32, {1, 2, 3, 3, 3})), wrong, "tie-rule"));
}

}  // namespace
}  // namespace halfpixel::test
