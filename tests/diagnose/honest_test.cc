// The bound behind `rounding`, against a resizer that shares nothing with the library.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/diagnosis/rounding_bound.h"
#include "support/explaining.h"
#include "support/resize_case.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum CoordinateTransformation;

// Each habit is drawn once, as a runtime's author would choose it.
template <class Real>
class HonestResizer {
 public:
  HonestResizer(const ResizeOptions& options, Random& random)
      : options_(options),
        random_(random),
        formula_(random.below(4)),
        expands_(random.one_in(2)),
        fuses_(random.one_in(2)),
        normalises_(random.one_in(2)),
        joint_(random.one_in(2)) {}

  Tensor run(const Tensor& input, const Shape& output_shape) {
    std::vector<Real> values;
    for (const double value : input.values()) values.push_back(static_cast<Real>(value));
    std::vector<std::size_t> order(options_.axes.size());
    std::iota(order.begin(), order.end(), 0);
    shuffle(order);
    Shape shape = input.shape;
    while (!order.empty()) {
      const auto taken = order.end() - (joint_ ? std::ssize(order) : 1);
      values = resize(values, shape, {taken, order.end()}, output_shape);
      order.erase(taken, order.end());
    }
    return tensor_of(input.type, shape, {values.begin(), values.end()});
  }

 private:
  struct Tap {
    std::int64_t sample = 0;
    Real weight = 1;
  };
  using Taps = std::vector<Tap>;

  template <class List>
  void shuffle(List& list) {
    for (std::size_t i = list.size(); i > 1; --i) std::swap(list[i - 1], list[random_.below(i)]);
  }

  [[nodiscard]] Real coordinate(Real j, Real n, Real m, Real scale) const {
    const Real step = options_.scales.empty() && formula_ != 3 ? n / m : 1 / scale;
    const auto scaled = [&](Real x, Real offset) {
      if (formula_ == 0) return x / scale + offset;
      return formula_ == 1 ? std::fma(x, step, offset) : x * step + offset;
    };
    const Real half = 0.5;
    switch (options_.coordinate_transformation_mode) {
      case asymmetric: return scaled(j, 0);
      case tf_half_pixel_for_nn: return scaled(j + half, 0);
      case half_pixel_symmetric: return n / 2 * (1 - m / (n * scale)) + scaled(j + half, -half);
      case align_corners: return formula_ == 0 ? j * (n - 1) / (m - 1) : j * ((n - 1) / (m - 1));
      default: return formula_ == 3 ? j * step + (step / 2 - half) : scaled(j + half, -half);
    }
  }

  [[nodiscard]] Real kernel(Real t) const {
    if (options_.mode == ResizeMode::linear) return std::max<Real>(1 - t, 0);
    const auto a = static_cast<Real>(options_.cubic_coeff_a);
    if (t >= 2) return 0;
    if (expands_) {
      return t <= 1 ? (a + 2) * (t * t * t) - (a + 3) * (t * t) + 1
                    : a * (t * t * t) - 5 * a * (t * t) + 8 * a * t - 4 * a;
    }
    return t <= 1 ? ((a + 2) * t - (a + 3)) * t * t + 1 : ((a * t - 5 * a) * t + 8 * a) * t - 4 * a;
  }

  [[nodiscard]] Real nearest(Real c) const {
    switch (options_.nearest_mode) {
      case NearestMode::floor: return std::floor(c);
      case NearestMode::ceil: return std::ceil(c);
      case NearestMode::round_prefer_ceil: return std::floor(c + Real{0.5});
      default: return std::ceil(c - Real{0.5});
    }
  }

  [[nodiscard]] Taps taps_of(std::size_t named, std::int64_t j, std::int64_t n,
                             std::int64_t m) const {
    const auto real = [](auto value) { return static_cast<Real>(value); };
    const Real scale = options_.scales.empty() ? real(m) / real(n) : real(options_.scales[named]);
    if (scale == 1) return {{j, 1}};
    const Real c = coordinate(real(j), real(n), real(m), scale);
    const auto clamped = [n](std::int64_t k) { return std::clamp<std::int64_t>(k, 0, n - 1); };
    if (options_.mode == ResizeMode::nearest) return {{clamped(std::llround(nearest(c))), 1}};
    const Real g = options_.antialias ? std::min<Real>(scale, 1) : 1;
    const Real reach = real(options_.mode == ResizeMode::cubic ? 2 : 1) / g;
    Taps taps;
    Real sum = 0;
    for (auto k = std::llround(std::floor(c - reach)) + 1; real(k) <= c + reach; ++k) {
      if (options_.exclude_outside && k != clamped(k)) continue;
      sum += taps.emplace_back(Tap{clamped(k), kernel(std::abs(real(k) - c) * g)}).weight;
    }
    if (normalises_ || g < 1 || options_.exclude_outside) {
      for (Tap& tap : taps) tap.weight = fuses_ ? tap.weight * (1 / sum) : tap.weight / sum;
    }
    return taps;
  }

