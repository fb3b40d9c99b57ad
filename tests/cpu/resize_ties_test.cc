// Sums on, or all but on, the midpoint of two outputs: no estimate can round them, so each must
// reach a slower stage, and the statistics show that it did.
#include <gtest/gtest.h>

#include <cmath>

#include "core/element_type.h"
#include "support/kernel_runs.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

constexpr std::int64_t kRows = 12;
constexpr std::int64_t kColumns = 96;

// Doubling a row puts each odd output midway between two samples. The scale down the columns has a
// denominator of 50 bits, so that no machine type holds the sums; equal rows keep their values.
ResizeOptions midpoints(double row_scale) {
  return {.scales = {std::nextafter(1.5, 2.0), row_scale},
          .mode = ResizeMode::linear,
          .coordinate_transformation_mode = CoordinateTransformation::asymmetric};
}

// Constant data, but for a block of equal rows whose samples are consecutive values of the type.
ResizeCase with_neighbours(ElementType type, std::int64_t rows, std::int64_t columns,
                           double row_scale) {
  ResizeCase resize =
      generated_case(type, {kRows, kColumns}, Data::constant, 1, midpoints(row_scale));
  resize.origin = "with_neighbours(" + std::to_string(rows) + ", " + std::to_string(columns) + ")";
  const std::uint64_t first = facts_of(type).is_float()
                                  ? bits_of(1.25, type)
                                  : std::uint64_t{1} << (facts_of(type).bits - 4);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t column = 0; column < columns; ++column) {
      resize.input.set_bits((row * kColumns) + column, first + column);
    }
  }
  return resize;
}

class Ties : public OnTarget {
 protected:
  ResizeStatistics checked_run(const ResizeCase& resize) {
    const Tensor answer = reference_resize(resize.input, resize.options);
    EXPECT_TRUE(target_gives(target(), resize, answer));
    EXPECT_TRUE(every_method_gives(target(), resize, answer));
    return run_on(target(), resize).statistics;
  }
};

// A 64-bit type starts in double-double, which may prove its ties; ATinySampleDecides covers it.
TEST_P(Ties, AFewAreSettledExactly) {
  for (const ElementType type : kRealTypes) {
    if (facts_of(type).bits == 64) continue;
    const ResizeCase resize = with_neighbours(type, 2, 2, 2);
    EXPECT_GT(checked_run(resize).settled, 0) << reproducer(resize);
  }
}

TEST_P(Ties, ManyGoToEven) {
  for (const ElementType type : kRealTypes) {
    const ResizeCase resize = with_neighbours(type, kRows, kColumns, 2);
    const ResizeStatistics statistics = checked_run(resize);
    EXPECT_GE(statistics.recomputed + statistics.settled, kRows * (kColumns - 1))
        << reproducer(resize);
    const Tensor output = run_on(target(), resize).output;
    for (std::int64_t column = 0; column + 1 < kColumns; ++column) {
      ASSERT_EQ(output.bits((2 * column) + 1), resize.input.bits(column + (column % 2)))
          << reproducer(resize);
    }
  }
}

TEST_P(Ties, ManyNearOnesAreRecomputed) {
  for (const ElementType type : {uint8, int16, int32, float16, bfloat16, float32}) {
    for (const double side : {1.0, 3.0}) {
      const ResizeCase resize = with_neighbours(type, kRows, kColumns, std::nextafter(2.0, side));
      EXPECT_GT(checked_run(resize).recomputed, 0) << reproducer(resize);
    }
  }
}

// The mean of four samples, of which three make a tie and the last is far below any estimate.
TEST_P(Ties, ATinySampleDecides) {
  for (const ElementType type : {bfloat16, float32, float64}) {
    const double half_place = std::ldexp(1.0, -facts_of(type).precision);
    const double tiny = std::ldexp(1.0, facts_of(type).min_exponent);
    for (const double sign : {1.0, -1.0}) {
      const ResizeCase resize{tensor_of(type, {2, 2}, {1024, 1024 * half_place, 0, sign * tiny}),
                              {.sizes = {1, 1}, .mode = ResizeMode::linear}};
      const double rounded = sign > 0 ? 256 * (1 + (2 * half_place)) : 256;
      EXPECT_TRUE(target_gives(target(), resize, tensor_of(type, {1, 1}, {rounded})));
      EXPECT_GT(checked_run(resize).settled, 0) << reproducer(resize);
    }
  }
}

TEST_P(Ties, OrdinaryDataSeldomNeedsSettling) {
  for (const ElementType type : {uint8, float16, float32, float64}) {
    const ResizeCase resize = generated_case(type, {65, 65}, Data::ordinary, 1,
                                             {.sizes = {211, 307}, .mode = ResizeMode::cubic});
    const Outcome outcome = run_on(target(), resize);
    EXPECT_LT(outcome.statistics.settled, outcome.output.elements() / 20) << reproducer(resize);
  }
}

INSTANTIATE_TEST_SUITE_P(, Ties, OnTarget::names(), OnTarget::label);

}  // namespace
}  // namespace halfpixel::test
