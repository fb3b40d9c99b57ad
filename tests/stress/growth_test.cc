// Jobs whose time or memory could outgrow them. Nothing is timed, but the large ones would take
// hours if each output met all its samples.
#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <limits>

#include "core/element_type.h"
#include "core/layout.h"
#include "operators/resize/cpu/program.h"
#include "operators/resize/reference/resize.h"
#include "support/allocations.h"
#include "support/kernel_runs.h"
#include "support/random.h"

namespace halfpixel::test {
namespace {

using enum CoordinateTransformation;
using enum ElementType;
using enum ResizeMode;

constexpr std::array kTwoSettings{RunSetting{1, Edge::end}, RunSetting{3, Edge::start, 1}};

Tensor run(const Tensor& input, const ResizeOptions& options) {
  return run_on(cpu::chosen_target(), {input, options}, {.threads = 2}).output;
}

Tensor repeated(const Tensor& element, const Shape& shape) {
  Tensor all(element.type, shape);
  for (std::int64_t i = 0; i < all.numbers(); ++i) all.set_bits(i, element.bits(0));
  return all;
}

// Every output reads every sample, and equals the one output of the shrinking alone.
TEST(Growth, OneAxisShrinksFarAsAnotherGrows) {
  constexpr std::int64_t kLong = 400'000;
  const ResizeOptions shrink{.sizes = {1}, .mode = linear, .antialias = true};
  for (const auto& [type, data] : {std::pair{float64, Data::cancelling}, {uint8, Data::mask}}) {
    Tensor input = generate(type, {kLong}, data, 1);
    const Tensor one = run(input, shrink);
    for (const auto& [from, to] : {std::pair<Shape, Shape>{{1, kLong}, {kLong, 1}},
                                   {{kLong, 1, 1, 1}, {1, kLong / 4, 2, 2}}}) {
      input.shape = from;
      EXPECT_TRUE(same_bits(run(input, {.sizes = to, .mode = linear, .antialias = true}),
                            repeated(one, to)));
    }
  }
}

// Tiles suit this job until the data comes, whose infinity double-double leaves in doubt.
TEST(Growth, HardDataMakesTilesGiveWay) {
  const Shape from{3000, 1};
  const ResizeOptions options{.sizes = {1, 5000}, .mode = linear, .antialias = true};
  ResizeCase resize = generated_case(float64, from, Data::ordinary, 1, options);
  EXPECT_LT(run_on(cpu::chosen_target(), resize).statistics.settled, 5000);
  const Tensor infinity = vector_of(float64, {std::numeric_limits<double>::infinity()});
  resize.input.set_bits(7, infinity.bits(0));
  EXPECT_TRUE(kernels_give(resize, repeated(infinity, options.sizes)));

  const ResizePlan plan(resize.input.layout(), options);
  Tensor output(float64, options.sizes);
  std::vector<std::byte> workspace(plan.workspace_bytes({1}));
  const std::int64_t before = allocations();
  const ResizeStatistics statistics =
      plan.run(resize.input.bytes.data(), output.bytes.data(), workspace, {1});
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(statistics.settled, 5000);
  EXPECT_EQ(statistics.recomputed, 0);
}

TEST(Growth, CubicOnEightAxes) {
  const ResizeOptions options{.sizes = Shape(8, 5), .mode = cubic};
  const Tensor input = generate(float32, Shape(8, 4), Data::binades, 1);
  const Tensor output = run(input, options);
  Tensor expected = output;
  Random random(1);
  for (int sample = 0; sample < 5; ++sample) {
    const std::int64_t at = random.below(output.elements());
    reference::resize_element(input.bytes.data(), input.layout(), options,
                              index_of(at, output.shape), &expected.bytes[at * sizeof(float)]);
  }
  EXPECT_TRUE(same_bits(output, expected));
}

TEST(Growth, TheWorkspaceOfAHighRankIsInStepWithItsTensors) {
  for (const std::int64_t length : {6, 9, 12}) {
    const ResizePlan plan({float64, Shape(8, length - 1)},
                          {.sizes = Shape(8, length), .mode = cubic});
    const std::int64_t output_bytes = byte_range(plan.output()).end;
    for (const int threads : {1, 64}) EXPECT_LT(plan.workspace_bytes({threads}), 3 * output_bytes);
  }
}

TEST(Growth, TheTablesOfALongSignalStaySmall) {
  for (const ResizeMode mode : {nearest, linear, cubic}) {
    for (const double scale : {0.25, 160.0 / 147, 2.0}) {
      const ResizePlan plan({int16, {1'000'000'000}},
                            {.scales = {scale}, .mode = mode, .antialias = true});
      EXPECT_LT(plan.table_bytes() + plan.workspace_bytes({1}), 4 << 20) << scale;
    }
  }
}

// The oracle is one program with whole tables, which the other tests hold to the reference.
void expect_sections_agree(const ResizeCase& resize) {
  const TensorLayout input = with_strides(resize.input.layout(), "the input");
  const ResizeSpec spec = read_resize_options(input, resize.options);
  Tensor expected(spec.output_type, spec.output_shape());
  const cpu::ResizeProgram whole(spec, input, with_strides(expected.layout(), "the output"));
  std::vector<std::byte> workspace(whole.workspace_bytes({1}));
  whole.run(resize.input.bytes.data(), expected.bytes.data(), workspace.data(), {1});
  EXPECT_LT(ResizePlan(input, resize.options).table_bytes(), whole.table_bytes() / 2)
      << reproducer(resize);
  EXPECT_TRUE(kernels_give(resize, expected, kTwoSettings));
}

TEST(Sections, GiveTheBitsOfWholeTables) {
  Random random(1);
  for (const ResizeMode mode : {nearest, linear, cubic}) {
    for (const auto transformation :
         {half_pixel, half_pixel_symmetric, pytorch_half_pixel, asymmetric, tf_half_pixel_for_nn}) {
      for (const double scale : {0.3, 1.75}) {
        ResizeCase resize =
            generated_case(random.pick(kRealTypes), {2, 30011}, random.pick(kAllData), 1,
                           {.scales = {random.one_in(2) ? 1 : 1.5, scale},
                            .mode = mode,
                            .coordinate_transformation_mode = transformation,
                            .nearest_mode = static_cast<NearestMode>(random.below(5)),
                            .antialias = random.one_in(2),
                            .exclude_outside = random.one_in(2)});
        resize.input_strides =
            random.pick(std::array<Shape, 3>{Shape{30011, 1}, {1, 2}, {30011, -1}});
        if (mode == nearest) resize.options.output_type = float32;
        expect_sections_agree(resize);
      }
    }
  }
}

TEST(Sections, FollowACropForwardsBackwardsOrStandingStill) {
  for (const ResizeMode mode : {nearest, cubic}) {
    for (const auto& [start, end] : {std::pair{-0.25, 1.25}, {1.25, 0.25}, {0.3, 0.3}}) {
      expect_sections_agree(generated_case(uint8, {20001, 2}, Data::ordinary, 1,
                                           {.sizes = {45001, 2},
                                            .roi = {start, 0, end, 1},
                                            .mode = mode,
                                            .coordinate_transformation_mode = tf_crop_and_resize,
                                            .extrapolation_value = 9}));
    }
  }
}

}  // namespace
}  // namespace halfpixel::test