  // Some axes at once, with the terms of each sum in an order of their own.
  std::vector<Real> resize(const std::vector<Real>& from, Shape& shape,
                           const std::vector<std::size_t>& named, const Shape& goal) {
    const Shape before = shape;
    std::vector<std::vector<Taps>> tables(shape.size());
    for (const std::size_t i : named) {
      const std::int64_t axis = options_.axes[i];
      shape[axis] = goal[axis];
      for (std::int64_t j = 0; j < goal[axis]; ++j) {
        tables[axis].push_back(taps_of(i, j, before[axis], goal[axis]));
      }
    }
    std::vector<Real> to(
        std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies()));
    for (std::size_t element = 0; element < to.size(); ++element) {
      const Shape index = index_of(static_cast<std::int64_t>(element), shape);
      Taps terms{{0, 1}};
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        Taps longer;
        for (const Tap& tap :
             tables[axis].empty() ? Taps{{index[axis], 1}} : tables[axis][index[axis]]) {
          for (const Tap& term : terms) {
            longer.push_back({term.sample * before[axis] + tap.sample, term.weight * tap.weight});
          }
        }
        terms = longer;
      }
      shuffle(terms);
      for (const auto& [sample, weight] : terms) {
        to[element] = fuses_ ? std::fma(weight, from[sample], to[element])
                             : to[element] + weight * from[sample];
      }
    }
    return to;
  }

  const ResizeOptions& options_;
  Random& random_;
  int formula_;
  bool expands_;
  bool fuses_;
  bool normalises_;
  bool joint_;
};

struct Drawn {
  Tensor input;
  ResizeOptions options;
  Tensor answer;
};

// One to three axes; a single one is long, so that coordinates lose many digits.
Drawn draw(ElementType type, Data data, Random& random) {
  const int axes = 1 + random.below(3);
  const std::int64_t longest = std::array{3000, 30, 7}.at(axes - 1);
  Shape shape{2};
  for (int axis = 0; axis < axes; ++axis) shape.push_back(5 + random.below(longest - 4));
  const Tensor input = generate(type, shape, data, random.bits());
  const ResizeOptions options = draw_resize(shape, axes, longest, random);
  return {input, options, output_under(input, options)};
}

constexpr std::array kFiniteData{Data::ordinary,  Data::small_whole, Data::constant,
                                 Data::mask,      Data::relu,        Data::binades,
                                 Data::subnormal, Data::cancelling};

TEST(Honest, FloatArithmeticInAnyOrderIsNeverWrong) {
  int differing = 0;
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const ElementType type =
        std::array{float32, float32, float32, float16, bfloat16, float64}.at(seed % 6);
    const auto [input, options, answer] = draw(type, random.pick(kFiniteData), random);
    const Tensor observed = type == float64
                                ? HonestResizer<double>(options, random).run(input, answer.shape)
                                : HonestResizer<float>(options, random).run(input, answer.shape);
    const Explanation explanation = explain(input, options, observed);
    differing += explanation.verdict == Verdict::exact ? 0 : 1;
    ASSERT_NE(explanation.verdict, Verdict::wrong)
        << "seed " << seed << reproducer({input, options}) << "\n"
        << explanation.report;
  }
  EXPECT_GT(differing, 150);
}

TEST(Honest, Float32ArithmeticOnBytesIsNeverWrong) {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const auto [input, options, answer] =
        draw(seed % 2 == 0 ? uint8 : int8, Data::ordinary, random);
    const Explanation explanation =
        explain(input, options, HonestResizer<float>(options, random).run(input, answer.shape));
    ASSERT_NE(explanation.verdict, Verdict::wrong)
        << "seed " << seed << reproducer({input, options}) << "\n"
        << explanation.report;
  }
}

// A bound far above any real error would pass faults too.
TEST(Honest, RealErrorsComeNearTheBound) {
  double nearest = 0;
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    auto [input, options, answer] = draw(float32, Data::ordinary, random);
    if (options.mode == ResizeMode::nearest) continue;
    const std::vector<double> right = answer.values();
    const std::vector<double> honest =
        HonestResizer<float>(options, random).run(input, answer.shape).values();
    const conventions::ResizeEvaluator evaluator(input.layout(), options, {});
    diagnose::RoundingBound bound(diagnose::geometry_of(evaluator.spec()), float32);
    const auto elements = halfpixel::Tensor::copy_of(view_of(input), "the input");
    for (std::int64_t i = 0; i < answer.numbers(); ++i) {
      nearest = std::max(nearest, std::abs(honest[i] - right[i]) / bound.at(elements, i).bound);
    }
  }
  EXPECT_LT(nearest, 1);
  EXPECT_GT(nearest, 0.1);
}

TEST(Honest, AVeryLongSumIsStillJudged) {
  const Tensor input = tensor_of(float32, {300, 300}, std::vector<double>(90000, 1));
  const ResizeOptions options{.sizes = {1, 1}, .mode = ResizeMode::linear, .antialias = true};
  const conventions::ResizeEvaluator evaluator(input.layout(), options, {});
  diagnose::RoundingBound bound(diagnose::geometry_of(evaluator.spec()), float32);
  EXPECT_LT(bound.at(halfpixel::Tensor::copy_of(view_of(input), "the input"), 0).bound, 1e-3);
}

TEST(Honest, EachElementHasABoundOfItsOwn) {
  std::vector<double> values(40, 1e-6);
  values[0] = 1e6;
  const Tensor input = vector_of(float32, values);
  const ResizeOptions options{.sizes = {57}, .mode = ResizeMode::linear};
  Tensor observed = output_under(input, options);
  observed.set_bits(0, observed.bits(0) + 2);
  observed.set_bits(30, observed.bits(30) + 2);
  EXPECT_TRUE(is(explain(input, options, observed), Verdict::rounding));
  observed.set_bits(30, bits_of(1.00001e-6, float32));
  EXPECT_TRUE(is(explain(input, options, observed), Verdict::wrong, "unexplained"));
}

}  // namespace
}  // namespace halfpixel::test
