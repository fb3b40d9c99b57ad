// A convention against a fixed-point scaler that is written as hardware would be, and shares no
// code with the library.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <vector>

#include "halfpixel/resize.h"
#include "support/data.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

using Wide = __int128_t;
using Picture = std::vector<std::vector<Wide>>;

constexpr std::array kRules{"half_even",        "half_up", "half_down", "half_away",
                            "half_toward_zero", "floor",   "ceil",      "toward_zero"};

Wide power(int bits) { return Wide{1} << bits; }

Wide divide(Wide top, Wide bottom, std::string_view rule) {
  const Wide rest = (top % bottom + bottom) % bottom;
  const Wide below = (top - rest) / bottom;
  if (rest == 0 || rule == "floor") return below;
  if (rule == "ceil") return below + 1;
  if (rule == "toward_zero") return below + (top < 0 ? 1 : 0);
  if (2 * rest != bottom) return below + (2 * rest > bottom ? 1 : 0);
  const bool up = rule == "half_up" || (rule == "half_even" && below % 2 != 0) ||
                  (rule == "half_away" && top > 0) || (rule == "half_toward_zero" && top < 0);
  return below + (up ? 1 : 0);
}

struct Scaler {
  bool cubic, centred, rows_first, saturates, corrects, rounds_between;
  int step_bits, phase_bits, weight_bits, between_bits;
  std::string step_rule, phase_rule, weight_rule, between_rule, output_rule;
  Wide lowest, highest;

  // Keys' cubic with a = −¾, or the triangle, at the distance d / 2^phase_bits.
  [[nodiscard]] Wide weight(Wide d) const {
    const Wide u = power(phase_bits);
    const Wide one = power(weight_bits);
    if (!cubic) return divide((u - d) * one, u, weight_rule);
    const Wide top = d < u ? 5 * d * d * d - 9 * d * d * u + 4 * u * u * u
                           : -3 * (d * d * d - 5 * d * d * u + 8 * d * u * u - 4 * u * u * u);
    return divide(top * one, 4 * u * u * u, weight_rule);
  }

  [[nodiscard]] std::vector<Wide> line(const std::vector<Wide>& x, std::int64_t m) const {
    const auto n = static_cast<Wide>(x.size());
    const Wide step = divide(n * power(step_bits), m, step_rule);
    Wide place = centred ? (step - power(step_bits)) >> 1 : 0;
    std::vector<Wide> y;
    for (; std::ssize(y) < m; place += step) {
      const Wide phase = divide(place * power(phase_bits), power(step_bits), phase_rule);
      const Wide first = (phase >> phase_bits) - (cubic ? 1 : 0);
      std::vector<Wide> weights(cubic ? 4 : 2);
      for (std::size_t tap = 0; tap < weights.size(); ++tap) {
        const Wide distance = (first + tap) * power(phase_bits) - phase;
        weights[tap] = weight(distance < 0 ? -distance : distance);
      }
      const Wide left =
          power(weight_bits) - std::accumulate(weights.begin(), weights.end(), Wide{0});
      if (corrects) *std::ranges::max_element(weights) += left;
      Wide sum = 0;
      for (std::size_t tap = 0; tap < weights.size(); ++tap) {
        sum += weights[tap] * x[static_cast<std::size_t>(std::clamp<Wide>(first + tap, 0, n - 1))];
      }
      y.push_back(sum);
    }
    return y;
  }

  static Picture transposed(const Picture& picture) {
    Picture result(picture[0].size());
    for (const auto& row : picture) {
      for (std::size_t i = 0; i < row.size(); ++i) result[i].push_back(row[i]);
    }
    return result;
  }

  [[nodiscard]] Picture run(Picture picture, std::int64_t height, std::int64_t width) const {
    if (!rows_first) picture = transposed(picture);
    const int kept = rounds_between ? between_bits : weight_bits;
    for (auto& row : picture) {
      row = line(row, rows_first ? width : height);
      for (Wide& sum : row) {
        sum = divide(sum * power(kept), power(weight_bits), between_rule);
        if (rounds_between && saturates)
          sum = std::clamp(sum, lowest * power(kept), highest * power(kept));
      }
    }
    picture = transposed(picture);
    for (auto& row : picture) {
      row = line(row, rows_first ? height : width);
      for (Wide& sum : row) {
        sum = std::clamp(divide(sum, power(kept + weight_bits), output_rule), lowest, highest);
      }
    }
    return rows_first ? transposed(picture) : picture;
  }

  [[nodiscard]] Convention convention() const {
    using std::to_string;
    return Convention({{"step_bits", to_string(step_bits)},
                       {"step_rounding", step_rule},
                       {"phase_bits", to_string(phase_bits)},
                       {"phase_rounding", phase_rule},
                       {"weight_bits", to_string(weight_bits)},
                       {"weight_rounding", weight_rule},
                       {"weight_sum", corrects ? "largest" : "uncorrected"},
                       {"pass_order", rows_first ? "last_axis_first" : "first_axis_first"},
                       {"between_bits", rounds_between ? to_string(between_bits) : "none"},
                       {"between_rounding", between_rule},
                       {"between_saturates", saturates ? "true" : "false"},
                       {"rounding", output_rule},
                       {"always_resampled", "0,1"}});
  }
};

TEST(HardwareConvention, EqualsAFixedPointScaler) {
  struct Type {
    ElementType type;
    int lowest, highest;
  };
  constexpr std::array kTypes{Type{ElementType::uint8, 0, 255}, Type{ElementType::int8, -128, 127},
                              Type{ElementType::uint16, 0, 65535},
                              Type{ElementType::int16, -32768, 32767}};
  Random random(1);
  for (int seed = 0; seed < 1500; ++seed) {
    const auto [type, lowest, highest] = random.pick(kTypes);
    const auto flag = [&] { return random.one_in(2); };
    const auto rule = [&] { return random.pick(kRules); };
    const auto bits = [&](int most) { return random.below(most + 1); };
    const Scaler scaler{flag(),   flag(),   flag(),   flag(),  flag(), flag(),
                        bits(32), bits(16), bits(24), bits(9), rule(), rule(),
                        rule(),   rule(),   rule(),   lowest,  highest};
    const auto length = [&] { return 1 + random.below<std::int64_t>(18); };
    const Tensor input = generate(type, {length(), length()}, random.pick(kAllData), seed);
    const Shape sizes{length(), length()};

    Picture picture(input.shape[0]);
    const std::vector<double> values = input.values();
    for (std::size_t i = 0; i < values.size(); ++i) {
      picture[i / input.shape[1]].push_back(static_cast<Wide>(values[i]));
    }
    std::vector<double> expected;
    for (const auto& row : scaler.run(picture, sizes[0], sizes[1])) {
      for (const Wide value : row) expected.push_back(static_cast<double>(value));
    }

    Tensor output(type, sizes);
    resize(input.bytes.data(), input.layout(),
           {.sizes = sizes,
            .mode = scaler.cubic ? ResizeMode::cubic : ResizeMode::linear,
            .coordinate_transformation_mode = scaler.centred ? CoordinateTransformation::half_pixel
                                                             : CoordinateTransformation::asymmetric,
            .like = scaler.convention()},
           output.bytes.data());
    ASSERT_EQ(output.values(), expected) << "case " << seed;
  }
}

}  // namespace
}  // namespace halfpixel::test
