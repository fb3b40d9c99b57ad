// Kernels equal the reference on every encoding of each input type of at most 16 bits, and on the
// int32 inputs that are hardest to round.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "core/element_type.h"
#include "support/quantize_runs.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

class EveryCode : public testing::TestWithParam<ElementType> {};

TEST_P(EveryCode, QuantizesFromSixteenBitFloats) {
  for (const ElementType input_type : {float16, bfloat16}) {
    const Tensor input = every_code(input_type);
    ASSERT_TRUE(every_form_matches_reference(
        quantize_case(input, scalar(input_type, 0.3), scalar(GetParam(), 1))));
    ASSERT_TRUE(every_form_matches_reference(
        quantize_case(input, scalar(float32, 0.039215686F), {},
                      {.output_type = GetParam(), .saturate = input_type == float16})));
  }
}

TEST_P(EveryCode, Dequantizes) {
  const ElementType type = GetParam();
  const Tensor input = every_code(type);
  std::vector<Tensor> scales{scalar(float32, 0.039215686F), scalar(float16, 0.3)};
  if (facts_of(type).bits <= 8) {
    for (const float scale : {-0.7F, 3e-42F, 1e-7F, 1e37F, 0.0F, -0.0F, kInf, -kNan})
      scales.push_back(scalar(float32, scale));
    for (const int code : {0, 110, 254, 255}) scales.push_back(scalar_of_bits(float8e8m0, code));
    scales.insert(scales.end(),
                  {scalar(float16, 1e-7), scalar(bfloat16, 1.7), scalar(bfloat16, 1e-39)});
  }
  Random random(1);
  for (const Tensor& scale : scales) {
    for (const ElementType output_type : kFloatTypes) {
      const Tensor zero_point = scalar_of_bits(type, random.below(input.numbers()));
      ASSERT_TRUE(every_form_matches_reference(
          dequantize_case(input, scale, zero_point, {.output_type = output_type})));
      if (facts_of(type).bits > 8) continue;
      ASSERT_TRUE(every_form_matches_reference(
          dequantize_case(input, scale, {}, {.output_type = output_type})));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryCode, testing::ValuesIn(kQuantizedTypes),
                         [](const auto& each) { return std::string(facts_of(each.param).name); });

// The difference of two float8e5m2 values can need 33 bits.
TEST(DequantizeCodes, EveryPairOfSmallFloats) {
  for (const ElementType type : kQuantizedTypes) {
    if (facts_of(type).is_int()) continue;
    const Tensor zero_points = every_code(type);
    const std::int64_t count = zero_points.numbers();
    Tensor input(type, {count, count});
    for (std::int64_t i = 0; i < count * count; ++i) input.set_bits(i, i % count);
    // A power of two times either of the last two is a tie, which a tiny zero point breaks.
    for (const auto& [output_type, scale] :
         {std::pair{float32, 0x1.555556p-1}, {bfloat16, 257.0 / 256}, {float16, 2049.0 / 4096}}) {
      const QuantizeCase call =
          dequantize_case(input, numbers(float32, std::vector<double>(count, scale)), zero_points,
                          {.axis = 0, .output_type = output_type});
      ASSERT_TRUE(kernels_give(call, reference_answer(call), std::span(kAllSettings).first(2)));
    }
  }
}

// Inputs whose product with an odd significand is within a few units of a tie of the output type.
std::vector<std::int64_t> near_ties(std::int64_t significand, int input_bits, int precision) {
  std::uint64_t inverse = 1;  // Modulo 2^64, by Newton's method.
  for (int i = 0; i < 6; ++i) inverse *= 2 - (significand * inverse);
  std::vector<std::int64_t> inputs;
  for (int dropped = 2; dropped <= input_bits + 24 - precision; ++dropped) {
    for (std::int64_t miss = -3; miss <= 3; ++miss) {
      const std::uint64_t period = std::uint64_t{1} << dropped;
      std::uint64_t input = ((period / 2) + miss) * inverse % period;
      // Raise it by whole periods, until the product drops just that many bits.
      const std::uint64_t least = (period << (precision - 1)) / significand;
      if (input < least) input += ((least - input) / period + 1) * period;
      if (input >> input_bits == 0) inputs.push_back(static_cast<std::int64_t>(input));
    }
  }
  return inputs;
}

// A product that is first rounded to float32, or to float64, may land on the tie.
TEST(DequantizeCodes, ProductsNextToTies) {
  Random random(1);
  for (const ElementType type : {int32, int16}) {
    const TypeFacts facts = facts_of(type);
    for (const ElementType output_type : kFloatTypes) {
      for (int trial = 0; trial < 300; ++trial) {
        const std::int64_t significand = random.below(1 << 23) | (1 << 23) | 1;
        std::vector<std::uint64_t> codes{0};
        for (const std::int64_t difference :
             near_ties(significand, facts.bits, facts_of(output_type).precision)) {
          codes.push_back(difference + facts.lowest());
        }
        const Tensor scale =
            scalar(float32, std::ldexp(static_cast<double>(significand), -8 - facts.bits));
        const Tensor zero_point = scalar(type, static_cast<double>(facts.lowest()));
        ASSERT_TRUE(every_form_matches_reference(dequantize_case(
            vector_of_bits(type, codes), scale, zero_point, {.output_type = output_type})));
        for (std::uint64_t& code : codes) code = facts.lowest() - code;
        ASSERT_TRUE(every_form_matches_reference(
            dequantize_case(vector_of_bits(type, codes), scale, {}, {.output_type = output_type})));
      }
    }
  }
}

TEST(FakeQuantizeCodes, EverySixteenBitFloat) {
  for (const ElementType type : {float16, bfloat16}) {
    const Tensor input = every_code(type);
    ASSERT_TRUE(every_form_matches_reference(fake_case(input, {-1.3F, 2.7F, -1.3F, 2.7F}, 256)));
    ASSERT_TRUE(every_form_matches_reference(fake_case(input, {900, -70, -1e-6F, 7e4F}, 65536)));
  }
}

}  // namespace
}  // namespace halfpixel::test
