// The intervals against the quantizers themselves, run on every input of many windows.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>

#include "arithmetic/small_float.h"
#include "halfpixel/explain.h"
#include "halfpixel/quantize.h"
#include "support/quantize_case.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using Differences = std::vector<QuantizerDifference>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

Convention with(const std::vector<Choice>& choices) { return Convention(choices); }

// Rises with x, and has −0 just below +0.
std::uint32_t order_of(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  return std::signbit(x) ? ~bits : bits | 0x80000000;
}

float float_in_order(std::uint32_t order) {
  return std::bit_cast<float>(order >= 0x80000000 ? order - 0x80000000 : ~order);
}

struct Pair {
  std::optional<Convention> first;
  std::optional<Convention> second;
  float scale = 1;
  std::int64_t zero_point = 0;
  ElementType type = int8;

  [[nodiscard]] Differences compare() const {
    return compare_quantizers(first, second, scale, zero_point, type);
  }

  [[nodiscard]] std::vector<double> run(const std::optional<Convention>& like,
                                        const std::vector<float>& x) const {
    Tensor output(type, {std::ssize(x)});
    const Tensor zero = scalar(type, static_cast<double>(zero_point));
    quantize_linear({x.data(), {float32, output.shape}}, {&scale},
                    TensorView{zero.bytes.data(), {type}},
                    {.packing = Packing::byte_each, .like = like}, output.bytes.data());
    std::vector<double> values(x.size());
    for (std::int64_t i = 0; i < output.numbers(); ++i) {
      values[i] = conventions::element_value(facts_of(type), output.bits(i));
    }
    return values;
  }
};

// An even spread over all floats, and all those near an interval's end or a tie.
std::vector<float> probes(const Pair& pair, const Differences& differences) {
  std::vector<float> x;
  for (std::uint64_t order = 0; order >> 32 == 0; order += 100'003) {
    x.push_back(float_in_order(static_cast<std::uint32_t>(order)));
  }
  const auto add_around = [&](float centre, int reach) {
    for (int step = -reach; step <= reach; ++step) {
      x.push_back(float_in_order(order_of(centre) + step));
    }
  };
  for (const QuantizerDifference& each : differences) {
    add_around(each.low, 1);
    add_around(each.high, 1);
  }
  for (int level = -260; level < 260; ++level) {
    add_around((static_cast<float>(level) + 0.5F) * pair.scale, 40);
  }
  for (const float level : {0.0F, 0x1p31F, -0x1p31F, kInfinity, -kInfinity}) {
    add_around(level * pair.scale, 40);
  }
  x.resize(x.size() / 8 * 8);
  return x;
}

void expect_right_on(const Pair& pair, const Differences& differences,
                     const std::vector<float>& x) {
  const std::vector<double> first = pair.run(pair.first, x);
  const std::vector<double> second = pair.run(pair.second, x);
  const bool has_nan = !differences.empty() && std::isnan(differences.back().low);
  const std::span ordered = std::span(differences).first(differences.size() - (has_nan ? 1 : 0));
  const auto end_of = [](const QuantizerDifference& each) { return order_of(each.high); };
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto found = std::isnan(x[i])
                           ? ordered.end()
                           : std::ranges::lower_bound(ordered, order_of(x[i]), {}, end_of);
    const bool listed = std::isnan(x[i])
                            ? has_nan
                            : found != ordered.end() && order_of(found->low) <= order_of(x[i]);
    ASSERT_EQ(listed,
              std::bit_cast<std::uint64_t>(first[i]) != std::bit_cast<std::uint64_t>(second[i]))
        << hex_float(x[i]);
    if (!listed) continue;
    const QuantizerDifference& each = differences[found - ordered.begin()];
    ASSERT_TRUE(std::isnan(each.first) || each.first == first[i]) << hex_float(x[i]);
    ASSERT_TRUE(std::isnan(each.second) || each.second == second[i]) << hex_float(x[i]);
  }
}

void expect_right(const Pair& pair) {
  SCOPED_TRACE((pair.second ? pair.second->name() : "the answer") + " with scale " +
               hex_float(pair.scale));
  const Differences differences = pair.compare();
  std::int64_t previous = -1;
  for (const QuantizerDifference& each : differences) {
    if (std::isnan(each.low)) continue;
    ASSERT_LT(previous, order_of(each.low));
    previous = order_of(each.high);
    ASSERT_EQ(each.count, previous - order_of(each.low) + 1);
  }
  expect_right_on(pair, differences, probes(pair, differences));
}

TEST(CompareQuantizers, TieRulesDifferOnEveryOtherTie) {
  const Differences differences = Pair{{}, with({{"rounding", "half_up"}}), 0.5, 0, int4}.compare();
  ASSERT_EQ(differences.size(), 8);
  double even = -8;
  for (const QuantizerDifference& each : differences) {
    EXPECT_EQ(each.low, (even + 0.5) / 2);
    EXPECT_EQ(each.count, 1);
    EXPECT_EQ(each.first, even);
    EXPECT_EQ(each.second, even + 1);
    even += 2;
  }
}

