// The evaluator against the reference, and its bulk methods against its definition. The seed is
// fixed; to explore, set RC_PARAMS="seed=2 max_success=100000".
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <cstdlib>
#include <sstream>
#include <tuple>

#include "core/element_type.h"
#include "core/layout.h"
#include "halfpixel/resize.h"
#include "operators/keys.h"
#include "operators/resize/conventions/evaluator.h"
#include "support/draws.h"
#include "support/executors.h"
#include "support/resize_draws.h"

namespace halfpixel::test {
namespace {

using namespace conventions;

// A tensor in memory with strides.
struct Placed {
  Placed(const Tensor& dense, const Shape& strides)
      : layout(with_strides({dense.type, dense.shape, strides}, "test")),
        range(byte_range(layout)),
        memory(range.end - range.begin + 1) {
    scatter(dense, layout.strides, origin());
  }
  std::byte* origin() { return memory.data() + 1 - range.begin; }

  TensorLayout layout;
  ByteRange range;
  std::vector<std::byte> memory;
};

Tensor whole_output(const ResizeEvaluator& evaluator, const void* input, const Shape& strides) {
  Tensor output(evaluator.output().type, evaluator.output().shape);
  Placed placed(output, strides);
  evaluator.run(input, placed.origin(), {}, strides);
  gather(placed.origin(), placed.layout.strides, output);
  return output;
}

Tensor element_by_element(const ResizeEvaluator& evaluator, const void* input) {
  Tensor output(evaluator.output().type, evaluator.output().shape);
  for (std::int64_t i = 0; i < output.numbers(); ++i)
    output.set_bits(i, evaluator.bits_at(input, i));
  return output;
}

void require(const testing::AssertionResult& result, const ResizeCase& resize,
             const Choices& choices = {}) {
  if (result) return;
  std::ostringstream text;
  text << result.message() << reproducer(resize) << "\n  choices:";
  for (const auto& [key, value] : print_choices(choices)) text << " " << key << "=" << value;
  RC_FAIL(text.str());
}

template <class Property>
void check(const Property& property) {
  ASSERT_EQ(setenv("RC_PARAMS", "seed=1 max_success=1000", /*overwrite=*/0), 0);
  EXPECT_TRUE(rc::check(property));
}

void check_answer(const ResizeScope& scope) {
  check([&] {
    const ResizeCase resize = draw_resize(scope);
    Placed input(resize.input, resize.input_strides);
    const ResizeEvaluator evaluator(input.layout, resize.options, {});
    Tensor answer = resize.input;
    try {
      answer = reference_resize(resize.input, resize.options);
    } catch (const Error&) {  // With exclude_outside, an area's cell may hold no sample.
      RC_ASSERT_THROWS_AS(evaluator.prepare(), Error);
      return;
    }
    require(same_bits(element_by_element(evaluator, input.origin()), answer), resize);
    require(same_bits(whole_output(evaluator, input.origin(), resize.output_strides), answer),
            resize);
  });
}

TEST(ResizeWithNoChoices, IsTheAnswer) {
  check_answer({.elements = 200, .strided = true, .converting = true});
}
TEST(ResizeWithNoChoices, IsTheAnswerWhenQuantized) {
  check_answer({.max_rank = 3, .elements = 200, .quantized = true});
}
TEST(ResizeWithNoChoices, IsTheAnswerOnAwkwardFractions) {
  check_answer({.max_rank = 3, .elements = 100, .awkward = true});
}

Rounding draw_rounding() { return up_to(Rounding::toward_zero); }

std::optional<int> draw_bits(int one_in_how_many) {
  if (!one_in(one_in_how_many)) return std::nullopt;
  return one_of(std::array{8, 0, 1, 4, 11, 14, 22, 32});
}

Precision draw_precision() {
  return one_in(2) ? Precision::exact : one_in(2) ? Precision::float32 : up_to(Precision::float64);
}

// Those that change the shape are left out, since the case has strides for the answer's.
Choices draw_choices(std::int64_t rank) {
  Choices choices;
  if (one_in(3)) {
    choices.geometry = {up_to(ScaleReading::from_corners), OutputLength::larger, one_in(2),
                        up_to(SameShape::copy_or_double),
                        static_cast<std::uint64_t>(between(0, (1 << rank) - 1))};
  }
  if (one_in(2)) {
    choices.coordinates = {.precision = draw_precision(),
                           .formula = up_to(CoordinateFormula::accumulate),
                           .step_bits = draw_bits(3),
                           .step_rounding = draw_rounding(),
                           .phase_bits = draw_bits(3),
                           .extrapolates = !one_in(4)};
  }
  choices.weights = {one_in(2) ? Edge::clamp : up_to(Edge::symmetric),
                     up_to(AreaForm::pair),
                     draw_precision(),
                     up_to(Window::support_reciprocal),
                     up_to(CubicFormula::powers),
                     draw_bits(2),
                     draw_rounding(),
                     up_to(WeightSum::largest),
                     one_in(5) ? std::optional(12) : std::nullopt};
  choices.sums = {up_to(PassOrder::first_axis_first),
                  draw_precision(),
                  up_to(SumForm::mean_by_axis),
                  one_in(6),
                  draw_bits(2),
                  draw_rounding(),
                  one_in(2),
                  one_in(6) ? draw_precision() : Precision::exact,
                  draw_bits(6),
                  one_in(4)};
  choices.quantizer.zero_point = up_to(ZeroPoint::fused);
  choices.output = {draw_rounding(),
                    one_in(8),
                    up_to(Overflow::carry),
                    one_in(2) ? Range::full : up_to(Range::half),
                    one_in(8),
                    up_to(NanTo::clamped),
                    one_in(2)};
  return choices;
}

// Choices may make weights sum to zero, or ask QuantizeLinear for a type that it lacks.
ResizeEvaluator evaluator_or_discard(const TensorLayout& input, const ResizeOptions& options,
                                     const Choices& choices) {
  try {
    ResizeEvaluator evaluator(input, options, choices);
    evaluator.prepare();
    return evaluator;
  } catch (const Error& error) {
    RC_DISCARD(error.what());
  }
}

void check_choices(const ResizeScope& scope, bool bytes = false) {
  check([&] {
    ResizeCase resize = draw_resize(scope);
    if (bytes) {
      resize.input = generate(one_of(std::array{ElementType::uint8, ElementType::int8}),
                              resize.input.shape, one_of(kAllData), 1);
    }
    const Choices choices = draw_choices(std::ssize(resize.input.shape));
    Placed input(resize.input, resize.input_strides);
    const ResizeEvaluator evaluator = evaluator_or_discard(input.layout, resize.options, choices);
    require(same_bits(whole_output(evaluator, input.origin(), resize.output_strides),
                      element_by_element(evaluator, input.origin())),
            resize, choices);
    RC_ASSERT(parse_choices(print_choices(choices)).in(Scope::all) == choices);
  });
}

TEST(ResizeWithAnyChoices, RowsEqualElements) {
  check_choices({.max_rank = 3, .elements = 120, .strided = true, .converting = true});
}
TEST(ResizeWithAnyChoices, RowsEqualElementsOnBytes) {
  check_choices({.min_rank = 2, .max_rank = 3, .elements = 200}, true);
}
TEST(ResizeWithAnyChoices, RowsEqualElementsWhenQuantized) {
  check_choices({.max_rank = 3, .elements = 120, .quantized = true});
}

bool is_close(double value, double other, double tolerance) {
  return value == other || std::abs(value - other) <= tolerance ||
         (std::isnan(value) && std::isnan(other));
}

TEST(ResizeWithAnyChoices, AScanGivesEachSumOnce) {
  check([] {
    const ResizeCase resize = draw_resize({.max_rank = 3, .elements = 100, .strided = true});
    RC_PRE(facts_of(part_type(resize.input.type)).bits < 64);
    const Choices choices = one_in(4) ? draw_choices(1) : Choices{};
    Placed input(resize.input, resize.input_strides);
    const ResizeEvaluator evaluator = evaluator_or_discard(input.layout, resize.options, choices);
    std::int64_t next = 0;
    RC_ASSERT(evaluator.scan(input.origin(), [&](const SumRun& run) {
      RC_ASSERT(run.position == next);
      for (std::size_t i = 0; i < run.values.size(); ++i) {
        const Sum sum = evaluator.sum_at(input.origin(), next++);
        RC_ASSERT(is_close(run.values[i], sum.value, sum.magnitude * 0x1p-44));
        RC_ASSERT(is_close(run.magnitudes[i], sum.magnitude, sum.magnitude * 0x1p-44));
      }
      return true;
    }));
    RC_ASSERT(next == Tensor(evaluator.output().type, evaluator.output().shape).numbers());
  });
}

TEST(ResizeWithAnyChoices, ASumIsInTheOutputsSteps) {
  const Tensor input = vector_of(ElementType::uint8, {4, 20});
  const ResizeOptions options{.sizes = {1},
                              .mode = ResizeMode::linear,
                              .input_quantization = Quantization{3, 10},
                              .output_quantization = Quantization{4, 100}};
  for (const bool dequantize_first : {false, true}) {
    const ResizeEvaluator evaluator(input.layout(), options,
                                    {.sums = {.dequantize_first = dequantize_first}});
    const Sum sum = evaluator.sum_at(input.bytes.data(), 0);
    EXPECT_EQ(sum.value, 1.5);
    EXPECT_EQ(sum.magnitude, 6);
    EXPECT_EQ(evaluator.encode(sum.value), 102U);
  }
}

TEST(ResizeWithAnyChoices, ThreadsChangeNothing) {
  for (const std::string_view name : Convention::profile_names()) {
    if (name == "tosa" || name == "cmsis-nn") continue;  // They have only layers.
    for (const auto& [type, mode, height] :
         {std::tuple{ElementType::uint8, ResizeMode::nearest, 9001},
          {ElementType::float32, ResizeMode::nearest, 331},
          {ElementType::uint8, ResizeMode::linear, 331}}) {
      const Tensor input = generate(type, {1, 3, 150, 170}, Data::ordinary, 1);
      const ResizeOptions options{
          .sizes = {1, 3, height, 290}, .mode = mode, .like = Convention::profile(name)};
      const ResizePlan plan(input.layout(), options);
      Tensor alone(input.type, plan.output().shape);
      Tensor shared = alone;
      BackwardExecutor executor;
      plan.run(input.bytes.data(), alone.bytes.data(), {.threads = 1});
      plan.run(input.bytes.data(), shared.bytes.data(), {.threads = 5, .executor = &executor});
      EXPECT_TRUE(same_bits(shared, alone)) << name;
      EXPECT_EQ(executor.calls, 1) << name;
    }
  }
}

TEST(ResizeWithAnyChoices, ACacheTellsCallsApart) {
  TableCache cache;
  check([&] {
    // So few cases that most of them meet a near relation.
    const Tensor input = generate(ElementType::float32, {3, 3}, Data::ordinary, 1);
    const ResizeOptions options{.scales = {one_of(std::array{1.0, 1.7}), 1.7},
                                .mode = up_to(ResizeMode::cubic),
                                .exclude_outside = one_in(2)};
    const Choices choices{
        .geometry = {.scale = up_to(ScaleReading::from_sizes)},
        .coordinates = {.phase_bits = one_in(2) ? std::optional(2) : std::nullopt},
        .weights = {.edge = up_to(Edge::zero)}};
    RC_ASSERT(same_bits(
        element_by_element({input.layout(), options, choices, &cache}, input.bytes.data()),
        element_by_element({input.layout(), options, choices}, input.bytes.data())));
  });
}

}  // namespace
}  // namespace halfpixel::test
