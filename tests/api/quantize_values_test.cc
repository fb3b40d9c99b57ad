// Small inputs whose answers are known apart from the reference, on the reference and each target.
// Many are inputs on which some runtime goes wrong.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "core/element_type.h"
#include "support/quantize_runs.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using Numbers = std::vector<double>;
using Codes = std::vector<std::uint64_t>;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr float kInfiniteScale = std::numeric_limits<float>::infinity();
constexpr float kMax = std::numeric_limits<float>::max();

Tensor floats(const Numbers& values) { return numbers(float32, values); }
Tensor one(double value) { return scalar(float32, value); }
Tensor power_of_two(int exponent) { return scalar_of_bits(float8e8m0, exponent + 127); }

void expect(const QuantizeCase& call, const Tensor& output, DynamicQuantization chosen = {}) {
  const Answer expected{reshaped(output, call.input().shape), chosen};
  EXPECT_TRUE(same_answer(reference_answer(call), expected)) << reproducer(call);
  EXPECT_TRUE(kernels_give(call, expected));
}

// Into the zero point's type.
void expect_quantized(const Tensor& input, const Tensor& scale, const Tensor& zero_point,
                      const Numbers& values, const QuantizeOptions& options = {}) {
  expect(quantize_case(input, scale, zero_point, options), numbers(zero_point.type, values));
}

void expect_cast(const Numbers& values, ElementType type, bool saturate, const Codes& codes) {
  expect(quantize_case(floats(values), one(1), {}, {.output_type = type, .saturate = saturate}),
         vector_of_bits(type, codes));
}

TEST(Quantization, FakeQuantizeIsOffByOneFromQuantizeLinear) {
  const Tensor input = floats({0, 2, 3, 5, 6, -2, -5, -6});
  constexpr float kScale = 0.039215686F;
  expect_quantized(input, one(kScale), scalar(int8, 23), {23, 74, 99, 127, 127, -28, -104, -128});
  const FakeQuantizeBounds<float> bounds = fake_quantize_bounds(kScale, 23, int8);
  EXPECT_EQ(bounds.input_low, kScale * -151);
  EXPECT_EQ(bounds.input_high, kScale * 104);
  EXPECT_EQ(bounds.output_low, -128);
  EXPECT_EQ(bounds.output_high, 127);
  expect(fake_case(input, bounds, 256), floats({23, 74, 100, 127, 127, -28, -104, -128}));
}

TEST(Q1, TheScalesTypeIsThePrecision) {
  expect_quantized(floats({70000}), scalar(float16, 1000), scalar(int8, 0), {127});
  expect_quantized(floats({70000}), scalar(float16, 1000), scalar(int8, 0), {70},
                   {.precision = float32});
  expect_quantized(numbers(float16, {0.7, 1.7}), scalar(float16, 1), scalar(uint8, 0), {1, 2});
  expect_quantized(floats({257, 259}), one(1), scalar(int16, 0), {256, 260},
                   {.precision = bfloat16});
}

TEST(Q1, AnInt32OrPowerOfTwoScaleDividesExactly) {
  // 2.5 + 2^-24, which float32 takes for the tie.
  const Tensor input = numbers(int32, {(5 * 0x1p23) + 1});
  expect_quantized(input, scalar(int32, 0x1p24), scalar(int8, 0), {3});
  expect_quantized(input, power_of_two(24), scalar(int8, 0), {3});
  expect_quantized(input, one(0x1p24), scalar(int8, 0), {2});
  expect_quantized(input, power_of_two(24), scalar(int8, 0), {2}, {.precision = float32});
  expect_quantized(input, one(0x1p24), scalar(int8, 0), {3}, {.precision = float64});
}

TEST(Q1, DegenerateScalesFollowIeee) {
  const Tensor input = floats({1, -1, 0, kInf});
  expect_quantized(input, one(0), scalar(int8, 3), {127, -128, -128, 127});
  expect_quantized(input, one(-0.0), scalar(int8, 3), {-128, 127, -128, -128});
  expect_quantized(input, scalar(int32, 0), scalar(int8, 3), {127, -128, -128, 127});
  expect_quantized(input, one(kInf), scalar(int8, 3), {3, 3, 3, -128});
  expect_quantized(input, one(kNan), scalar(int8, 3), {-128, -128, -128, -128});
  expect_quantized(input, scalar_of_bits(float8e8m0, 255), scalar(uint8, 3), {0, 0, 0, 0});
  expect_quantized(input, one(-0.5), scalar(int8, 3), {1, 5, 3, -128});
}

TEST(Q2, RoundsThenAddsThenSaturates) {
  expect_quantized(floats({0.25, 0.75, 1.25, 1.75}), one(0.5), scalar(uint8, 0), {0, 2, 2, 4});
  expect_quantized(floats({0.25, 0.75, 1.25, 1.75}), one(0.5), scalar(uint8, 1), {1, 3, 3, 5});
  expect_quantized(floats({3e9, kInf, -3e9, -kInf, kNan}), one(1), scalar(int8, 0),
                   {127, 127, -128, -128, -128});
  expect_quantized(floats({-9, -8.5, 0, 6.5, 7}), one(1), scalar(int4, 1), {-8, -7, 1, 7, 7});
  expect_quantized(floats({-3, -1, 0, 2, kNan}), one(1), scalar(uint2, 2), {0, 1, 2, 3, 0});
  expect_quantized(floats({-65534.5, 1}), one(1), scalar(uint16, 65535), {1, 65535});
}

