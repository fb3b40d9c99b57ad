// The kernels equal the CPU on cases drawn from the whole of each operator. The seed is fixed; to
// explore, set RC_PARAMS="seed=2 max_success=100000".
#include <rapidcheck.h>

#include <cstdlib>

#include "core/element_type.h"
#include "cuda/device_runs.h"
#include "support/draws.h"
#include "support/quantize_draws.h"
#include "support/resize_draws.h"

namespace halfpixel::test {
namespace {

using enum ElementType;

// Half of the types that are drawn have no kernels, so a covered one takes their place.
ResizeCase draw_covered(const ResizeScope& scope) {
  ResizeCase resize = draw_resize(scope);
  ResizeOptions& options = resize.options;
  if (options.mode == ResizeMode::nearest && !scope.converting && !scope.quantized) return resize;
  const auto covered = [](ElementType type, std::optional<Quantization>& quantization) {
    if (quantization) {
      quantization->zero_point &= 127;
      return one_of(std::array{uint8, int8});
    }
    if (type == uint8 || type == float32) return type;
    return one_of(std::array{uint8, int8, float16, bfloat16, float32});
  };
  const ElementType type = covered(resize.input.type, options.input_quantization);
  if (options.output_type) {
    options.output_type = covered(*options.output_type, options.output_quantization);
  } else {
    options.output_quantization = options.input_quantization;
  }
  const Data data = one_of(kAllData);
  ResizeCase changed = generated_case(type, resize.input.shape, data, between(0, 1 << 20), options);
  if (scope.strided) changed.input_strides = draw_input_strides(changed.input);
  changed.output_strides = resize.output_strides;
  changed.misalignment = resize.misalignment;
  return changed;
}

class CudaProperty : public OnDevice {
 protected:
  template <class Draw>
  void check(const Draw& draw) {
    ASSERT_EQ(setenv("RC_PARAMS", "seed=1 max_success=1000", /*overwrite=*/0), 0);
    EXPECT_TRUE(rc::check([&] {
      try {
        const testing::AssertionResult result = equals_cpu(draw());
        if (!result) RC_FAIL(result.message());
      } catch (const Error& error) {
        if (!is_uncovered(error) && !std::string(error.what()).ends_with("(R5)")) throw;
        RC_DISCARD(error.what());
      }
    }));
  }

  void check_resize(const ResizeScope& scope) {
    check([&] { return draw_covered(scope); });
  }

  void check_linear(QuantizeCase (*draw)()) {
    check([&] {
      QuantizeCase call = draw();
      if (one_in(3)) call.options.packing = Packing::byte_each;
      if (one_in(3)) draw_layouts(call.options.output_type.value_or(float32), call);
      if (one_in(4)) call.misalignment = between(1, 15);
      return call;
    });
  }
};

TEST_P(CudaProperty, AnyAttributes) { check_resize({}); }
TEST_P(CudaProperty, Images) { check_resize({.min_rank = 2, .max_rank = 3, .elements = 2000}); }
TEST_P(CudaProperty, SeveralBlocks) {
  check_resize({.min_rank = 2, .max_rank = 4, .elements = 20000, .strided = true});
}
TEST_P(CudaProperty, AnyPairOfTypes) { check_resize({.converting = true}); }
TEST_P(CudaProperty, AnyLayout) { check_resize({.max_rank = 7, .strided = true}); }
TEST_P(CudaProperty, AwkwardFractions) {
  check_resize({.max_rank = 3, .elements = 200, .awkward = true});
}
TEST_P(CudaProperty, QuantizedResize) { check_resize({.max_rank = 4, .quantized = true}); }
TEST_P(CudaProperty, QuantizeLinear) { check_linear(draw_quantize); }
TEST_P(CudaProperty, DequantizeLinear) { check_linear(draw_dequantize); }

INSTANTIATE_TEST_SUITE_P(, CudaProperty, OnDevice::names(), OnDevice::label);

}  // namespace
}  // namespace halfpixel::test
