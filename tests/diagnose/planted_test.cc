// Causes are planted at random, with settings of their own, and must be found again.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <limits>
#include <set>
#include <string>

#include "core/element_type.h"
#include "operators/keys.h"
#include "support/explaining.h"
#include "support/resize_case.h"

namespace halfpixel::test {
namespace {

using namespace conventions;
using enum ElementType;

struct Plant {
  std::string cause;
  std::string stage;  // Two plants of one stage would undo each other.
  std::function<void(Choices&)> apply;
};
using Plants = std::vector<Plant>;

template <class Value>
Value any_of(Random& random, std::initializer_list<Value> values) {
  return std::data(values)[random.below(values.size())];
}

void add_last_step(Plants& plants, bool integers, Random& random) {
  using enum Rounding;
  const Rounding down = any_of(random, {floor, toward_zero});
  plants.push_back({"truncation", "rounding", [=](Choices& c) { c.output.rounding = down; }});
  if (!integers) return;
  const Rounding tie = any_of(random, {half_up, half_away, half_down, half_toward_zero});
  const Range range = any_of(random, {Range::narrow, Range::non_negative, Range::half});
  plants.push_back({"tie-rule", "rounding", [=](Choices& c) { c.output.rounding = tie; }});
  plants.push_back({"saturation-range", "limits", [=](Choices& c) { c.output.range = range; }});
  plants.push_back({"overflow", "limits", [](Choices& c) { c.output.overflow = Overflow::wrap; }});
}

void add_zero_point(Plants& plants) {
  plants.push_back({"ignores-zero-point", "zero point",
                    [](Choices& c) { c.quantizer.zero_point = ZeroPoint::ignored; }});
  plants.push_back({"zero-point-before-rounding", "zero point",
                    [](Choices& c) { c.quantizer.zero_point = ZeroPoint::before_rounding; }});
}

void add_geometry(Plants& plants, Random& random) {
  const auto length = any_of(random, {OutputLength::stored, OutputLength::rounded});
  const auto transformation = static_cast<CoordinateTransformation>(random.below(6));
  const auto nearest_mode = static_cast<NearestMode>(random.below(4));
  const bool flag = random.one_in(2);
  plants.insert(
      plants.end(),
      {{"scale-from-sizes", "scale",
        [](Choices& c) { c.geometry.scale = ScaleReading::from_sizes; }},
       {"stored-scale", "scale", [](Choices& c) { c.geometry.scale = ScaleReading::stored; }},
       {"output-length", "length", [=](Choices& c) { c.geometry.output_length = length; }},
       {"fractional-length", "scale", [](Choices& c) { c.geometry.integer_length = false; }},
       {"same-shape-copy", "copy",
        [](Choices& c) { c.geometry.same_shape = SameShape::copy_axis; }},
       {"other-attribute", "transformation",
        [=](Choices& c) { c.attributes.transformation = transformation; }},
       {"other-attribute", "kernel",
        [=](Choices& c) {
          c.attributes.nearest_mode = nearest_mode;
          c.attributes.antialias = flag;
        }},
       {"other-attribute", "outside", [=](Choices& c) { c.attributes.exclude_outside = flag; }}});
}

// Honest arithmetic is no cause in a float output, so there only coarser arithmetic is planted.
void add_arithmetic(Plants& plants, bool integers, bool nearest, Random& random) {
  const Rounding rounding = any_of(random, {Rounding::half_up, Rounding::floor});
  const int step_bits = 4 + random.below(13);
  const int phase_bits = 2 + random.below(9);
  const int weight_bits = 4 + random.below(12);
  const auto weight_rounding =
      any_of(random, {Rounding::half_away, Rounding::half_even, Rounding::floor});
  const auto sum = static_cast<WeightSum>(random.below(3));
  const auto edge = static_cast<Edge>(1 + random.below(4));
  const auto order = static_cast<PassOrder>(random.below(2));
  const int between_bits = random.one_in(2) ? 0 : 1 + random.below(4);
  const auto narrow = any_of(random, {Precision::float16, Precision::bfloat16});
  const Precision coordinate = integers || nearest ? Precision::float32 : Precision::float16;
  const auto formula = any_of(random, {CoordinateFormula::divide, CoordinateFormula::multiply});
  plants.insert(
      plants.end(),
      {{"float-coordinate", "coordinate",
        [=](Choices& c) { c.coordinates = {.precision = coordinate, .formula = formula}; }},
       {"fixed-point-coordinate", "coordinate",
        [=](Choices& c) { c.coordinates = {.step_bits = step_bits, .step_rounding = rounding}; }},
       {"fixed-point-coordinate", "coordinate", [=](Choices& c) {
          c.coordinates = {.phase_bits = phase_bits, .phase_rounding = rounding};
        }}});
  if (nearest) return;
  plants.push_back({"edge-handling", "edge", [=](Choices& c) { c.weights.edge = edge; }});
  plants.push_back({"fixed-point-weights", "weights", [=](Choices& c) {
                      c.weights.bits = weight_bits;
                      c.weights.rounding = weight_rounding;
                      c.weights.sum = sum;
                    }});
  plants.push_back({"other-precision", "weights", [=](Choices& c) {
                      c.weights.precision = c.sums.precision =
                          integers ? Precision::float32 : narrow;
                    }});
  plants.push_back({"rounds-between-passes", "between", [=](Choices& c) {
                      c.sums.order = order;
                      if (!integers) {
                        c.sums.between_precision = narrow;
                        return;
                      }
                      c.sums.between_bits = between_bits;
                      c.sums.between_rounding = rounding;
                      c.sums.between_saturates = between_bits == 0;
                    }});
}

// One call, with the causes that it could have.
struct Subject {
  std::function<Tensor(const Choices&)> output;
  std::function<Explanation(const Tensor&)> explain;
  Plants plants;
  std::string text;
};

Subject resize_subject(Random& random) {
  const ElementType type = any_of(random, {uint8, uint8, int8, float32, float32});
  const Shape shape{1, 1, 10 + random.below(15), 10 + random.below(15)};
  const Tensor input = noise(type, shape, random);
  ResizeOptions options = draw_resize(shape, 2, 36, random);
  std::ranges::replace(options.scales, double{1.1F}, double{1.03F});  // The length then stays.
  const bool integers = type != float32;
  const bool nearest = options.mode == ResizeMode::nearest;
  Plants plants;
  if (integers && random.one_in(5)) {
    options.input_quantization = {0.05F, 1 + random.below(99)};
    options.output_quantization = {any_of(random, {0.05F, 0.04F, 0.1F}), 1 + random.below(99)};
    add_zero_point(plants);
  }
  add_geometry(plants, random);
  add_arithmetic(plants, integers, nearest, random);
  add_last_step(plants, integers, random);
  return {[=](const Choices& choices) { return output_under(input, options, choices); },
          [=](const Tensor& observed) { return explain(input, options, observed); }, plants,
          reproducer(ResizeCase{input, options})};
}

Subject quantize_subject(Random& random) {
  constexpr std::int64_t kCount = 400;
  const ElementType type = any_of(random, {uint8, int8});
  const float scale = 0.01F + static_cast<float>(random.below(1000)) / 997;
  // A third lie on thresholds, where most quantizers part.
  std::vector<double> values;
  for (std::int64_t i = 0; i < kCount; ++i) {
    const double fraction = i % 3 == 0 ? 0.5 : random.below(1000) / 1000.0;
    values.push_back((random.below(400) - 200 + fraction) * scale);
  }
  values[random.below(kCount)] = std::numeric_limits<double>::quiet_NaN();
  const QuantizeCase call = quantize_case(vector_of(float32, values), scalar(float32, scale),
                                          scalar(type, 1 + random.below(99)));
  const auto nan = any_of(random, {NanTo::highest, NanTo::zero, NanTo::zero_point});
  const auto lowering = any_of(random, {Lowering::formula, Lowering::decomposed, Lowering::fused});
  const auto precision =
      any_of(random, {Precision::float16, Precision::bfloat16, Precision::float64});
  Plants plants{
      {"nan-handling", "nan", [=](Choices& c) { c.output.nan = nan; }},
      {"reciprocal-scale", "formula", [](Choices& c) { c.quantizer.reciprocal = true; }},
      {"fake-quantize-lowering", "formula", [=](Choices& c) { c.quantizer.lowering = lowering; }},
      {"other-precision", "precision", [=](Choices& c) { c.quantizer.precision = precision; }}};
  add_zero_point(plants);
  add_last_step(plants, true, random);
  return {[=](const Choices& choices) { return output_under(call, choices); },
          [=](const Tensor& observed) { return explain(call, observed); }, plants,
          reproducer(call)};
}

Choices choices_of(const Plants& plants) {
  Choices choices;
  for (const Plant& plant : plants) plant.apply(choices);
  return choices;
}

// Whether each plant leaves enough of a trace to be named: no smaller set of them gives nearly the
// same output.
bool all_show(const Subject& subject, const Plants& plants) {
  constexpr std::int64_t kLeastTrace = 8;
  try {
    const Tensor output = subject.output(choices_of(plants));
    for (unsigned kept = 0; kept + 1 < 1U << plants.size(); ++kept) {
      Plants fewer;
      for (std::size_t i = 0; i < plants.size(); ++i) {
        if ((kept >> i & 1) != 0) fewer.push_back(plants[i]);
      }
      const Tensor other = subject.output(choices_of(fewer));
      std::int64_t trace = other.shape == output.shape ? 0 : kLeastTrace;
      for (std::int64_t i = 0; i < output.numbers() && trace < kLeastTrace; ++i) {
        trace += other.bits(i) == output.bits(i) ? 0 : 1;
      }
      if (trace < kLeastTrace) return false;
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

Plants draw_plants(const Subject& subject, std::size_t count, Random& random) {
  Plants plants;
  for (int tries = 0; tries < 30 && plants.size() < count; ++tries) {
    const Plant plant = random.pick(subject.plants);
    if (std::ranges::find(plants, plant.stage, &Plant::stage) != plants.end()) continue;
    plants.push_back(plant);
    if (!all_show(subject, plants)) plants.pop_back();
  }
  return plants;
}

bool is_candidate(const Explanation& explanation, std::string_view cause) {
  return std::ranges::any_of(explanation.candidates, [&](const Fit& fit) {
    return std::ranges::count(fit.causes, cause, &Cause::name) > 0;
  });
}

int setting(const char* name, int usual) {
  const char* const text = std::getenv(name);
  return text == nullptr ? usual : std::stoi(text);
}

TEST(Planted, OneToThreeCausesAreNamed) {
  const int cases = setting("HALFPIXEL_PLANTED_CASES", 400);
  const int first = setting("HALFPIXEL_PLANTED_SEED", 0);
  std::array<int, 4> tried{};
  std::array<int, 4> found{};
  std::set<std::string> planted;
  std::string misses;
  for (int seed = first; seed < first + cases; ++seed) {
    Random random(seed);
    Subject subject;
    Plants plants;
    while (std::ssize(plants) != 1 + seed % 3) {
      subject = seed % 5 == 0 ? quantize_subject(random) : resize_subject(random);
      plants = draw_plants(subject, 1 + seed % 3, random);
    }
    const Explanation explanation = subject.explain(subject.output(choices_of(plants)));
    bool all_named = true;
    for (const Plant& plant : plants) {
      planted.insert(plant.cause);
      all_named &= names(explanation, plant.cause) || is_candidate(explanation, plant.cause);
    }
    // No evidence can tell the plants from fewer causes that give the same bits.
    all_named |= std::ranges::any_of(explanation.fits, [&](const Fit& fit) {
      return fit.bit_for_bit && fit.causes.size() <= plants.size();
    });
    ++tried.at(plants.size());
    found.at(plants.size()) += all_named ? 1 : 0;
    if (all_named) continue;
    misses += "\nseed " + std::to_string(seed) + ":";
    for (const Choice& choice : print_choices(choices_of(plants))) {
      misses += " " + choice.key + "=" + choice.value;
    }
    misses += subject.text + "\n" + explanation.report + "\n";
  }
  for (int count = 1; count <= 3; ++count) {
    std::cout << count << " planted: " << found.at(count) << " of " << tried.at(count)
              << " named\n";
  }
  EXPECT_GE(100 * (found[1] + found[2] + found[3]), 99 * cases) << misses;
  EXPECT_GE(planted.size(), 18);
}

}  // namespace
}  // namespace halfpixel::test