TEST(CompareQuantizers, EqualQuantizersHaveNoDifferences) {
  EXPECT_TRUE((Pair{{}, {}, 0.1F, 3}.compare().empty()));
  EXPECT_TRUE((Pair{{}, with({{"reciprocal_scale", "true"}}), 0.25, 3}.compare().empty()));
}

TEST(CompareQuantizers, OverflowIsOneIntervalAndNanComesLast) {
  const Differences differences =
      Pair{with({{"nan_to", "zero"}}), with({{"overflow", "int32"}})}.compare();
  ASSERT_EQ(differences.size(), 2);
  EXPECT_EQ(differences[0].low, 0x1p31);
  EXPECT_EQ(differences[0].high, kInfinity);
  EXPECT_TRUE(std::isnan(differences[1].low));
  EXPECT_EQ(differences[1].count, (1 << 24) - 2);
  EXPECT_EQ(differences[1].first, 0);
  EXPECT_EQ(differences[1].second, -128);
}

TEST(CompareQuantizers, OpenVinoOnEveryFloatOfARange) {
  const Pair pair{{}, Convention::profile("openvino"), 0.039215686F, 23};
  const Differences differences = pair.compare();
  EXPECT_TRUE(std::ranges::any_of(differences, [](const QuantizerDifference& each) {
    return each.low <= 3 && 3 <= each.high && each.first == 99 && each.second == 100;
  }));
  std::vector<float> x;
  for (std::uint32_t order = order_of(2.75); order < order_of(3.25); ++order) {
    x.push_back(float_in_order(order));
  }
  expect_right_on(pair, differences, x);
}

TEST(CompareQuantizers, Profiles) {
  for (const char* const name : {"openvino", "tvm", "pytorch", "tflite"}) {
    const Convention profile = Convention::profile(name);
    expect_right({Convention::profile("onnxruntime"), profile, 0.0173F, -7, int8});
    expect_right({{}, profile, 3.3F, 200, uint8});
  }
  expect_right({Convention::profile("tflite"), Convention::profile("openvino"), 0.3F, -9, int16});
}

// At the extremes, the scale's reciprocal, a bound or the slope is not finite.
TEST(CompareQuantizers, ChoicesAndExtremeScales) {
  for (const Choice& choice : std::vector<Choice>{{"reciprocal_scale", "true"},
                                                  {"quantizer_precision", "float16"},
                                                  {"lowering", "formula"},
                                                  {"lowering", "decomposed"},
                                                  {"lowering", "fused"},
                                                  {"overflow", "int32"},
                                                  {"range", "other_sign"},
                                                  {"rounding", "ceil"}}) {
    const Convention like({choice, {"nan_to", "zero"}}, choice.value);
    for (const float scale : {0.7F, 1e-42F, 2e36F, 3e38F}) expect_right({{}, like, scale, -3});
  }
  expect_right({{}, with({{"rounding", "floor"}}), 0.3F, 0, float8e4m3fn});
  expect_right({{}, with({{"rounding", "ceil"}}), 0.3F, 0, float4e2m1});
}

// The scales are large, so that few levels are reached.
TEST(CompareQuantizers, Wrapping) {
  const Convention wraps = with({{"overflow", "wrap"}});
  expect_right({{}, wraps, 3e33F, 5});
  expect_right({with({{"overflow", "wrap"}, {"rounding", "floor"}}), wraps, 3e34F, 1, uint4});
  // All levels, since bfloat16 has few.
  expect_right(
      {{}, with({{"overflow", "int32_wrap"}, {"quantizer_precision", "bfloat16"}}), 0.3F, 5});
  expect_right({{}, with({{"overflow", "wrap"}, {"quantizer_precision", "bfloat16"}}), 0.3F, 5});

  // Levels 128 to 382 are wrong, and 383 wraps round to 127.
  const Differences differences = Pair{{}, wraps, 0x1p118F}.compare();
  const auto above = std::ranges::find(differences, 127.5F * 0x1p118F, &QuantizerDifference::low);
  ASSERT_NE(above, differences.end());
  EXPECT_EQ(above->high, 382.5F * 0x1p118F);
  EXPECT_EQ(above->first, 127);
  EXPECT_TRUE(std::isnan(above->second));
}

TEST(CompareQuantizers, RefusesBadParameters) {
  for (const float scale : {0.0F, -1.0F, kInfinity, std::nanf("")}) {
    EXPECT_THROW(compare_quantizers({}, {}, scale, 0, int8), Error);
  }
  EXPECT_THROW(compare_quantizers({}, {}, 1, 128, int8), Error);
  EXPECT_THROW(compare_quantizers({}, {}, 1, 1, float8e5m2), Error);
  EXPECT_THROW(compare_quantizers({}, {}, 1, 0, int32), TypeError);
  EXPECT_THROW(compare_quantizers({}, Convention::profile("pillow"), 1, 0, int8), Error);
}

}  // namespace
}  // namespace halfpixel::test
