// A GPU on the host. It runs the kernels' own code, one thread after another, and keeps CUDA's
// rules for contexts, streams, events and graph captures.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <vector>

#include "cuda/driver.h"

namespace halfpixel::test {

// Work is done as soon as nothing holds it back. A wait that would never end, and a call that CUDA
// forbids, throw std::logic_error. It models one thread of the host.
class Emulator final : public cuda::Driver {
 public:
  [[nodiscard]] std::int64_t threads() const override { return thread_count; }
  cuda::Context primary_context() override;
  cuda::Context exchange(cuda::Context context) noexcept override;
  cuda::CaptureMode exchange(cuda::CaptureMode mode) noexcept override;
  cuda::Stream new_stream(cuda::StreamKind kind) override;
  bool is_capturing(cuda::Stream stream) override;
  void wait_for(cuda::Stream stream) override;
  cuda::Event new_event() override;
  void record(cuda::Event event, cuda::Stream stream) override;
  bool has_passed(cuda::Event event) override;
  void order_after(cuda::Event event, cuda::Stream stream) override;
  std::byte* allocate(std::size_t bytes) override;
  void free(std::byte* memory) override;
  std::byte* take_from_pool(std::size_t bytes, cuda::Stream stream) override;
  void return_to_pool(std::byte* memory, cuda::Stream stream) override;
  std::byte* allocate_pinned(std::size_t bytes) override;
  void copy(std::byte* to, const std::byte* from, std::size_t bytes, cuda::Stream stream) override;
  void launch(const cuda::ResizeJob& job, cuda::Stream stream) override;
  void launch(const cuda::QuantizeJob& job, cuda::Stream stream) override;

  // Holds back the stream's later work, as a long kernel would, until resume(). Any pointer is a
  // stream, and null is the legacy default one.
  void stall(cuda::Stream stream);
  void resume();
  // Runs the kernels that were captured.
  void replay();

  std::int64_t thread_count = 1;  // The fewer, the taller its strips.
  bool backwards = false;         // The order of blocks and threads, which must not matter.
  cuda::Stream captured_stream = nullptr;  // A capture in the global mode, unless it is null.
  bool copies_are_slow = false;            // They then end only on a wait, or on resume().
  bool frees_fail = false;
  std::size_t largest_allocation = std::numeric_limits<std::size_t>::max();

  // The thread's.
  cuda::Context current_context = nullptr;
  cuda::CaptureMode capture_mode = cuda::CaptureMode::global;

  // What it has been asked to do. `allocations` leaves out those from the pool.
  std::int64_t calls = 0, contexts = 0, allocations = 0, copies = 0, launches = 0, waits = 0;
  std::int64_t waits_for_kernels = 0;  // Those for the stream of the last launch.
  std::size_t pooled_bytes = 0;
  cuda::Stream last_stream = nullptr;
  const char* last_kernel = "";

 private:
  // It gives false while it cannot be done.
  using Work = std::function<bool()>;
  struct Queue {
    std::deque<Work> work;
    bool waits_for_default_stream = false;
  };

  void enter();
  void enter_unsafe();
  void enqueue(cuda::Stream stream, Work work);
  void enqueue_kernel(cuda::Stream stream, const std::function<void()>& kernel);
  void advance();
  std::byte* new_memory(std::size_t bytes);

  std::map<cuda::Stream, Queue> queues_;
  std::map<cuda::Event, std::shared_ptr<bool>> passed_;
  std::map<std::byte*, std::vector<std::byte>> memory_;
  std::deque<char> handles_;
  std::vector<std::function<void()>> graph_;
  bool stalled_ = false, waiting_ = false;
};

}  // namespace halfpixel::test
