// The short way to round to a 16-bit float, against the general one.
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

}  // namespace
}  // namespace halfpixel::conventions
