#include "reference/element.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "support/random.h"
#include "support/tensor.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using reference::Bits;
using reference::Category;
using reference::decode;
using reference::round_to;

TEST(R6, EveryShortFloatAndEveryMidpointBetweenTwo) {
  for (const auto& [type, infinity] :
       {std::pair{float16, Bits{0x7c00}}, std::pair{bfloat16, Bits{0x7f80}}}) {
    for (Bits bits = 1; bits + 1 < infinity; ++bits) {
      const reference::Value low = decode(bits, type);
      const reference::Value high = decode(bits + 1, type);
      ASSERT_EQ(round_to(low, type), bits);
      ASSERT_EQ(round_to(decode(bits | 0x8000, type), type), bits | 0x8000);
      const BigInt sum = (low.numerator * high.denominator) + (high.numerator * low.denominator);
      const BigInt under = 2 * low.denominator * high.denominator;
      ASSERT_EQ(round_to({Category::finite, sum, under}, type), bits + (bits % 2));
      ASSERT_EQ(round_to({Category::finite, (sum * 999) - 1, under * 999}, type), bits);
      ASSERT_EQ(round_to({Category::finite, (sum * 999) + 1, under * 999}, type), bits + 1);
    }
  }
}

TEST(R6, RoundsAsTheHardwareDivides) {
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    const auto dividend = std::bit_cast<double>(random.bits());
    const auto divisor = std::bit_cast<double>(random.bits() >> 1);
    if (!std::isfinite(dividend) || !std::isfinite(divisor)) continue;
    const reference::Value a = decode(std::bit_cast<Bits>(dividend), float64);
    const reference::Value b = decode(std::bit_cast<Bits>(divisor), float64);
    ASSERT_EQ(round_to({Category::finite, a.numerator * b.denominator, a.denominator * b.numerator},
                       float64),
              std::bit_cast<Bits>(dividend / divisor))
        << hex_float(dividend) << " / " << hex_float(divisor);
    const double near_float32 =
        std::ldexp(static_cast<double>(random.bits()), random.below(300) - 225);
    ASSERT_EQ(bits_of(near_float32, float32),
              std::bit_cast<std::uint32_t>(static_cast<float>(near_float32)));
  }
}

TEST(R6, TheEndsOfAFloatsRange) {
  EXPECT_EQ(bits_of(65519.9, float16), 0x7bff);
  EXPECT_EQ(bits_of(65520, float16), 0x7c00);
  EXPECT_EQ(bits_of(0x1p-25, float16), 0);
  EXPECT_EQ(bits_of(0x1.01p-25, float16), 1);
  EXPECT_EQ(bits_of(-0x1p-30, float16), 0x8000);
  EXPECT_EQ(bits_of(-0.0, float16), 0);
  EXPECT_EQ(bits_of(-NAN, float16), 0x7e00);
}

TEST(R6, IntegersRoundToEvenAndSaturate) {
  EXPECT_EQ(
      vector_of(int8, {0.5, 1.5, -0.5, -2.5, -2.6, 127.5, -129, INFINITY, -INFINITY, NAN}).values(),
      (std::vector<double>{0, 2, 0, -2, -3, 127, -128, 127, -128, -128}));
  EXPECT_EQ(bits_of(0x1p64, uint64), ~Bits{0});
  EXPECT_EQ(bits_of(-1, uint64), 0);
  EXPECT_EQ(bits_of(-1e30, int64), Bits{1} << 63);
  EXPECT_EQ(to_text(decode(Bits{1} << 63, int64).fraction()), "-9223372036854775808");
}

}  // namespace
}  // namespace halfpixel::test