TEST(Q3, TheTablesOfCast) {
  const Numbers input{0, -0.0, kNan, -kNan, kInf, -kInf, 1e9, -1e9, 1, -1e-30};
  expect_cast(input, float8e4m3fn, true, {0, 0x80, 0x7f, 0x7f, 0x7e, 0xfe, 0x7e, 0xfe, 0x38, 0x80});
  expect_cast(input, float8e4m3fn, false,
              {0, 0x80, 0x7f, 0x7f, 0x7f, 0x7f, 0x7f, 0x7f, 0x38, 0x80});
  expect_cast(input, float8e5m2, true, {0, 0x80, 0x7e, 0x7e, 0x7b, 0xfb, 0x7b, 0xfb, 0x3c, 0x80});
  expect_cast(input, float8e5m2, false, {0, 0x80, 0x7e, 0x7e, 0x7c, 0xfc, 0x7c, 0xfc, 0x3c, 0x80});
  for (const ElementType type : {float8e4m3fnuz, float8e5m2fnuz}) {
    expect_cast(input, type, true, {0, 0, 0x80, 0x80, 0x7f, 0xff, 0x7f, 0xff, 0x40, 0});
    expect_cast(input, type, false, {0, 0, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x40, 0});
  }
}

TEST(Q3, OverflowIsJudgedAfterRounding) {
  expect_cast({464, 464.001}, float8e4m3fn, false, {0x7e, 0x7f});
  expect_cast({247.999, 248}, float8e4m3fnuz, false, {0x7f, 0x80});
  expect_cast({61439, 61440}, float8e5m2, false, {0x7b, 0x7c});
  expect_cast({61439, 61440}, float8e5m2fnuz, false, {0x7f, 0x80});
}

TEST(Q3, TypesWithoutNanClamp) {
  const Numbers input{0, -0.0, kNan, kInf, -kInf, 1, -1e-30};
  for (const bool saturate : {true, false}) {
    expect_cast(input, float4e2m1, saturate, {0, 0, 7, 7, 15, 2, 8});
    expect_cast(input, float6e2m3, saturate, {0, 0, 31, 31, 63, 8, 32});
    expect_cast(input, float6e3m2, saturate, {0, 0, 31, 31, 63, 12, 32});
  }
  expect_cast({0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5}, float4e2m1, true, {0, 2, 2, 4, 4, 6, 6});
}

TEST(Q3, TheZeroPointIsAddedExactly) {
  // 17 is a tie, and float32 would round 17 + 2^-23 onto it.
  expect_quantized(floats({1, 1 + 0x1p-23, -16}), one(1), scalar(float8e4m3fn, 16), {16, 18, 0});
  expect_quantized(floats({-0.0}), one(1), scalar(float8e4m3fn, 0), {-0.0});
  expect_quantized(floats({-0.0}), one(1), scalar(float4e2m1, 0), {0});
  expect_quantized(floats({-0.0, 0}), one(1), scalar(float4e2m1, -0.0), {-0.0, 0});
  expect_quantized(floats({1, -kInf}), one(1), scalar(float8e5m2, kInf), {57344, kNan});
}

TEST(Q3, AnExactQuotientNeverUnderflows) {
  const Tensor input = floats({-0x1p-100});
  expect_quantized(input, power_of_two(127), scalar(float4e2m1, 0), {-0.0});
  expect_quantized(input, power_of_two(127), scalar(float4e2m1, 0), {0}, {.precision = float32});
}

TEST(Q4, SmallFloatsHaveTheirValues) {
  const auto expect_values = [](ElementType type, const Codes& codes, const Numbers& values) {
    expect(dequantize_case(vector_of_bits(type, codes), one(1), {}), floats(values));
  };
  expect_values(float8e4m3fn, {1, 0x7e, 0x7f, 0x80, 0xff}, {0x1p-9, 448, kNan, -0.0, kNan});
  expect_values(float8e4m3fnuz, {1, 0x7f, 0x80, 0xff}, {0x1p-10, 240, kNan, -240});
  expect_values(float8e5m2, {1, 0x7b, 0x7c, 0x7d, 0xfc}, {0x1p-16, 57344, kInf, kNan, -kInf});
  expect_values(float8e5m2fnuz, {1, 0x7f, 0x80}, {0x1p-17, 57344, kNan});
  expect_values(float6e2m3, {1, 31, 32}, {0.125, 7.5, -0.0});
  expect_values(float6e3m2, {1, 31, 63}, {0.0625, 28, -28});
  expect_values(float4e2m1, {0, 1, 2, 3, 4, 5, 6, 7, 15}, {0, 0.5, 1, 1.5, 2, 3, 4, 6, -6});
  expect(dequantize_case(numbers(int8, {1, 3}), power_of_two(-127), {}),
         floats({0x1p-127, 0x3p-127}));
}

