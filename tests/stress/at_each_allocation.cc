// Stops every kind of call at its allocations in turn, to fail one or to fork there. This
// program has its own operator new. It calls the library only in children, so each one also meets
// what the library sets up on first use.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>
#include <thread>

#include "stress/operations.h"

namespace {

std::atomic<std::int64_t> allocations_until_failure{-1};
std::atomic<std::int64_t> live_allocations{0};
thread_local void (*before_allocating)() = nullptr;

void* allocate(std::size_t bytes, std::align_val_t alignment = {}) noexcept {
  if (before_allocating != nullptr) before_allocating();
  void* memory = nullptr;
  const auto boundary = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  if (allocations_until_failure-- == 0 || posix_memalign(&memory, boundary, bytes) != 0) {
    return nullptr;
  }
  ++live_allocations;
  return memory;
}

void* or_throw(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void release(void* memory) noexcept {
  if (memory != nullptr) --live_allocations;
  std::free(memory);
}

}  // namespace

// The other forms call these.
void* operator new(std::size_t bytes) { return or_throw(allocate(bytes)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return or_throw(allocate(bytes, alignment));
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { release(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  release(memory);
}

namespace halfpixel::test {
namespace {

constexpr Execution kExecution{3};

template <class Body>
bool holds_in_child(const Body& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(500);  // A deadlock must not outlive the test.
    _exit([&]() noexcept { return body() ? 0 : 1; }());
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

// Between threads, with no lock that a fork could copy.
class Signal {
 public:
  void send() { sent_ = true; }
  void await() {
    while (!sent_.exchange(false)) usleep(100);
  }

 private:
  std::atomic<bool> sent_{false};
};

// What children tell their parent.
struct Findings {
  std::size_t digest = 0;
  std::int64_t first_call_allocations = 0;
  std::int64_t later_call_allocations = 0;
  std::int64_t stop = 0;  // The latest one tried.
};

class AtEachAllocation : public testing::TestWithParam<Operation> {
 protected:
  void SetUp() override {
    void* shared =
        mmap(nullptr, sizeof(Findings), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ASSERT_NE(shared, MAP_FAILED);
    found_ = new (shared) Findings;
    ASSERT_TRUE(holds_in_child([&] {
      for (std::int64_t* count :
           {&found_->first_call_allocations, &found_->later_call_allocations}) {
        allocations_until_failure = -1;
        found_->digest = GetParam().digest(kExecution);
        *count = -1 - allocations_until_failure;
      }
      return found_->later_call_allocations > 0;
    }));
  }

  void TearDown() override { munmap(found_, sizeof(Findings)); }

  [[nodiscard]] bool gives_the_answer() const {
    return GetParam().digest(kExecution) == found_->digest;
  }

  // Each of the first 256, then ever fewer: a diagnosis makes thousands.
  void go_to_next_stop() const {
    const std::int64_t passed = found_->stop / 256;
    found_->stop += 1 + passed * passed;
  }

  // A call may do without the memory, as the pool does; else it must throw std::bad_alloc.
  [[nodiscard]] bool survives_failure() const {
    allocations_until_failure = found_->stop;
    try {
      const bool right = gives_the_answer();
      return allocations_until_failure.exchange(-1) < 0 && right;
    } catch (const std::bad_alloc&) {
      return true;
    }
  }

  Findings* found_ = nullptr;
};

TEST_P(AtEachAllocation, AFailureInTheFirstCallDoesNotSpoilTheNext) {
  for (; found_->stop < found_->first_call_allocations; go_to_next_stop()) {
    ASSERT_TRUE(holds_in_child([&] { return survives_failure() && gives_the_answer(); }))
        << "allocation " << found_->stop;
  }
}

TEST_P(AtEachAllocation, AFailureLeaksNothing) {
  EXPECT_TRUE(holds_in_child([&] {
    if (!gives_the_answer()) return false;
    const std::int64_t live = live_allocations;
    for (; found_->stop < found_->later_call_allocations; go_to_next_stop()) {
      if (!survives_failure() || live_allocations != live) return false;
    }
    return true;
  })) << "allocation "
      << found_->stop;
}

TEST_P(AtEachAllocation, AnotherThreadMayFork) {
  EXPECT_TRUE(holds_in_child([&] {
    static Signal stopped;
    static Signal resumed;
    static const Findings* const found = found_;
    std::atomic<bool> done{false};
    bool right = false;
    std::thread caller([&] {
      before_allocating = [] {
        static std::int64_t allocations = 0;
        if (allocations++ != found->stop) return;
        stopped.send();
        resumed.await();
      };
      right = gives_the_answer();
      done = true;
      stopped.send();
    });
    for (stopped.await(); !done; stopped.await()) {
      if (!holds_in_child([&] { return gives_the_answer(); })) _exit(1);
      go_to_next_stop();
      resumed.send();
    }
    caller.join();
    return right && found_->stop > 0;
  })) << "allocation "
      << found_->stop;
}

INSTANTIATE_TEST_SUITE_P(, AtEachAllocation, testing::ValuesIn(operations::kAll),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace halfpixel::test
