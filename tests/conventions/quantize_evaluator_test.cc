// Each choice of a quantizer, on values worked out by hand. That no choice at all gives the answer
// is also a property in cpu/quantize_property_test.cc.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "core/element_type.h"
#include "operators/quantize/conventions/evaluator.h"
#include "support/quantize_runs.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using Values = std::vector<double>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

QuantizeCase quantize(const Values& x, double scale, ElementType type, double zero_point = 0) {
  return quantize_case(numbers(float32, x), scalar(float32, scale), scalar(type, zero_point));
}

testing::AssertionResult gives(QuantizeCase call, const Convention& like, const Answer& expected) {
  call.options.like = like;
  return target_gives(cpu::runnable_targets().front(), call, expected,
                      std::span(kAllSettings).first(2));
}

testing::AssertionResult gives(const QuantizeCase& call, const std::vector<Choice>& choices,
                               ElementType type, const Values& expected) {
  return gives(call, Convention(choices), {numbers(type, expected)});
}

// What the profile says when it refuses.
std::string refusal(QuantizeCase call, std::string_view profile) {
  call.options.like = Convention::profile(profile);
  try {
    const AnyPlan plan = plan_on(cpu::runnable_targets().front(), call);
    std::vector<const void*> data;
    data.reserve(call.operands.size());
    for (const Operand& operand : call.operands) data.push_back(operand.tensor.bytes.data());
    plan.run(data, Tensor(plan.output.type, plan.output.shape).bytes.data(), {});
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(QuantizeEvaluator, EveryCodeOfEveryTypeGivesTheAnswer) {
  const Convention unused(std::vector<Choice>{{"weight_bits", "8"}});
  // Every float16 with the low bits 0, 1 or all ones, which holds each small float's thresholds.
  std::vector<std::uint64_t> inputs;
  for (std::uint64_t high = 0; high < 0x10000; high += 0x40) {
    inputs.insert(inputs.end(), {high, high + 1, high + 0x3f});
  }
  for (const ElementType type : kQuantizedTypes) {
    for (const bool saturate : {true, false}) {
      const QuantizeCase there = quantize_case(vector_of_bits(float16, inputs), scalar(float16, 1),
                                               scalar(type, saturate), {.saturate = saturate});
      EXPECT_TRUE(gives(there, unused, reference_answer(there)));
    }
    if (facts_of(type).bits > 8) continue;
    const QuantizeCase back = dequantize_case(every_code(type), scalar(float16, 0.3), std::nullopt);
    EXPECT_TRUE(gives(back, unused, reference_answer(back)));
  }
}

TEST(QuantizeEvaluator, ExactResultsAreRoundedOnce) {
  const std::vector<Choice> unused{{"weight_bits", "8"}};
  // The product is 0x5c555440000001, which a double takes for a tie between two float32s.
  EXPECT_TRUE(gives(dequantize_case(numbers(int32, {1549096277}), scalar(float32, 16777213), {}),
                    unused, float32, {0x1.715552p+54}));
  // 17 is a tie in float8e4m3fn, and 2^-100 more is not.
  EXPECT_TRUE(gives(quantize({1, 1 + 0x1p-23, 0x1p-100}, 1, float8e4m3fn, 16), unused, float8e4m3fn,
                    {16, 18, 16}));
  EXPECT_TRUE(gives(quantize({0x1p-100, 0, -0x1p-100}, 1, float8e4m3fn, 16), {{"rounding", "ceil"}},
                    float8e4m3fn, {18, 16, 16}));
}

TEST(QuantizeEvaluator, OneElementIsThatOfTheWholeTensor) {
  const Shape shape{3, 5, 7};
  const QuantizeSpec spec =
      read_quantize({float32, shape}, {float32, {3, 3, 7}}, TensorLayout{int8, {3, 3, 7}},
                    {.axis = 1, .block_size = 2});
  const Tensor input = ramp(shape);
  std::vector<float> scales(63);
  std::iota(scales.begin(), scales.end(), 2.0F);
  std::vector<std::int8_t> zero_points(63);
  std::iota(zero_points.begin(), zero_points.end(), -9);
  const std::array<const void*, 2> parameters{scales.data(), zero_points.data()};
  for (const auto lowering : {conventions::Lowering::none, conventions::Lowering::centred}) {
    const conventions::QuantizeEvaluator evaluator(spec, {.quantizer = {.lowering = lowering}});
    Tensor output(int8, shape);
    evaluator.run(input.bytes.data(), parameters, output.bytes.data());
    for (std::int64_t i = 0; i < output.numbers(); ++i) {
      EXPECT_EQ(evaluator.bits_at(input.bytes.data(), parameters, i), output.bits(i)) << i;
    }
    EXPECT_EQ(output.values().back(), 2 + 53);  // 104/64, with the last zero point.
  }
}

TEST(QuantizeChoices, Rounding) {
  const QuantizeCase call = quantize({-1.25, -0.75, -0.7, 0.25, 0.75, 0.85}, 0.5, int8, 1);
  for (const auto& [rule, expected] :
       std::vector<std::pair<std::string, Values>>{{"half_up", {-1, 0, 0, 2, 3, 3}},
                                                   {"half_down", {-2, -1, 0, 1, 2, 3}},
                                                   {"half_away", {-2, -1, 0, 2, 3, 3}},
                                                   {"half_toward_zero", {-1, 0, 0, 1, 2, 3}},
                                                   {"floor", {-2, -1, -1, 1, 2, 2}},
                                                   {"ceil", {-1, 0, 0, 2, 3, 3}},
                                                   {"toward_zero", {-1, 0, 0, 1, 2, 2}}}) {
    EXPECT_TRUE(gives(call, {{"rounding", rule}}, int8, expected)) << rule;
  }
  EXPECT_TRUE(gives(quantize({1.9, -1.9, 1e9}, 1, float8e4m3fn), {{"rounding", "toward_zero"}},
                    float8e4m3fn, {1.875, -1.875, 448}));
}

TEST(QuantizeChoices, ZeroPoint) {
  const QuantizeCase call = quantize({0.5, 1.5, 2.5}, 1, uint8, 11);
  EXPECT_TRUE(gives(call, {{"zero_point", "before_rounding"}}, uint8, {12, 12, 14}));
  EXPECT_TRUE(gives(call, {{"zero_point", "ignored"}}, uint8, {0, 2, 2}));
  // The sum is a float32, in which the excess over the tie is lost.
  EXPECT_TRUE(gives(quantize({0.5 + 0x1p-20}, 1, uint8, 100), {{"zero_point", "before_rounding"}},
                    uint8, {100}));
  EXPECT_TRUE(gives(dequantize_case(numbers(uint8, {3}), scalar(float32, 2), scalar(uint8, 1)),
                    {{"zero_point", "ignored"}}, float32, {6}));
}

TEST(QuantizeChoices, Lowering) {
  const QuantizeCase call = quantize({0, 2, 3, 5, 6, -2, -5, -6}, 0.039215686, int8, 23);
  const Values lowered{23, 74, 100, 127, 127, -28, -104, -128};
  for (const char* const form : {"formula", "decomposed", "centred"}) {
    EXPECT_TRUE(gives(call, {{"lowering", form}}, int8, lowered)) << form;
  }
  // Adding 128 first loses what lifts this above a tie.
  const QuantizeCase symmetric = quantize({0.5 + 0x1p-20}, 1, int8);
  EXPECT_TRUE(gives(symmetric, {{"lowering", "decomposed"}}, int8, {0}));
  EXPECT_TRUE(gives(symmetric, {{"lowering", "fused"}}, int8, {0}));
  EXPECT_TRUE(gives(symmetric, {{"lowering", "centred"}}, int8, {1}));
  EXPECT_TRUE(gives(quantize_case(numbers(float32, {0.5 + 0x1p-20, 0}), numbers(float32, {1, 1}),
                                  numbers(int8, {0, 5}), {.axis = 0}),
                    {{"lowering", "centred"}}, int8, {0, 5}));
}

TEST(QuantizeChoices, Precision) {
  const QuantizeCase call =
      quantize_case(numbers(float32, {70000, 2500.4}), scalar(float16, 1000), scalar(int8, 0));
  EXPECT_TRUE(gives(call, {{"quantizer_precision", "float32"}}, int8, {70, 3}));
  EXPECT_TRUE(gives(dequantize_case(numbers(int16, {2049}), scalar(float16, 3), {}),
                    {{"quantizer_precision", "float16"}}, float16, {6144}));
  EXPECT_TRUE(gives(dequantize_case(numbers(int32, {16777217}), scalar(float32, 3), {}),
                    {{"quantizer_precision", "float32"}}, float32, {50331648}));
  // The product with the zero point is rounded, and the other is not.
  EXPECT_TRUE(
      gives(dequantize_case(numbers(uint8, {3}), scalar(float32, 1 + 0x1p-23), scalar(uint8, 3)),
            {{"fused_dequantize", "true"}}, float32, {-0x1p-23}));
}

TEST(QuantizeChoices, ReciprocalScale) {
  EXPECT_TRUE(gives(dynamic_case(numbers(float32, {0, 2, -3, -2.5, 1.34, 0.5})),
                    Convention(std::vector<Choice>{{"reciprocal_scale", "true"}}),
                    {numbers(uint8, {153, 255, 0, 25, 221, 179}), {5.0F / 255, 153}}));
}

TEST(QuantizeChoices, Overflow) {
  const Values x{200, -200, 3e9, kInfinity, -kInfinity, kNan};
  EXPECT_TRUE(
      gives(quantize({200, -200, 3e9}, 1, int8, 1), {{"overflow", "wrap"}}, int8, {-55, 57, 1}));
  EXPECT_TRUE(gives(quantize(x, 1, int8), {{"overflow", "int32"}}, int8,
                    {127, -128, -128, -128, -128, -128}));
  EXPECT_TRUE(gives(quantize(x, 1, int8, -1), {{"overflow", "int32"}}, int8,
                    {127, -128, 127, 127, 127, 127}));
  const std::vector<Choice> capped{{"overflow", "int32_capped"}, {"nan_to", "highest"}};
  EXPECT_TRUE(gives(quantize(x, 1, uint8, 127), capped, uint8, {255, 0, 255, 255, 0, 255}));
  EXPECT_TRUE(gives(quantize(x, 1, uint8, 128), capped, uint8, {255, 0, 0, 0, 0, 0}));
  EXPECT_TRUE(
      gives(dequantize_case(numbers(int32, {0x1p31 - 1}), scalar(float32, 1), scalar(int32, -1)),
            {{"overflow", "wrap"}}, float32, {-0x1p31}));
}

TEST(QuantizeChoices, RangeAndNan) {
  const QuantizeCase call = quantize({-500, 500, kNan}, 1, int8, 5);
  EXPECT_TRUE(gives(call, {{"range", "narrow"}}, int8, {-127, 127, -127}));
  EXPECT_TRUE(gives(call, {{"range", "half"}}, int8, {-64, 63, -64}));
  EXPECT_TRUE(gives(call, {{"nan_to", "highest"}}, int8, {-128, 127, 127}));
  EXPECT_TRUE(gives(call, {{"nan_to", "zero"}}, int8, {-128, 127, 0}));
  EXPECT_TRUE(gives(call, {{"nan_to", "zero_point"}}, int8, {-128, 127, 5}));
  EXPECT_TRUE(gives(call, {{"nan_to", "zero_point"}, {"lowering", "fused"}}, int8, {-128, 127, 5}));
}

TEST(QuantizeChoices, FakeQuantize) {
  const QuantizeCase call = fake_case(numbers(float32, {-1, 0.5, 2.9, 9, kNan}), {0, 4, 10, 18}, 5);
  EXPECT_TRUE(gives(call, {{"rounding", "half_up"}}, float32, {10, 12, 16, 18, kNan}));
  EXPECT_TRUE(gives(call, {{"rounding", "floor"}}, float32, {10, 10, 14, 18, kNan}));
  EXPECT_TRUE(gives(call, {{"lowering", "decomposed"}}, float32, {10, 10, 16, 18, 10}));
  EXPECT_TRUE(
      gives(call, {{"lowering", "fused"}, {"nan_to", "highest"}}, float32, {10, 10, 16, 18, 18}));
}

TEST(QuantizeDeviation, CountsPackedAndUnpackedOutputsAlike) {
  const std::vector<float> x{0.5, 1.5, 2.75, -3.25, 100, -0.75};
  const float scale = 1;
  for (const Packing packing : {Packing::packed, Packing::byte_each}) {
    QuantizeOptions options{.output_type = int4, .packing = packing};
    EXPECT_THROW(quantize_deviation({x.data(), {float32, {6}}}, {&scale}, nullptr, options), Error);
    options.like = Convention(std::vector<Choice>{{"rounding", "floor"}});
    const Deviation deviation =
        quantize_deviation({x.data(), {float32, {2, 3}}}, {&scale}, nullptr, options);
    EXPECT_EQ(deviation.elements, 6);
    EXPECT_EQ(deviation.differing, 3);
    EXPECT_EQ(deviation.worst_error, 1);
    EXPECT_EQ(deviation.worst_index, (Shape{0, 1}));
    EXPECT_EQ(deviation.mean_bias, -0.5);
  }
}

TEST(QuantizeProfiles, RefuseWhatTheyDoNotModel) {
  EXPECT_EQ(
      refusal(quantize({1}, 1, int8), "pillow"),
      "quantize_linear: the profile pillow does not model quantization: the package has none");
  EXPECT_EQ(refusal(quantize({1}, 1, int4), "pytorch"),
            "quantize_linear: the profile pytorch does not model the quantized type int4");
  EXPECT_EQ(refusal(fake_case(numbers(float32, {1}), {0, 1, 0, 1}, 2), "onnxruntime"),
            "fake_quantize: the profile onnxruntime does not model this operator");
  EXPECT_EQ(refusal(dequantize_case(numbers(int8, {1, 2, 3}), numbers(float32, {1, 2}), {},
                                    {.axis = 0, .block_size = 2}),
                    "tvm"),
            "dequantize_linear: the profile tvm does not model blocked quantization");
  EXPECT_NE(refusal(quantize(Values(9), 1, int16), "tflite"), "");
  EXPECT_EQ(refusal(quantize(Values(8), 1, int16), "tflite"), "");

  EXPECT_EQ(refusal(dynamic_case(numbers(float32, {1, kNan})), "onnxruntime"),
            "dynamic_quantize_linear: the profile onnxruntime does not model an input with NaN");
  EXPECT_NE(refusal(dynamic_case(numbers(float32, {1e-44})), "onnxruntime"), "");
  EXPECT_EQ(refusal(dynamic_case(numbers(float32, {0})), "onnxruntime"), "");
  EXPECT_NE(refusal(dynamic_case(numbers(float32, {0})), "tvm"), "");

  const QuantizeCase negative =
      quantize_case(numbers(float32, {1, 2}), numbers(float32, {1, -1}), {}, {.axis = 0});
  EXPECT_NE(refusal(negative, "openvino"), "");
  EXPECT_NE(refusal(negative, "tflite"), "");
  EXPECT_NE(refusal(quantize({1}, 1, int16), "openvino"), "");
  EXPECT_EQ(refusal(quantize({1}, 1, int16, 1), "openvino"), "");
  EXPECT_EQ(refusal(negative, "onnxruntime"), "");
  EXPECT_NE(refusal(fake_case(numbers(float32, {1}), {1, 1, 0, 1}, 2), "openvino"), "");
  EXPECT_EQ(refusal(fake_case(numbers(float32, {1}), {0, 1, 0, 1}, 2), "openvino"), "");
}

}  // namespace
}  // namespace halfpixel::test
