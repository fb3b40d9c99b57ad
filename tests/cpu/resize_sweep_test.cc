// Kernels equal the reference on every member of a few small families.
#include <gtest/gtest.h>

#include <array>
#include <string>

#include "support/kernel_runs.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

struct Filter {
  const char* name;
  ResizeMode mode;
  bool antialias;
};

constexpr std::array kFilters{
    Filter{"nearest", ResizeMode::nearest, false}, Filter{"linear", ResizeMode::linear, false},
    Filter{"cubic", ResizeMode::cubic, false}, Filter{"linear_antialias", ResizeMode::linear, true},
    Filter{"cubic_antialias", ResizeMode::cubic, true}};

// Both guarded edges, and in turn every thread count.
std::array<RunSetting, 2> two_settings(Random& random) {
  const RunSetting first = random.pick(kAllSettings);
  return {first, RunSetting{1, first.edge == Edge::end ? Edge::start : Edge::end}};
}

class Sweep : public testing::TestWithParam<Filter> {
 protected:
  static ResizeOptions options(const Shape& sizes, const Shape& axes) {
    return {
        .sizes = sizes, .axes = axes, .mode = GetParam().mode, .antialias = GetParam().antialias};
  }

  // Resizes the middle axis of [outer, n, inner], for each n and m up to 40. Half of the cases are
  // uint8 or float32 under half_pixel; the rest draw their type, data and attributes.
  static void every_pair_of_lengths(std::int64_t outer, std::int64_t inner) {
    Random random((inner * 16) + (static_cast<std::int64_t>(GetParam().mode) * 2) +
                  (GetParam().antialias ? 1 : 0));
    for (std::int64_t n = 1; n <= 40; ++n) {
      for (std::int64_t m = 1; m <= 40; ++m) {
        ResizeOptions chosen = options({m}, {1});
        ElementType type = random.one_in(2) ? uint8 : float32;
        Data data = Data::ordinary;
        if (random.one_in(2)) {
          type = random.pick(kRealTypes);
          data = random.pick(kAllData);
          chosen.coordinate_transformation_mode =
              static_cast<CoordinateTransformation>(random.below(7));
          chosen.nearest_mode = static_cast<NearestMode>(random.below(5));
          chosen.exclude_outside = random.one_in(2);
        }
        const ResizeCase resize =
            generated_case(type, {outer, n, inner}, data, (n * 100) + m, chosen);
        ASSERT_TRUE(kernels_match_reference(resize, two_settings(random)));
      }
    }
  }
};

TEST_P(Sweep, EveryPairOfLengthsAlongARow) { every_pair_of_lengths(2, 1); }
TEST_P(Sweep, EveryPairOfLengthsWithThreeChannels) { every_pair_of_lengths(1, 3); }
TEST_P(Sweep, EveryPairOfLengthsWithFourChannels) { every_pair_of_lengths(1, 4); }
TEST_P(Sweep, EveryPairOfLengthsDownWideRows) { every_pair_of_lengths(1, 19); }

TEST_P(Sweep, EveryPairOfLengthsOnBothAxesOfAnImage) {
  Random random(1);
  for (std::int64_t n = 1; n <= 40; ++n) {
    for (std::int64_t m = 1; m <= 40; ++m) {
      const ElementType type = random.one_in(2) ? uint8 : float32;
      const Shape shape{n, 1 + random.below(4), random.pick(Shape{1, 1, 3, 4})};
      const ResizeCase resize =
          generated_case(type, shape, Data::ordinary, n, options({m, 1 + random.below(4)}, {0, 1}));
      ASSERT_TRUE(kernels_match_reference(resize, two_settings(random)));
    }
  }
}

// Below, at and above every vector width.
TEST_P(Sweep, EveryCountOfChannels) {
  Random random(2);
  for (std::int64_t channels = 1; channels <= 130; ++channels) {
    for (const ElementType type : {uint8, float32, random.pick(kRealTypes)}) {
      const ResizeCase resize =
          generated_case(type, {3, 4, channels}, Data::ordinary, channels, options({4, 3}, {0, 1}));
      ASSERT_TRUE(kernels_match_reference(resize, two_settings(random)));
    }
  }
}

TEST_P(Sweep, EveryPairOfTypesOnEveryKindOfData) {
  Random random(3);
  for (const ElementType from : kRealTypes) {
    for (const ElementType to : kRealTypes) {
      for (const Data data : kAllData) {
        ResizeOptions chosen = options(
            random.pick(std::array{Shape{6, 18}, Shape{2, 21}, Shape{4, 5}, Shape{3, 9}}), {});
        chosen.output_type = to;
        const ResizeCase resize = generated_case(from, {3, 9}, data, random.below(1000), chosen);
        ASSERT_TRUE(kernels_match_reference(resize, two_settings(random)));
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Sweep, testing::ValuesIn(kFilters),
                         [](const auto& filter) { return std::string(filter.param.name); });

}  // namespace
}  // namespace halfpixel::test
