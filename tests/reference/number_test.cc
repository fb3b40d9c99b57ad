// The reference's arithmetic, rounded to float32, against this machine's.
#include "reference/number.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "operators/quantize/reference/quantize.h"
#include "operators/quantize/spec.h"
#include "support/data.h"
#include "support/quantize_case.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using reference::Number;

std::uint64_t plain_bits(float value) {
  return std::isnan(value) ? 0x7fc00000 : std::bit_cast<std::uint32_t>(value);
}

void expect_as_the_machine(std::uint64_t left_bits, std::uint64_t right_bits) {
  const auto a = std::bit_cast<float>(static_cast<std::uint32_t>(left_bits));
  const auto b = std::bit_cast<float>(static_cast<std::uint32_t>(right_bits));
  const Number left = reference::number_of(left_bits, float32);
  const Number right = reference::number_of(right_bits, float32);
  SCOPED_TRACE(hex_float(a) + " and " + hex_float(b));
  EXPECT_EQ(reference::bits_of(left + right, float32), plain_bits(a + b));
  EXPECT_EQ(reference::bits_of(left - right, float32), plain_bits(a - b));
  EXPECT_EQ(reference::bits_of(left * right, float32), plain_bits(a * b));
  EXPECT_EQ(reference::bits_of(left / right, float32), plain_bits(a / b));
  EXPECT_EQ(reference::bits_of(nearest_whole(left), float32), plain_bits(std::nearbyint(a)));
  EXPECT_EQ(left < right, a < b);
  EXPECT_EQ(left <= right, a <= b);
}

TEST(Number, SpecialValuesFollowIeee) {
  std::vector<std::uint64_t> specials;
  for (const std::uint64_t size :
       {0, 1, 0x3f000000, 0x3f800000, 0x7f7fffff, 0x7f800000, 0x7f800001}) {
    specials.insert(specials.end(), {size, size | 0x80000000});
  }
  for (const std::uint64_t left : specials) {
    for (const std::uint64_t right : specials) expect_as_the_machine(left, right);
  }
}

TEST(Number, RoundsAsIeeeDoes) {
  for (const Data data : kAllData) {
    const Tensor values = generate(float32, {500}, data, 1);
    for (std::int64_t i = 1; i < values.numbers(); ++i)
      expect_as_the_machine(values.bits(i - 1), values.bits(i));
  }
}

TEST(ReferenceQuantize, ReadsAndWritesPackedTensors) {
  using Bytes = std::array<std::uint8_t, 3>;
  const std::array scales{1.0F, 2.0F, 4.0F};
  const std::array<std::uint8_t, 2> zero_points{0xf1, 0xf2};  // 1, −1, 2
  const std::array<const void*, 2> parameters{scales.data(), zero_points.data()};
  const std::array input{3.0F, -4.0F, 8.0F};
  Bytes codes{0xff, 0xff, 0xff};
  reference::quantize(
      read_quantize({float32, {3}}, {float32, {3}}, TensorLayout{int4, {3}}, {.axis = 0}),
      input.data(), parameters, codes.data());
  EXPECT_EQ(codes, (Bytes{0xd4, 0x04, 0xff}));
  std::array<float, 3> output{};
  reference::quantize(
      read_dequantize({int4, {3}}, {float32, {3}}, TensorLayout{int4, {3}}, {.axis = 0}),
      codes.data(), parameters, output.data());
  EXPECT_EQ(output, input);
}

}  // namespace
}  // namespace halfpixel::test
