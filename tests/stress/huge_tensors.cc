// Tensors of more than 2^31 elements, where an index or an offset of 32 bits would wrap. Their rows
// repeat with a prime period, so each row of an output must equal one that a small call gives.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "halfpixel/quantize.h"
#include "halfpixel/resize.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum ResizeMode;
using Bytes = std::vector<std::uint8_t>;

constexpr std::int64_t kPeriod = 13;
constexpr std::int64_t kWidth = 32771;
constexpr std::int64_t kRows = 66000;
static_assert(kRows * kWidth > std::int64_t{1} << 31);

Bytes periodic(std::int64_t period, std::int64_t bytes) {
  Bytes data(bytes);
  std::uint32_t state = 1;
  for (std::int64_t i = 0; i < period; ++i) data[i] = (state = state * 1664525 + 1013904223) >> 24;
  for (std::int64_t done = period; done < bytes; done *= 2) {
    std::memcpy(&data[done], data.data(), std::min(done, bytes - done));
  }
  return data;
}

// The small output is the huge one with whole periods taken out of its middle.
testing::AssertionResult extends(const Bytes& huge, const Bytes& small, std::int64_t period) {
  const std::int64_t half = std::ssize(small) / 2;
  const std::int64_t added = std::ssize(huge) - std::ssize(small);
  const auto differs = [&](std::int64_t at, std::int64_t place, std::int64_t count) {
    return std::memcmp(&huge[at], &small[place], count) != 0;
  };
  if (differs(0, 0, half)) return testing::AssertionFailure() << "the start differs";
  for (std::int64_t at = half; at < half + added; at += period) {
    if (differs(at, half, period)) return testing::AssertionFailure() << "it differs from " << at;
  }
  if (differs(half + added, half, std::ssize(small) - half)) {
    return testing::AssertionFailure() << "the end differs";
  }
  return testing::AssertionSuccess();
}

// `call` takes a number of rows, which is even. Two periods of them give `period` bytes.
template <class Call>
testing::AssertionResult scales_up(std::int64_t rows, std::int64_t period, const Call& call) {
  return extends(call(rows), call(6 * kPeriod + rows % (2 * kPeriod)), period);
}

Bytes resized(const Shape& shape, std::int64_t period, const ResizeOptions& options) {
  const auto count = [](const Shape& lengths) {
    std::int64_t product = 1;
    for (const std::int64_t length : lengths) product *= length;
    return product;
  };
  Bytes output(count(resize_output({uint8, shape}, options).shape));
  resize(periodic(period, count(shape)).data(), {uint8, shape}, options, output.data());
  return output;
}

TEST(Huge, AnInputShrinks) {
  for (const ResizeMode mode : {nearest, cubic}) {
    EXPECT_TRUE(scales_up(kRows, kPeriod * (kWidth / 8), [&](std::int64_t rows) {
      return resized({rows, kWidth}, kPeriod * kWidth,
                     {.scales = {0.5, 0.125}, .mode = mode, .antialias = true});
    }));
  }
}

TEST(Huge, AnOutputGrows) {
  constexpr std::int64_t kNarrow = kWidth / 4 + 1;
  for (const ResizeMode mode : {nearest, linear}) {
    EXPECT_TRUE(scales_up(kRows / 2, 4 * kPeriod * 4 * kNarrow, [&](std::int64_t rows) {
      return resized({rows, kNarrow}, kPeriod * kNarrow, {.scales = {2, 4}, .mode = mode});
    }));
  }
}

// The two axes that are not resized merge into one of more than 2^31.
TEST(Huge, AStackOfSmallRows) {
  EXPECT_TRUE(scales_up(kRows, 2 * kPeriod * kWidth, [](std::int64_t rows) {
    return resized({1, rows, kWidth}, kPeriod * kWidth,
                   {.scales = {1.5, 1, 1}, .mode = linear, .output_type = int8});
  }));
}

TEST(Huge, AnAxisNearlyAsLongAsAllowed) {
  constexpr std::int64_t kSamples = (std::int64_t{1} << 30) - 2;
  EXPECT_TRUE(scales_up(kSamples, 4 * kPeriod, [](std::int64_t samples) {
    return resized({samples}, kPeriod, {.scales = {2}, .mode = linear});
  }));
}

// Of float32 or int8 elements. Rows of the input overlap, which keeps it small.
TensorView rows_of(const Bytes& data, ElementType type, std::int64_t rows) {
  return {data.data(), {type, {rows, kWidth}, {1, 1}}};
}

TEST(Huge, QuantizesWithAScaleForEachRow) {
  constexpr std::int64_t kBytes = sizeof(float);
  const Bytes input = periodic(kPeriod * kBytes, (kRows + kWidth) * kBytes);
  std::vector<float> scales(kRows);
  for (std::int64_t row = 0; row < kRows; ++row)
    scales[row] = static_cast<float>(row % kPeriod + 1);
  for (const ElementType type : {int8, int4}) {
    const std::int64_t each_byte = type == int4 ? 2 : 1;
    EXPECT_TRUE(scales_up(kRows, 2 * kPeriod * kWidth / each_byte, [&](std::int64_t rows) {
      Bytes output(rows * kWidth / each_byte);
      quantize_linear(rows_of(input, float32, rows), {scales.data(), {float32, {rows}}}, {},
                      {.axis = 0, .output_type = type}, output.data());
      return output;
    }));
  }
}

TEST(Huge, Dequantizes) {
  const Bytes input = periodic(kPeriod, kRows + kWidth);
  const float scale = 0.1F;
  EXPECT_TRUE(scales_up(kRows, 2 * kPeriod * kWidth * 2, [&](std::int64_t rows) {
    Bytes output(rows * kWidth * 2);
    dequantize_linear(rows_of(input, int8, rows), {&scale, {}}, {}, {.output_type = bfloat16},
                      output.data());
    return output;
  }));
}

TEST(Huge, FindsARangeThatOnlyTheLastElementHas) {
  std::vector<float> input(kRows + kWidth - 1, 7);
  input.back() = 255;
  Bytes output(kRows * kWidth);
  const DynamicQuantization chosen =
      dynamic_quantize_linear({input.data(), {float32, {kRows, kWidth}, {1, 1}}}, output.data());
  EXPECT_EQ(chosen.scale, 1);
  EXPECT_EQ(output.back(), 255);
  EXPECT_EQ(std::ranges::count(output, 7), std::ssize(output) - 1);
}

}  // namespace
}  // namespace halfpixel::test
