// The tuned 8-bit kernels give the bits that each element has on its own.
#include "operators/resize/conventions/byte_filter.h"

#include <gtest/gtest.h>

#include <random>

#include "operators/resize/profiles/profiles.h"
#include "operators/resize/spec.h"

namespace halfpixel::conventions {
namespace {

struct Draw {
  Draw(const OwnCall& call, unsigned seed) : random(seed) {
    const std::int64_t channels = between(1, 4);
    Shape sizes{between(1, 80), between(32, 70)};
    Shape plane{between(1, 150), between(32, 150)};
    if (seed % 4 == 1) plane = {sizes[0] * between(1, 3), sizes[1] * between(1, 4)};
    if (seed % 8 == 2) plane[seed / 8 % 2] = sizes[seed / 8 % 2];
    // From a strong reduction, fewer and fewer outputs have their taps in one block.
    if (seed % 4 == 3) plane = {between(1, 20), sizes[1] * (3 + seed) + between(0, 30)};
    const bool is_planar = seed % 3 == 0;
    input.shape = plane;
    input.shape.insert(is_planar ? input.shape.begin() : input.shape.end(), channels);
    options = call.with_lists_of({.sizes = sizes, .axes = is_planar ? Shape{1, 2} : Shape{0, 1}});
    options.like = Convention::profile(call.package);
    pixels.resize(static_cast<std::size_t>(plane[0] * plane[1] * channels));
    // Extremes overshoot, and make the largest sums.
    for (std::uint8_t& each : pixels) each = seed % 5 == 0 ? 255 * between(0, 1) : between(0, 255);
  }

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random() % (high + 1 - low));
  }

  std::mt19937 random;
  TensorLayout input{ElementType::uint8, {}};
  ResizeOptions options;
  std::vector<std::uint8_t> pixels;
};

TEST(ByteFilter, EqualsTheElementsOfEachPackagesCall) {
  if (cpu::convention_kernels().strip_rows == 0) GTEST_SKIP() << "this target has no vectors";
  constexpr unsigned kDraws = 24;
  unsigned calls = 0;
  unsigned tuned = 0;
  for (const OwnCall& call : own_calls()) {
    const bool is_refused = (call.package == "pytorch" && call.mode == ResizeMode::area) ||
                            (call.package == "opencv" && call.mode == ResizeMode::cubic);
    if (call.mode == ResizeMode::nearest || is_refused) continue;
    for (unsigned seed = 0; seed < kDraws; ++seed, ++calls) {
      const Draw draw(call, seed);
      if (call.package != "pytorch" && draw.options.axes[0] == 1) continue;
      const Choices choices = choices_of_call(draw.input, draw.options);
      const ResizeEvaluator evaluator(draw.input, draw.options, choices);
      const ResizeModel model(evaluator.spec(), draw.input, draw.options, choices, nullptr);
      tuned += ByteFilter::of(model) ? 1 : 0;
      std::vector<std::uint8_t> output(static_cast<std::size_t>(model.outputs));
      evaluator.run(draw.pixels.data(), output.data(), {.threads = 1 + static_cast<int>(seed % 3)});
      for (std::int64_t i = seed % 7; i < model.outputs; i += 7) {
        ASSERT_EQ(output[i], evaluator.bits_at(draw.pixels.data(), i))
            << call.words << ", seed " << seed << ", element " << i;
      }
    }
  }
  EXPECT_GT(tuned, calls * 3 / 4);
}

}  // namespace
}  // namespace halfpixel::conventions
