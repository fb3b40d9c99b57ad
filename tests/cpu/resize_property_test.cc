// Kernels equal the reference on cases drawn from the whole operator. The seed is fixed; to
// explore, set RC_PARAMS="seed=2 max_success=100000".
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

#include "support/kernel_runs.h"
#include "support/resize_draws.h"

namespace halfpixel::test {
namespace {

void check(const ResizeScope& scope) {
  ASSERT_EQ(setenv("RC_PARAMS", "seed=1 max_success=1000", /*overwrite=*/0), 0);
  EXPECT_TRUE(rc::check([&] {
    const testing::AssertionResult result = kernels_match_reference(draw_resize(scope));
    if (!result) RC_FAIL(result.message());
  }));
}

TEST(ResizeProperty, AnyAttributes) { check({}); }
TEST(ResizeProperty, Images) { check({.min_rank = 2, .max_rank = 3, .elements = 2000}); }
TEST(ResizeProperty, AnyPairOfTypes) { check({.converting = true}); }
TEST(ResizeProperty, AnyLayout) { check({.strided = true}); }
TEST(ResizeProperty, AwkwardFractions) { check({.max_rank = 3, .elements = 200, .awkward = true}); }
TEST(ResizeProperty, Quantized) { check({.max_rank = 4, .quantized = true}); }
TEST(ResizeProperty, QuantizedImages) {
  check({.min_rank = 2, .max_rank = 3, .elements = 1500, .quantized = true});
}
TEST(ResizeProperty, QuantizedAndAwkward) {
  check({.elements = 200, .awkward = true, .strided = true, .quantized = true});
}
TEST(ResizeProperty, AllAtOnce) {
  check({.max_rank = 7, .elements = 200, .awkward = true, .strided = true, .converting = true});
}

}  // namespace
}  // namespace halfpixel::test
