// Turns bytes into a quantization operator and its data, and holds every instruction set to the
// reference.
#include <array>

#include "fuzz/byte_draws.h"
#include "support/draws.h"
#include "support/quantize_draws.h"
#include "support/quantize_runs.h"

namespace halfpixel::test {
namespace {

testing::AssertionResult check() {
  constexpr std::int64_t kMostElements = 2000;  // The time goes in the reference.
  const std::array settings{draw_setting(), draw_setting()};
  QuantizeCase call = one_of(std::array{draw_quantize, draw_dequantize, draw_dynamic, draw_fake})();
  discard_unless(call.input().elements() <= kMostElements);
  if (one_in(3)) call.options.packing = Packing::byte_each;
  if (one_in(2)) draw_layouts(call.options.output_type.value_or(ElementType::float32), call);
  if (one_in(2)) call.misalignment = between(1, 15);
  for (auto& [tensor, strides] : call.operands) draw_numbers(tensor, strides);
  return kernels_give(call, reference_answer(call), settings);
}

}  // namespace
}  // namespace halfpixel::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  return halfpixel::test::check_with_bytes({bytes, size}, halfpixel::test::check);
}
