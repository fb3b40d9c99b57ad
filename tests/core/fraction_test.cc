#include "core/fraction.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <utility>

#include "reference/element.h"
#include "support/host.h"
#include "support/random.h"
#include "support/tensor.h"

namespace halfpixel::test {
namespace {

std::string read(double value) { return to_text(simplest_fraction(value)); }

// R1 by its definition. The fractions next to p/q among those of smaller denominator are its two
// parents in the Stern-Brocot tree, so p/q is the simplest if it rounds to the value and they
// don't.
testing::AssertionResult reads_as_simplest(double value) {
  const ElementType type =
      static_cast<float>(value) == value ? ElementType::float32 : ElementType::float64;
  const auto rounds_to_value = [&](const BigInt& p, const BigInt& q) {
    return reference::round_to({reference::Category::finite, p, q}, type) == bits_of(value, type);
  };
  const reference::Value read = reference::Value::of(simplest_fraction(value));
  BigInt p = 1;  // The convergent before the last is one parent.
  BigInt q = 0;
  BigInt parent_p = 0;
  BigInt parent_q = 1;
  for (BigInt a = read.numerator, b = read.denominator; b != 0; a = std::exchange(b, a % b)) {
    parent_p = std::exchange(p, (a / b * p) + parent_p);
    parent_q = std::exchange(q, (a / b * q) + parent_q);
  }
  if (rounds_to_value(p, q) && (q == 1 || (!rounds_to_value(parent_p, parent_q) &&
                                           !rounds_to_value(p - parent_p, q - parent_q)))) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << hex_float(value) << " is read as " << to_text(read.fraction());
}

TEST(Fraction, FloorAndCeiling) {
  EXPECT_EQ(floor_of(Fraction(7) / 2), 3);
  EXPECT_EQ(ceil_of(Fraction(7) / 2), 4);
  EXPECT_EQ(floor_of(Fraction(-1) / 3), -1);
  EXPECT_EQ(ceil_of(Fraction(-1) / 3), 0);
  EXPECT_EQ(floor_of(-4), -4);
  EXPECT_EQ(ceil_of(-4), -4);
}

TEST(Fraction, StoredValue) {
  EXPECT_EQ(to_text(stored_value(0.7F)), "11744051/16777216");
  EXPECT_EQ(to_text(stored_value(-0.0)), "0");
  EXPECT_EQ(stored_value(-0x1p-1074), Fraction(-1) / (BigInt(1) << 1074));
  EXPECT_EQ(stored_value(0x3p1000), BigInt(3) << 1000);
}

TEST(R1, EverydayValuesReadAsTheyWereMeant) {
  EXPECT_EQ(read(0.7), "7/10");
  EXPECT_EQ(read(0.7F), "7/10");
  EXPECT_EQ(read(-0.75), "-3/4");
  EXPECT_EQ(read(-1.0 / 3), "-1/3");
  EXPECT_EQ(read(224.0F / 706), "112/353");
  EXPECT_EQ(read(-0.0), "0");
}

TEST(R1, AWholeNumberIsItself) {
  for (const double whole : {1.0, -2.0, 16777218.0, 0x1p100, 1e300}) {
    EXPECT_EQ(simplest_fraction(whole), stored_value(whole));
  }
}

TEST(R1, PowersOfTwoAndTheirNeighbours) {
  for (int exponent = -1074; exponent < 55; ++exponent) {
    const double power = std::ldexp(1.0, exponent);
    const auto narrow = static_cast<float>(power);
    for (const double value :
         std::array<double, 5>{power, std::nextafter(power, 0.0), std::nextafter(power, 1e30),
                               std::nextafter(narrow, 0.0F), std::nextafter(narrow, 1e30F)}) {
      ASSERT_TRUE(reads_as_simplest(value));
    }
  }
}

TEST(R1, RandomValues) {
  Random random(1);
  for (int i = 0; i < 1500; ++i) {
    const double value =
        std::ldexp(static_cast<double>(random.bits()), -40 - random.below(i % 4 == 0 ? 1100 : 40));
    ASSERT_TRUE(reads_as_simplest(value));
    ASSERT_TRUE(reads_as_simplest(static_cast<float>(value)));
    ASSERT_EQ(simplest_fraction(-value), -simplest_fraction(value));
  }
}

TEST(R1, IgnoresTheHostsFloatSettings) {
  for (const double value : {0.7, 0x1p-140, 0x3p-1074}) {
    const std::string expected = read(value);
    const HostileFloatEnvironment host(FE_UPWARD);
    EXPECT_EQ(read(value), expected);
  }
}

}  // namespace
}  // namespace halfpixel::test
