#include "core/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <new>
#include <string>
#include <thread>

#include "core/float_environment.h"
#include "halfpixel/error.h"

namespace halfpixel {
namespace {

// About what it costs to sleep and be woken in a virtual machine. It also spans the planning of a
// new size, so the workers stay awake through a stream of photographs.
constexpr std::chrono::microseconds kSpinTime{150};
constexpr int kMaxWorkers = 1023;
constexpr std::size_t kCacheLine = 64;

struct Job {
  Executor::Task task = nullptr;
  void* context = nullptr;
  std::atomic<bool> failed{false};
  std::exception_ptr failure{};  // The first; it must not unwind a worker or a host's executor.

  void run(int index) noexcept {
    const DefaultFloatEnvironment environment;
    try {
      task(context, index);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
};

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// Where threads wait for a condition on sequentially consistent atomics. A waiter counts itself
// before its last look, and a waker changes the condition before it reads the count, so at least
// one of them sees the other.
class WaitingRoom {
 public:
  template <class Condition>
  void wait_until(Condition met) {
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    while (std::chrono::steady_clock::now() < deadline) {
      if (met()) return;
      relax();
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, met);
    --sleepers_;
  }

  void wake(int count) {
    count = std::min(count, sleepers_.load());
    if (count == 0) return;
    // Whoever has counted itself is asleep, or gone, once the lock is free.
    mutex_.lock();
    mutex_.unlock();
    while (count-- > 0) changed_.notify_one();
  }

 private:
  std::atomic<int> sleepers_{0};
  std::mutex mutex_;
  std::condition_variable changed_;
};

// Runs one job at a time. The caller offers seats and starts work at once; it then waits only for
// the workers that took a seat while indices were left.
class Pool {
 public:
  // False, with nothing run, if the pool is busy.
  bool try_run(Job& job, int count, int threads) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    const int seats = hire(std::min(threads - 1, kMaxWorkers));
    job_ = &job;
    count_ = count;
    next_index_.store(0, std::memory_order_relaxed);
    finished_workers_.store(0, std::memory_order_relaxed);
    open_seats_ = seats;
    idle_workers_.wake(seats);

    run_unclaimed();
    const int seated = seats - open_seats_.exchange(0);
    if (seated > 0) caller_.wait_until([&] { return finished_workers_ == seated; });
    busy_.store(false, std::memory_order_release);
    return true;
  }

 private:
  // Returns how many of the wanted workers exist.
  int hire(int wanted) {
    try {
      for (; workers_ < wanted; ++workers_) std::thread([this] { serve(); }).detach();
    } catch (const std::exception&) {
      return workers_;  // The system has no more threads to give; fewer do the same work.
    }
    return wanted;
  }

  bool take_seat() {
    int open = open_seats_;
    while (open > 0 && !open_seats_.compare_exchange_weak(open, open - 1)) relax();
    return open > 0;
  }

  void run_unclaimed() {
    for (std::int64_t index = next_index_++; index < count_; index = next_index_++) {
      job_->run(static_cast<int>(index));
    }
  }

  [[noreturn]] void serve() {
    for (;;) {
      idle_workers_.wait_until([this] { return open_seats_ > 0; });
      if (!take_seat()) continue;
      run_unclaimed();
      ++finished_workers_;
      caller_.wake(1);
    }
  }

  std::atomic<bool> busy_{false};
  int workers_ = 0;
  int count_ = 0;
  Job* job_ = nullptr;
  std::atomic<std::int64_t> next_index_{0};
  std::atomic<int> finished_workers_{0};
  WaitingRoom caller_;
  alignas(kCacheLine) std::atomic<int> open_seats_{0};
  WaitingRoom idle_workers_;
};

// Never destroyed: its workers sleep through exit, and a static destructor may still call on it.
std::atomic<Pool*> current_pool{nullptr};

// A forked child has none of the workers, and perhaps a lock that one of them held.
[[maybe_unused]] const int kForgetsPoolOnFork =
    pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });

// Null if there is no memory for one.
Pool* own_pool() {
  Pool* pool = current_pool;
  if (pool != nullptr) return pool;
  Pool* fresh = new (std::nothrow) Pool;
  if (current_pool.compare_exchange_strong(pool, fresh)) return fresh;
  delete fresh;
  return pool;
}

}  // namespace

int thread_limit(const Execution& execution) {
  if (execution.threads < 0) {
    throw Error("threads is " + std::to_string(execution.threads) +
                "; give a positive count, or 0 for the default");
  }
  return execution.threads == 0 ? default_threads() : execution.threads;
}

void parallel_for(const Execution& execution, int count, Executor::Task task, void* context) {
  Job job{task, context};
  if (count > 1 && execution.executor != nullptr) {
    execution.executor->parallel_for(
        count, [](void* shared, int index) { static_cast<Job*>(shared)->run(index); }, &job);
  } else {
    const int threads = count > 1 ? std::min(count, thread_limit(execution)) : 1;
    Pool* const pool = threads > 1 ? own_pool() : nullptr;
    if (pool == nullptr || !pool->try_run(job, count, threads)) {
      for (int index = 0; index < count; ++index) job.run(index);
    }
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace halfpixel
