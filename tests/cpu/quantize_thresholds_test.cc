// Kernels equal the reference on both sides of every rounding threshold.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/element_type.h"
#include "support/quantize_runs.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using Numbers = std::vector<double>;

constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kMax = std::numeric_limits<float>::max();

// Reciprocals that err most, an exact one, and ones that are subnormal or overflow.
constexpr std::array kAwkwardScales{
    0.039215686F, 0.1F,   3.0F,      0x1.fffffep-1F, 0x1.000002p3F, 0.25F, -0.7F,
    1.3e-38F,     3e-42F, 0x1p-149F, 1e33F,          0x1.8p126F,    kMax};
constexpr std::array kDegenerateScales{0.0F, -0.0F, kInf, -kInf, kNan};

// The values of a type's quotients at which its code changes, overflow included.
Numbers thresholds(ElementType type) {
  const TypeFacts facts = facts_of(type);
  Numbers values;
  if (facts.is_int()) {
    for (std::int64_t i = facts.lowest() - 1; i <= facts.highest() + 1; ++i)
      values.push_back(static_cast<double>(i));
  } else {
    const Tensor codes = every_code(type);
    values = codes.values();
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    const double largest = std::ranges::max(values);
    const double beyond = largest + std::ldexp(1.0, std::ilogb(largest) + 1 - facts.precision);
    values.insert(values.end(), {beyond, -beyond});
    std::ranges::sort(values);
  }
  for (std::size_t i = 0; i + 1 < values.size(); ++i) values[i] = (values[i] + values[i + 1]) / 2;
  values.pop_back();
  return values;
}

// The float32 or int32 values within `reach` places of (point − offset) · scale, then the extremes.
Tensor around(ElementType type, const Numbers& points, double offset, double scale, int reach) {
  std::vector<std::uint64_t> encodings;
  for (const double point : points) {
    const double centre = (point - offset) * scale;
    if (type == int32 && !(std::abs(centre) < 0x1p31)) continue;
    const std::uint64_t bits = type == int32
                                   ? static_cast<std::uint64_t>(std::llround(centre))
                                   : std::bit_cast<std::uint32_t>(static_cast<float>(centre));
    for (int step = -reach; step <= reach; ++step) encodings.push_back(bits + step);
  }
  for (const std::uint64_t size :
       {0, 1, 0x4f000000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fffffff}) {
    encodings.insert(encodings.end(), {size, size | 0x80000000});
  }
  return vector_of_bits(type, encodings);
}

double value_of(const Tensor& single) { return single.values().front(); }

QuantizeCase threshold_case(ElementType input_type, const Numbers& points, const Tensor& scale,
                            const Tensor& zero_point, const QuantizeOptions& options = {}) {
  return quantize_case(around(input_type, points, value_of(zero_point), value_of(scale), 2), scale,
                       zero_point, options);
}

// Zero, and others at the ends and of either parity.
std::vector<Tensor> zero_points(ElementType type) {
  const TypeFacts facts = facts_of(type);
  const std::uint64_t sign = std::uint64_t{1} << (facts.bits - 1);
  std::vector<Tensor> chosen;
  for (const std::uint64_t bits :
       {std::uint64_t{0}, std::uint64_t{1}, sign, sign + (sign / 2), sign - 1}) {
    chosen.push_back(scalar_of_bits(type, bits));
  }
  return chosen;
}

class Thresholds : public testing::TestWithParam<ElementType> {
 protected:
  // A 16-bit type's are sampled, but for both ends.
  Thresholds() : points_(thresholds(GetParam())) {
    if (points_.size() < 1000) return;
    Random random(1);
    std::erase_if(points_, [&, low = points_[9], high = points_.rbegin()[9]](double point) {
      return point > low && point < high && std::abs(point) > 9 && !random.one_in(200);
    });
  }

