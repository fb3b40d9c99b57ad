// What a plan promises besides its answer.
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "cpu/planning.h"
#include "halfpixel/resize.h"
#include "support/allocations.h"
#include "support/executors.h"
#include "support/host.h"
#include "support/kernel_runs.h"

namespace halfpixel::test {
namespace {

using enum ElementType;
using enum ResizeMode;

class Plan : public OnTarget {
 protected:
  ResizePlan plan_for(const TensorLayout& layout, const ResizeOptions& options) {
    const cpu::ScopedTarget scope(target());
    return {layout, options};
  }

  static Tensor run(const ResizePlan& plan, const Tensor& input, const Execution& execution) {
    Tensor output(plan.output().type, plan.output().shape);
    plan.run(input.bytes.data(), output.bytes.data(), execution);
    return output;
  }

  Tensor image_ = generate(float32, {30, 41}, Data::ordinary, 1);
  ResizeOptions options_{.sizes = {47, 29}, .mode = cubic, .antialias = true};
};

TEST_P(Plan, RunsWithoutAllocating) {
  for (const ResizeMode mode : {nearest, linear, cubic}) {
    for (const Data data : kAllData) {
      const Tensor input = generate(float32, {30, 41}, data, 1);
      const ResizePlan plan =
          plan_for(input.layout(), {.scales = {2, 0.8765432109876543}, .mode = mode});
      const Execution execution{3};
      Tensor output = run(plan, input, execution);  // Starts the pool's threads.
      std::vector<std::byte> workspace(plan.workspace_bytes(execution));
      const std::int64_t before = allocations();
      plan.run(input.bytes.data(), output.bytes.data(), workspace, execution);
      EXPECT_EQ(allocations(), before) << name_of(data);
    }
  }
}

TEST_P(Plan, ItsWorkspaceStaysSmallAsTheTensorGrows) {
  for (const ElementType type : {uint8, float32, float64}) {
    for (const Shape& shape : {Shape{1000, 1000, 3}, Shape{10000, 1000, 3}, Shape{1000, 10000, 3},
                               Shape{1000, 1000, 30}}) {
      for (const double scale : {0.23, 1.7}) {
        const ResizePlan plan = plan_for(
            {type, shape}, {.scales = {scale, scale, 1}, .mode = cubic, .antialias = true});
        EXPECT_LT(plan.workspace_bytes({1}), 4 << 20)
            << testing::PrintToString(shape) << " by " << scale;
      }
    }
  }
}

TEST_P(Plan, RefusesBadBuffersBeforeWriting) {
  const ResizePlan plan = plan_for(image_.layout(), options_);
  std::vector<std::byte> memory(20000, std::byte{7});
  ASSERT_GT(plan.workspace_bytes({1}), 0);
  std::vector<std::byte> workspace(plan.workspace_bytes({1}) - 1);
  EXPECT_TRUE(
      refuses([&] { plan.run(image_.bytes.data(), memory.data(), workspace, {1}); }, "workspace"));
  EXPECT_TRUE(
      refuses([&] { plan.run(memory.data(), &memory[image_.bytes.size() - 1]); }, "overlap"));
  EXPECT_TRUE(refuses([&] { plan.run(&memory[100], memory.data()); }, "overlap"));
  EXPECT_TRUE(all_equal(memory, std::byte{7}));
  EXPECT_NO_THROW(plan.run(memory.data(), &memory[image_.bytes.size()]));
}

TEST_P(Plan, IgnoresAndKeepsTheHostsFloatSettings) {
  for (const int rounding : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    for (const ElementType type : {uint8, float16, float32, float64}) {
      for (const Data data : {Data::ordinary, Data::subnormal}) {
        const ResizeCase resize =
            generated_case(type, {9, 21}, data, 1, {.sizes = {14, 17}, .mode = linear});
        const Tensor expected = reference_resize(resize.input, resize.options);
        const HostileFloatEnvironment host(rounding);
        EXPECT_TRUE(target_gives(target(), resize, expected)) << "rounding mode " << rounding;
        EXPECT_TRUE(host.unchanged());
      }
    }
  }
}

TEST_P(Plan, RunsInAForkedChild) {
  const ResizePlan plan = plan_for(image_.layout(), options_);
  const Tensor expected = run(plan, image_, {3});
  EXPECT_TRUE(succeeds_in_child([&] { return run(plan, image_, {3}).bytes == expected.bytes; }));
}

TEST_P(Plan, ManyThreadsShareOne) {
  const ResizePlan plan = plan_for(image_.layout(), options_);
  const Tensor expected = reference_resize(image_, options_);
  std::atomic<int> right{0};
  std::vector<std::thread> callers(6);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      for (int i = 0; i < 50; ++i)
        right += run(plan, image_, {i % 4}).bytes == expected.bytes ? 1 : 0;
    });
  }
  for (std::thread& caller : callers) caller.join();
  EXPECT_EQ(right, 300);
}

TEST_P(Plan, HandsItsTasksToAHostsExecutor) {
  BackwardExecutor executor;
  // Each plane is at least one tile.
  const ResizeCase planes =
      generated_case(uint8, {3, 9, 11}, Data::ordinary, 1, {.sizes = {3, 14, 8}, .mode = linear});
  EXPECT_TRUE(
      same_bits(run(plan_for(planes.input.layout(), planes.options), planes.input, {4, &executor}),
                reference_resize(planes.input, planes.options)));
  EXPECT_GT(executor.calls, 0);
}

INSTANTIATE_TEST_SUITE_P(, Plan, OnTarget::names(), OnTarget::label);

TEST(Resize, InOneCall) {
  const Tensor input = vector_of(uint8, {0, 10});
  const ResizeOptions options{.scales = {2}, .mode = linear, .output_type = float32};
  const TensorLayout layout = resize_output(input.layout(), options);
  Tensor output(layout.type, layout.shape);
  resize(input.bytes.data(), input.layout(), options, output.bytes.data());
  EXPECT_TRUE(same_bits(output, vector_of(float32, {0, 2.5, 7.5, 10})));
}

TEST(Resize, RefusesWhatItCannotPlan) {
  const auto plan = [](const ResizeOptions& options, const Shape& strides) {
    return ResizePlan({float32, {1, 2}}, options, strides);
  };
  EXPECT_TRUE(refuses([&] { plan({.sizes = {2, 3}}, {1, 1}); }, "its own place"));
  EXPECT_TRUE(refuses([&] { plan({.sizes = {2, 3}}, {1}); }, "one stride per axis"));
  EXPECT_TRUE(refuses(
      [&] {
        plan({.sizes = {2, 2}, .mode = cubic, .exclude_outside = true, .cubic_coeff_a = 18}, {});
      },
      "R5"));
}

TEST(Execution, NamesItsTargets) {
  EXPECT_EQ(available_targets().back(), "plain");
  EXPECT_EQ(active_target(), cpu::chosen_target().name);
  EXPECT_GE(default_threads(), 1);
}

}  // namespace
}  // namespace halfpixel::test
