#include "core/parallel.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>
#include <vector>

#include "halfpixel/error.h"
#include "support/allocations.h"
#include "support/executors.h"
#include "support/host.h"

namespace halfpixel::test {
namespace {

bool runs_each_once(const Execution& execution, int count) {
  std::vector<std::atomic<int>> runs(count);
  parallel_for(execution, count, [&](int index) { ++runs[index]; });
  return std::ranges::all_of(runs, [](const std::atomic<int>& times) { return times == 1; });
}

// Returns only if the pool really has that many threads at work at once.
void meet(int threads) {
  std::atomic<int> arrived{0};
  parallel_for({threads}, threads, [&](int /*index*/) {
    for (++arrived; arrived < threads;) std::this_thread::yield();
  });
}

TEST(Parallel, RunsEachIndexOnce) {
  for (int round = 0; round < 3000; ++round) ASSERT_TRUE(runs_each_once({round % 8}, round % 23));
}

TEST(Parallel, KeepsToTheThreadLimit) {
  meet(7);
  std::vector<std::thread::id> runners(2000);
  parallel_for({2}, 2000, [&](int index) {
    runners[index] = std::this_thread::get_id();
    if (index % 100 == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
  });
  EXPECT_LE(std::set(runners.begin(), runners.end()).size(), 2);
  EXPECT_TRUE(refuses([] { thread_limit({-1}); }, "threads is -1"));
}

TEST(Parallel, ABusyPoolRunsInline) {
  std::atomic<int> failures{0};
  parallel_for({4}, 4, [&](int /*index*/) {
    for (int round = 0; round < 100; ++round) failures += runs_each_once({3}, 5) ? 0 : 1;
  });
  EXPECT_EQ(failures, 0);
}

TEST(Parallel, UsesTheHostsExecutorExceptForOneTask) {
  BackwardExecutor executor;
  EXPECT_TRUE(runs_each_once({4, &executor}, 1));
  EXPECT_EQ(executor.calls, 0);
  EXPECT_TRUE(runs_each_once({4, &executor}, 4));
  EXPECT_EQ(executor.calls, 1);
}

TEST(Parallel, GivesATasksExceptionToTheCaller) {
  BackwardExecutor executor;
  for (const Execution& execution : {Execution{1}, Execution{3}, Execution{3, &executor}}) {
    const auto task = [](int index) {
      if (index > 0) throw Error("no luck");
    };
    EXPECT_TRUE(refuses([&] { parallel_for(execution, 9, task); }, "no luck"));
  }
  meet(3);
}

TEST(Parallel, AllocatesNothingOnceItsThreadsExist) {
  meet(4);
  const std::int64_t before = allocations();
  meet(4);
  EXPECT_EQ(allocations(), before);
}

TEST(Parallel, AForkedChildHasItsOwnPool) {
  meet(3);
  EXPECT_TRUE(succeeds_in_child([] {
    meet(3);
    return runs_each_once({3}, 9);
  }));
}

TEST(Parallel, TasksRunInTheDefaultFloatEnvironment) {
  BackwardExecutor executor;
  for (const Execution execution : {Execution{1}, Execution{4}, Execution{4, &executor}}) {
    std::atomic<int> sound{0};
    const HostileFloatEnvironment host(FE_DOWNWARD);
    parallel_for(execution, 50, [&](int /*index*/) { sound += arithmetic_is_default() ? 1 : 0; });
    EXPECT_TRUE(host.unchanged());
    EXPECT_FALSE(arithmetic_is_default());
    EXPECT_EQ(sound, 50);
  }
}

}  // namespace
}  // namespace halfpixel::test
