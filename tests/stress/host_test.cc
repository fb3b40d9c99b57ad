// Every kind of call, under what a host may be doing meanwhile.
#include "support/host.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <thread>
#include <vector>

#include "core/parallel.h"
#include "stress/operations.h"

namespace halfpixel::test {
namespace {

constexpr std::array kRoundingModes{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

// Runs each task on a thread with float settings of its own.
class HostileExecutor final : public Executor {
 public:
  void parallel_for(int count, Task task, void* context) override {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int index = 0; index < count; ++index) {
      threads.emplace_back([=, this] {
        const HostileFloatEnvironment host(kRoundingModes[(index + 1) % kRoundingModes.size()]);
        task(context, index);
        ++(host.unchanged() ? kept : disturbed);
      });
    }
  }

  std::atomic<int> kept{0}, disturbed{0};
};

class Host : public testing::TestWithParam<Operation> {
 protected:
  static std::size_t digest(const Execution& execution) { return GetParam().digest(execution); }

  std::size_t expected_ = digest({1});
};

TEST_P(Host, CallsFromManyThreadsAtOnce) {
  constexpr int kCallers = 8;
  std::latch start(kCallers);
  std::vector<std::jthread> callers;
  callers.reserve(kCallers);
  for (int caller = 0; caller < kCallers; ++caller) {
    callers.emplace_back([&] {
      start.arrive_and_wait();
      for (const int threads : {1, 3}) EXPECT_EQ(digest({threads}), expected_);
    });
  }
}

// The pool's threads inherit the settings of the caller that starts them.
TEST_P(Host, KeepsItsFloatSettings) {
  int threads = 1;
  for (const int rounding : kRoundingModes) {
    const HostileFloatEnvironment host(rounding);
    EXPECT_EQ(digest({1}), expected_) << "rounding mode " << rounding;
    EXPECT_EQ(digest({++threads}), expected_) << "rounding mode " << rounding;
    EXPECT_TRUE(host.unchanged());
  }
}

TEST_P(Host, TrapsFloatExceptions) {
#ifdef __GLIBC__
  const HostileFloatEnvironment restored_afterwards(FE_TONEAREST);
  if (feenableexcept(FE_ALL_EXCEPT) == -1) GTEST_SKIP() << "this CPU does not trap";
  EXPECT_EQ(digest({3}), expected_);
  EXPECT_EQ(fegetexcept(), FE_ALL_EXCEPT);
#else
  GTEST_SKIP() << "it needs glibc";
#endif
}

TEST_P(Host, CallsInAForkedChildWhileThePoolIsBusy) {
  constexpr int kThreads = 3;
  std::latch inside(kThreads);
  std::latch forked(1);
  const std::jthread other([&] {
    parallel_for({kThreads}, kThreads, [&](int /*index*/) {
      inside.count_down();
      forked.wait();
    });
  });
  inside.wait();
  EXPECT_TRUE(succeeds_in_child([&] { return digest({kThreads}) == expected_; }));
  forked.count_down();
}

INSTANTIATE_TEST_SUITE_P(, Host, testing::ValuesIn(operations::kAll),
                         testing::PrintToStringParamName());

TEST(HostThreads, KeepTheirOwnFloatSettings) {
  HostileExecutor executor;
  for (const Operation& operation : operations::kAll) {
    EXPECT_EQ(operation.digest({4, &executor}), operation.digest({1})) << operation;
    EXPECT_EQ(executor.disturbed, 0) << operation;
  }
  EXPECT_GT(executor.kept, 0);
}

}  // namespace
}  // namespace halfpixel::test
