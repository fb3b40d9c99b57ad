// Damage that no arithmetic gives: scattered, which has no cause, or in one stretch.
#include <gtest/gtest.h>

#include <array>
#include <set>

#include "core/element_type.h"
#include "support/explaining.h"
#include "support/resize_case.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

// Small damage is the harder kind, since a fine variant might give it.
std::uint64_t damaged(const Tensor& tensor, std::int64_t position, bool slightly, Random& random) {
  const std::uint64_t bits = tensor.bits(position);
  if (tensor.type == float32)
    return bits ^ (std::uint64_t{1} << (slightly ? 17 : 22 + random.below(10)));
  return bits ^ (slightly ? 2 : 2 + random.below(254));
}

Tensor with_scattered_damage(Tensor tensor, Random& random) {
  const bool slightly = random.one_in(2);
  const std::int64_t count = 1 + random.below(random.one_in(4) ? tensor.numbers() / 2 : 8);
  std::set<std::int64_t> positions;
  for (std::int64_t i = 0; i < count; ++i) positions.insert(random.below(tensor.numbers()));
  for (const std::int64_t position : positions) {
    tensor.set_bits(position, damaged(tensor, position, slightly, random));
  }
  return tensor;
}

TEST(Corruption, ScatteredDamageIsNeverGivenACause) {
  for (int seed = 0; seed < 90; ++seed) {
    Random random(seed);
    const Shape shape{2, 8 + random.below(8), 8 + random.below(8)};
    if (seed % 3 == 0) {
      const QuantizeCase call =
          quantize_case(noise(float32, shape, random), scalar(float32, 0.7), scalar(int8, 3));
      EXPECT_TRUE(is(explain(call, with_scattered_damage(output_under(call), random)),
                     Verdict::wrong, "unexplained"))
          << "seed " << seed;
      continue;
    }
    const Tensor input = noise(seed % 3 == 1 ? uint8 : float32, shape, random);
    const ResizeOptions options = draw_resize(shape, 2, 24, random);
    const Tensor observed = with_scattered_damage(output_under(input, options), random);
    EXPECT_TRUE(is(explain(input, options, observed), Verdict::wrong, "unexplained"))
        << "seed " << seed << reproducer({input, options});
  }
}

TEST(Corruption, OneStretchIsUnwrittenOnlyIfItLooksLikeMemory) {
  const Shape shape{3, 12, 12};
  const ResizeOptions options{.sizes = {3, 19, 17}, .mode = ResizeMode::linear};
  constexpr std::int64_t kPlane = 19 * 17;
  constexpr std::array<std::array<std::int64_t, 2>, 4> kStretches{
      {{2 * kPlane, 3 * kPlane}, {kPlane, 2 * kPlane}, {0, 40}, {3 * kPlane - 3, 3 * kPlane}}};
  Random random(7);
  bool zeros = false;
  for (const ElementType type : {float32, uint8}) {
    zeros = !zeros;
    for (const auto& [begin, end] : kStretches) {
      const Tensor input = noise(type, shape, random);
      // The part that was written is not the answer either, but within rounding of it.
      Tensor observed =
          output_under(input, options, {.output = {.rounding = conventions::Rounding::floor}});
      const Tensor garbage = noise(type, observed.shape, random);
      zeros = !zeros;
      for (std::int64_t i = begin; i < end; ++i) observed.set_bits(i, zeros ? 0 : garbage.bits(i));
      EXPECT_TRUE(is(explain(input, options, observed), Verdict::wrong,
                     zeros ? "unwritten-output" : "unexplained"));
    }
  }
}

TEST(Corruption, UnwrittenOutputIsNamedTogetherWithAGrossFault) {
  Random random(8);
  const Tensor input = noise(float32, {3, 9, 9}, random);
  const ResizeOptions options{.scales = {1, 1.5, 1.5}, .mode = ResizeMode::linear};
  Tensor observed =
      output_under(input, options, {.geometry = {.scale = conventions::ScaleReading::from_sizes}});
  for (std::int64_t i = 400; i < observed.numbers(); ++i) observed.set_bits(i, 0);
  const Explanation explanation = explain(input, options, observed);
  EXPECT_TRUE(is(explanation, Verdict::wrong, "scale-from-sizes"));
  EXPECT_TRUE(names(explanation, "unwritten-output"));
}

TEST(Corruption, AStretchThatIsOnlyALittleOffWasWritten) {
  Random random(9);
  const Tensor input = noise(float32, {300}, random);
  Tensor observed = input;
  for (std::int64_t i = 200; i < 300; ++i) observed.set_bits(i, input.bits(i) + 20000);
  EXPECT_TRUE(is(explain(input, {.scales = {1}}, observed), Verdict::wrong, "unexplained"));
}

}  // namespace
}  // namespace halfpixel::test
