// The short ways to round, against the general ones.
#include "arithmetic/rounding.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

namespace halfpixel::conventions {
namespace {

TEST(RoundTo, EveryValueAndTieOfTheNarrowTypes) {
  for (const Precision precision : {Precision::float16, Precision::bfloat16}) {
    const TypeFacts type = facts_of(type_of(precision));
    for (std::uint64_t bits = 0; bits < infinity_bits(type); ++bits) {
      const double low = value_of(type, bits);
      const double tie = (low + value_of(type, bits + 1)) / 2;
      for (const double size : {low, std::nextafter(tie, 0), tie, std::nextafter(tie, HUGE_VAL)}) {
        for (const double value : {size, -size}) {
          const double expected = value_of(type, encode_float(type, binary_of(value)));
          ASSERT_EQ(std::bit_cast<std::uint64_t>(round_to(value, precision)),
                    std::bit_cast<std::uint64_t>(expected))
              << value;
        }
      }
    }
  }
}

TEST(RoundWhole, TheShortWayIsTheGeneralOne) {
  using enum Rounding;
  for (const Rounding rounding :
       {half_even, half_up, half_down, half_away, half_toward_zero, floor, ceil, toward_zero}) {
    for (const double base : {0.0, 254.0, 0x1p51 - 1, 0x1p52 - 2, 0x1p53}) {
      for (int quarter = 0; quarter < 12; ++quarter) {
        const double at = base + (quarter / 4.0);
        for (const double size : {std::nextafter(at, 0), at, std::nextafter(at, HUGE_VAL)}) {
          for (const double value : {size, -size}) {
            ASSERT_EQ(std::bit_cast<std::uint64_t>(round_whole(value, rounding)),
                      std::bit_cast<std::uint64_t>(round_whole_by_quarters(value, rounding)))
                << value;
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace halfpixel::conventions
