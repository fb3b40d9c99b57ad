// Exact passes equal the reference. Plans choose them only for unusual jobs, so these call them.
#include "operators/resize/cpu/exact_passes.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstdlib>

#include "core/layout.h"
#include "cpu/workspace.h"
#include "halfpixel/error.h"
#include "operators/resize/cpu/extrapolation.h"
#include "operators/resize/output_map.h"
#include "operators/resize/spec.h"
#include "support/draws.h"
#include "support/guarded_memory.h"
#include "support/resize_draws.h"

namespace halfpixel::test {
namespace {

// Gives nothing where no output is a weighted sum.
std::optional<Tensor> by_exact_passes(const ResizeCase& resize, int threads, int spare_lines) {
  const TensorLayout from =
      with_strides({resize.input.type, resize.input.shape, resize.input_strides}, "the input");
  const ResizeSpec spec = read_resize_options(from, resize.options);
  Tensor output(spec.output_type, spec.output_shape());
  if (output.elements() == 0 || copies_elements(spec)) return std::nullopt;
  std::vector<std::optional<AxisTaps>> taps(spec.axes.size());
  for (std::size_t axis = 0; axis < taps.size(); ++axis) {
    if (spec.axes[axis].resized && taps[axis].emplace(axis_taps(spec, axis)).size() == 0) return {};
  }
  const TensorLayout to = with_strides(output.layout(), "the output");
  const cpu::Nest nest = cpu::make_nest(from, to, taps);
  if (nest.all_taps().empty()) return std::nullopt;

  const ByteRange range = byte_range(from);
  std::vector<std::byte> memory(range.end - range.begin);
  std::byte* const input = memory.data() - range.begin;
  scatter(resize.input, from.strides, input);
  cpu::Extrapolation(to, taps, spec.extrapolation_value, map_between({}, spec.output_quantization))
      .fill(output.bytes.data());
  const cpu::ExactPasses passes(nest,
                                map_between(spec.input_quantization, spec.output_quantization));
  static GuardedMemory workspace;
  const std::size_t bytes = threads * (passes.least_bytes() + spare_lines * cpu::kCacheLine);
  passes.run(input, output.bytes.data(), workspace.place(bytes, Edge::end, 0, std::byte{0x5a}),
             threads, {threads});
  return output;
}

void check(const ResizeScope& scope) {
  ASSERT_EQ(setenv("RC_PARAMS", "seed=1 max_success=1000", /*overwrite=*/0), 0);
  EXPECT_TRUE(rc::check([&] {
    const ResizeCase resize = draw_resize(scope);
    std::optional<Tensor> output;
    try {
      output = by_exact_passes(resize, static_cast<int>(between(1, 3)),
                               one_of(std::array{4000, 0, 5, 30}));
    } catch (const Error&) {
      RC_DISCARD("refused");
    }
    if (!output) RC_DISCARD("no sums");
    const auto result = same_bits(*output, reference_resize(resize.input, resize.options));
    if (!result) RC_FAIL(result.message() + reproducer(resize));
  }));
}

TEST(ExactPassesProperty, AnyTypesAndLayout) {
  check({.max_rank = 8, .elements = 200, .strided = true, .converting = true});
}
TEST(ExactPassesProperty, AwkwardFractions) { check({.elements = 100, .awkward = true}); }
TEST(ExactPassesProperty, Quantized) { check({.elements = 200, .quantized = true}); }

}  // namespace
}  // namespace halfpixel::test