TEST(Q4, RoundsOnce) {
  expect(dequantize_case(numbers(int32, {0x1p24 + 1}), one(3), {}), floats({(3 * 0x1p24) + 4}));
  expect(dequantize_case(numbers(int32, {0x1p31 - 1}), one(1), scalar(int32, -0x1p31)),
         floats({0x1p32}));
  expect(dequantize_case(numbers(int32, {0x1p30 + 1}), one(1), scalar(int32, 0x1p30)), floats({1}));
  // The product is 2049 + 2^-14, which float32 would round onto a tie of float16.
  expect(dequantize_case(numbers(int16, {-5}), one(-0x1.99ccce0p8), {}, {.output_type = float16}),
         numbers(float16, {2050}));
}

TEST(Q4, SignsFollowIeeeMultiplication) {
  const Tensor input = numbers(uint8, {4, 5, 6});
  expect(dequantize_case(input, one(-2), scalar(uint8, 5)), floats({2, -0.0, -2}));
  expect(dequantize_case(input, one(0), scalar(uint8, 5)), floats({-0.0, 0, 0}));
  expect(dequantize_case(input, one(kInf), scalar(uint8, 5)), floats({-kInf, kNan, kInf}));
  expect(dequantize_case(input, one(1e-30), scalar(uint8, 5), {.output_type = float16}),
         numbers(float16, {-0.0, 0, 0}));
}

TEST(Q5, FollowsTheFormulasInFloat32) {
  const auto expect_dynamic = [](const Numbers& input, const Numbers& output,
                                 DynamicQuantization chosen) {
    expect(dynamic_case(floats(input)), numbers(uint8, output), chosen);
  };
  expect_dynamic({0, 2, -3, -2.5, 1.34, 0.5}, {153, 255, 0, 26, 221, 179}, {5.0F / 255, 153});
  expect_dynamic({255, 51}, {255, 51}, {1, 0});
  expect_dynamic({-510, -100}, {0, 205}, {2, 255});
  expect_dynamic({kNan, 255, -255, kNan}, {0, 255, 0, 0}, {2, 128});
  expect_dynamic({}, {}, {1, 0});
  expect_dynamic({0, -0.0, kNan}, {0, 0, 0}, {1, 0});
  expect_dynamic({-0x1p-149, 0x1p-149}, {0, 0}, {1, 0});
  expect_dynamic({kMax, -kMax}, {0, 0}, {kInfiniteScale, 0});
  expect_dynamic({kInf, -1}, {0, 0}, {kInfiniteScale, 0});
  expect_dynamic({-kInf, 1}, {0, 255}, {kInfiniteScale, 255});
}

TEST(Q6, FollowsTheFormula) {
  const Tensor input = floats({-kInf, 0, 0.5, 1.5, 2.5, 4, 4.5, kInf, -kNan});
  expect(fake_case(input, {0, 4, 10, 18}, 5), floats({10, 10, 10, 14, 14, 18, 18, 18, kNan}));
  expect(fake_case(input, {4, 0, 10, 18}, 5), floats({10, 10, 18, 14, 14, 10, 18, 18, kNan}));
  expect(fake_case(input, {1.5, 1.5, -1, 1}, 2), floats({-1, -1, -1, -1, 1, 1, 1, 1, kNan}));
  expect(fake_case(numbers(bfloat16, {-1, 0.5, 2}), {0, 1, 257, 261}, 3),
         numbers(bfloat16, {256, 260, 260}));
}

TEST(Granularity, PerAxisAndBlocked) {
  const Tensor input = reshaped(floats({8, 8, 8, 8, 8, 16, 16, 16, 16, 16}), {2, 5});
  expect_quantized(input, floats({1, 4}), numbers(uint8, {0, 100}),
                   {8, 8, 8, 8, 8, 104, 104, 104, 104, 104}, {.axis = -2});
  expect_quantized(input, floats({1, 2, 4, 8, 16}), numbers(uint8, {0, 0, 0, 0, 1}),
                   {8, 4, 2, 1, 1, 16, 8, 4, 2, 2});
  expect_quantized(input, reshaped(floats({2, 4, 8, 4, 8, 16}), {2, 3}),
                   reshaped(numbers(int4, {0, 0, 0, -8, -8, -8}), {2, 3}),
                   {4, 4, 2, 2, 1, -4, -4, -6, -6, -7}, {.block_size = 2});
  expect_quantized(input, reshaped(floats({2, 8}), {2, 1}),
                   reshaped(numbers(uint8, {0, 1}), {2, 1}), {4, 4, 4, 4, 4, 3, 3, 3, 3, 3},
                   {.block_size = std::numeric_limits<std::int64_t>::max()});
  expect_quantized(one(6), floats({2}), scalar(uint8, 1), {4});
}

}  // namespace
}  // namespace halfpixel::test