  void check(ElementType input_type, const Tensor& scale,
             std::optional<ElementType> precision = {}) {
    for (const Tensor& zero_point : zero_points(GetParam())) {
      ASSERT_TRUE(every_form_matches_reference(
          threshold_case(input_type, points_, scale, zero_point,
                         {.precision = precision, .saturate = saturate_ = !saturate_})));
    }
  }

  Numbers points_;
  bool saturate_ = false;  // It alternates, over an odd number of zero points.
};

TEST_P(Thresholds, TheInputsStraddleThem) {
  const QuantizeCase call =
      threshold_case(float32, points_, scalar(float32, 0.1F), scalar(GetParam(), 0));
  const Tensor output = reference_answer(call).output;
  // Saturation hides the two ends.
  for (std::int64_t i = 1; i + 1 < std::ssize(points_); ++i) {
    EXPECT_TRUE(output.bits(5 * i) != output.bits((5 * i) + 4)) << points_[i];
  }
}

TEST_P(Thresholds, AwkwardScales) {
  for (const float scale : kAwkwardScales) check(float32, scalar(float32, scale));
}

TEST_P(Thresholds, DegenerateScales) {
  const Tensor input = around(float32, {-3, 0.1, 1e30}, 0, 1, 1);
  for (const float scale : kDegenerateScales) {
    for (const ElementType scale_type : {float32, float16, bfloat16, int32}) {
      for (const Tensor& zero_point : zero_points(GetParam())) {
        ASSERT_TRUE(every_form_matches_reference(quantize_case(
            input, scalar(scale_type, scale), zero_point, {.saturate = saturate_ = !saturate_})));
      }
    }
  }
}

TEST_P(Thresholds, WithoutAZeroPoint) {
  for (const bool saturate : {true, false}) {
    for (const float scale : {0.039215686F, -3.0F}) {
      ASSERT_TRUE(every_form_matches_reference(
          quantize_case(around(float32, points_, 0, scale, 2), scalar(float32, scale), {},
                        {.output_type = GetParam(), .saturate = saturate})));
    }
  }
}

TEST_P(Thresholds, ExactQuotients) {
  for (const ElementType input_type : {float32, int32}) {
    for (const double scale : {3.0, -16777217.0, 0x1p31 - 1, -0x1p31})
      check(input_type, scalar(int32, scale));
  }
  for (const int code : {0, 100, 127, 254}) check(float32, scalar_of_bits(float8e8m0, code));
  for (const int code : {129, 150}) check(int32, scalar_of_bits(float8e8m0, code));
}

TEST_P(Thresholds, OtherPrecisions) {
  for (const ElementType precision : {float16, bfloat16, float32, float64}) {
    check(float32, scalar(float32, 0.039215686F), precision);
    check(int32, scalar(int32, 16777217), precision);
  }
  check(int32, scalar(float32, 1234567.1F));
  check(int32, scalar(float16, 7));
  check(float32, scalar(float32, 3e-42F), float64);
  check(float32, scalar_of_bits(float8e8m0, 0), bfloat16);
}

INSTANTIATE_TEST_SUITE_P(, Thresholds, testing::ValuesIn(kQuantizedTypes),
                         [](const auto& each) { return std::string(facts_of(each.param).name); });

TEST(QuantizeThresholds, AllOfTheSixteenBitTypes) {
  for (const auto& [type, scale] : {std::pair{uint16, 0.039215686F}, {int16, 0x1.fffffep-1F}}) {
    ASSERT_TRUE(every_form_matches_reference(
        threshold_case(float32, thresholds(type), scalar(float32, scale), scalar(type, 12345))));
  }
}

// Where the input, on its way into a 16-bit precision, rounds up or down.
TEST(QuantizeThresholds, OfANarrowPrecision) {
  for (const ElementType precision : {float16, bfloat16}) {
    Numbers points = thresholds(precision);
    std::erase_if(
        points, [](double point) { return std::abs(point) < 0x1p-26 || std::abs(point) > 0x1p32; });
    ASSERT_TRUE(every_form_matches_reference(quantize_case(
        around(float32, points, 0, 1, 1), scalar(precision, 0.75), scalar(int16, 1))));
    // An int32 that first became a float32 would round twice.
    std::erase_if(points, [](double point) { return std::abs(point) < 1000; });
    ASSERT_TRUE(every_form_matches_reference(
        quantize_case(around(int32, points, 0, 1, 1),
                      scalar(precision, precision == float16 ? 2 : 0x1p16), scalar(int16, 1))));
  }
}

