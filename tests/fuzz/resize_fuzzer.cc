// Turns bytes into a Resize and its data, and holds every instruction set to the reference.
#include <array>
#include <bit>
#include <cmath>

#include "fuzz/byte_draws.h"
#include "support/draws.h"
#include "support/resize_draws.h"

namespace halfpixel::test {
namespace {

ResizeScope draw_scope() {
  return {.max_rank = one_of(Shape{2, 3, 4, 6}),
          .elements = one_of(Shape{20, 60, 60, 200, 200, 1000}),
          .awkward = one_in(6),
          .strided = one_in(3),
          .converting = one_in(3),
          .quantized = one_in(4)};
}

double draw_finite() {
  const auto value = std::bit_cast<double>(draw_bits());
  discard_unless(std::isfinite(value));
  return value;
}

// Any bits at all, in the attributes that leave the output's shape alone.
void draw_wild_attributes(ResizeOptions& options) {
  if (one_in(4)) options.cubic_coeff_a = draw_finite();
  if (one_in(2)) options.roi.at(between(0, std::ssize(options.roi) - 1)) = draw_finite();
  options.extrapolation_value = std::bit_cast<float>(static_cast<std::uint32_t>(draw_bits()));
  for (auto* side : {&options.input_quantization, &options.output_quantization}) {
    if (!*side || !one_in(2)) continue;
    (*side)->scale = std::abs(draw_finite());
    discard_unless((*side)->scale > 0);
  }
}

testing::AssertionResult check() {
  const std::array settings{draw_setting(), draw_setting()};
  ResizeCase resize = draw_resize(draw_scope());
  if (one_in(8)) draw_wild_attributes(resize.options);
  draw_numbers(resize.input, resize.input_strides);
  return kernels_match_reference(resize, settings);
}

}  // namespace
}  // namespace halfpixel::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  return halfpixel::test::check_with_bytes({bytes, size}, halfpixel::test::check);
}
