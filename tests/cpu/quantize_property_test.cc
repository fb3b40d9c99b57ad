// Kernels and the evaluator equal the reference over shapes, granularities, types and layouts. The
// seed is fixed; to explore, set RC_PARAMS="seed=2 max_success=100000".
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

#include "support/draws.h"
#include "support/quantize_draws.h"
#include "support/quantize_runs.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

void check(QuantizeCase (*draw)()) {
  ASSERT_EQ(setenv("RC_PARAMS", "seed=1 max_success=1000", /*overwrite=*/0), 0);
  EXPECT_TRUE(rc::check([&] {
    QuantizeCase call = draw();
    if (one_in(3)) call.options.packing = Packing::byte_each;
    if (one_in(2)) draw_layouts(call.options.output_type.value_or(float32), call);
    if (one_in(2)) call.misalignment = between(1, 15);
    const Answer expected = reference_answer(call);
    testing::AssertionResult result = kernels_give(call, expected);
    // A choice that quantization has no use for takes the evaluator, and changes nothing.
    call.options.like = Convention(std::vector<Choice>{{"weight_bits", "8"}});
    if (result) {
      result = target_gives(cpu::runnable_targets().front(), call, expected,
                            std::span(kAllSettings).last(3));
    }
    if (!result) RC_FAIL(result.message());
  }));
}

TEST(QuantizeProperty, QuantizeLinear) { check(draw_quantize); }
TEST(QuantizeProperty, DequantizeLinear) { check(draw_dequantize); }
TEST(QuantizeProperty, DynamicQuantizeLinear) { check(draw_dynamic); }
TEST(QuantizeProperty, FakeQuantize) { check(draw_fake); }

// Each length ends in another part of a vector and of a packed byte.
TEST(QuantizeLengths, EveryTail) {
  for (const ElementType type : kQuantizedTypes) {
    for (std::int64_t length = 0; length <= 135; ++length) {
      const Tensor scale = scalar(float32, 0.07F);
      const QuantizeCase there = quantize_case(generate(float32, {length}, Data::ordinary, length),
                                               scale, scalar(type, 1));
      const Answer codes = reference_answer(there);
      ASSERT_TRUE(kernels_give(there, codes, std::span(kAllSettings).first(2)));
      const QuantizeCase back = dequantize_case(codes.output, scale, scalar(type, 1));
      ASSERT_TRUE(kernels_give(back, reference_answer(back), std::span(kAllSettings).first(2)));
    }
  }
}

}  // namespace
}  // namespace halfpixel::test