// A sum rounded to float32, or even to float64, would land on a tie that the exact one misses.
TEST(QuantizeThresholds, EveryZeroPointOfASmallFloat) {
  for (const ElementType type : kQuantizedTypes) {
    if (facts_of(type).is_int()) continue;
    const Numbers points = thresholds(type);
    for (std::uint64_t code = 0; code >> facts_of(type).bits == 0; ++code) {
      const Tensor zero_point = scalar_of_bits(type, code);
      const Tensor scale = code % 3 == 0 ? scalar(int32, 0x1p31 - 1) : scalar(float32, 1);
      ASSERT_TRUE(every_form_matches_reference(
          quantize_case(around(float32, points, value_of(zero_point), value_of(scale), 1), scale,
                        zero_point, {.saturate = code % 5 != 0})));
    }
  }
}

TEST(QuantizeThresholds, QuotientsThatUnderflow) {
  const Tensor input =
      around(float32, {-0x1p-23, -0x1p-22, -0x1p-100, -0x1p-149, 0x1p-23, 0x1p-140}, 0, 1, 1);
  for (const ElementType type : {float4e2m1, float6e3m2, float8e4m3fn, float8e5m2fnuz}) {
    for (const Tensor& zero_point : zero_points(type)) {
      for (const Tensor& scale :
           {scalar_of_bits(float8e8m0, 254), scalar_of_bits(float8e8m0, 128),
            scalar(float32, 0x1p127), scalar(int32, 0x1p31 - 1), scalar(float16, 60000)}) {
        ASSERT_TRUE(every_form_matches_reference(quantize_case(input, scale, zero_point)));
      }
    }
  }
}

TEST(FakeQuantizeThresholds, OfEachLevel) {
  const std::vector<FakeQuantizeBounds<float>> all_bounds{
      fake_quantize_bounds(0.039215686F, 23, int8),
      {-1.3F, 2.7F, -1.3F, 2.7F},
      {0, 1, -0.0F, 1},
      {2.7F, -1.3F, 0.1F, 0.9F},
      {1, 0, -0.0F, 5},
      {0, 6, 3, -1e-3F},
      {0.5F, 0.5F, -1, 1},
      {1, 0x1.000008p0F, 0, 1},
      {-1e-40F, 3e-41F, 0, 1e-42F},
      {-kMax, kMax, 0, 1},
      {0, kMax, -kMax, kMax},
      {-kInf, 1, 0, 1},
      {0, kInf, 0, 1},
      {0, 1, -kInf, kInf},
      {kNan, 1, 2, 3},
      {0, -kNan, 2, 3},
      {0, 1, -kNan, 3},
      {0, 1, 2, -kNan}};
  for (const FakeQuantizeBounds<float>& bounds : all_bounds) {
    for (const std::int64_t levels :
         Shape{2, 3, 16, 255, 256, 65536, 0x80000, 0x800001, 0x1000002, 0x100000000}) {
      const double step = (static_cast<double>(bounds.input_high) - bounds.input_low) /
                          static_cast<double>(levels - 1);
      Numbers points{bounds.input_low, bounds.input_high};
      Random random(levels);
      for (std::int64_t i = 0; i < std::min<std::int64_t>(levels, 256); ++i) {
        const std::int64_t level = levels <= 256 ? i : random.below(levels);
        points.push_back(bounds.input_low + ((static_cast<double>(level) + 0.5) * step));
      }
      ASSERT_TRUE(every_form_matches_reference(
          fake_case(around(float32, points, 0, 1, 2), bounds, levels)));
    }
  }
}

}  // namespace
}  // namespace halfpixel::test
