#include "emulator.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "cuda/kernels/quantize_job.h"
#include "cuda/kernels/resize_job.h"
#include "emulated_kernels.h"

namespace halfpixel::test {
namespace {

void require(bool condition, const char* fault) {
  if (!condition) throw std::logic_error(fault);
}

}  // namespace

cuda::Context Emulator::primary_context() {
  ++calls;
  contexts = 1;
  return reinterpret_cast<cuda::Context>(this);
}

cuda::Context Emulator::exchange(cuda::Context context) noexcept {
  ++calls;
  return std::exchange(current_context, context);
}

cuda::CaptureMode Emulator::exchange(cuda::CaptureMode mode) noexcept {
  ++calls;
  return std::exchange(capture_mode, mode);
}

void Emulator::enter() {
  ++calls;
  require(current_context == reinterpret_cast<cuda::Context>(this), "a call in another context");
}

void Emulator::enter_unsafe() {
  enter();
  require(captured_stream == nullptr || capture_mode == cuda::CaptureMode::relaxed,
          "a call ruined the capture");
}

void Emulator::enqueue(cuda::Stream stream, Work work) {
  require(stream == nullptr || stream != captured_stream, "a graph took more than a kernel");
  Queue& queue = queues_[stream];
  if (queue.waits_for_default_stream) {
    const auto reached = std::make_shared<bool>(false);
    queues_[nullptr].work.emplace_back([reached] { return *reached = true; });
    queue.work.emplace_back([reached] { return *reached; });
  }
  queue.work.push_back(std::move(work));
  advance();
}

void Emulator::advance() {
  for (bool moved = true; moved;) {
    moved = false;
    for (auto& [stream, queue] : queues_) {
      while (!queue.work.empty()) {
        // Taken off first, so that work which throws is not tried again.
        Work work = std::move(queue.work.front());
        queue.work.pop_front();
        if (!work()) {
          queue.work.push_front(std::move(work));
          break;
        }
        moved = true;
      }
    }
  }
}

void Emulator::stall(cuda::Stream stream) {
  stalled_ = true;
  enqueue(stream, [this] { return !stalled_; });
}

void Emulator::resume() {
  stalled_ = copies_are_slow = false;
  advance();
}

void Emulator::replay() {
  for (const auto& kernel : graph_) kernel();
}

cuda::Stream Emulator::new_stream(cuda::StreamKind kind) {
  enter();
  auto* const stream = reinterpret_cast<cuda::Stream>(&handles_.emplace_back());
  queues_[stream].waits_for_default_stream = kind == cuda::StreamKind::waits_for_default_stream;
  return stream;
}

bool Emulator::is_capturing(cuda::Stream stream) {
  enter();
  return stream != nullptr && stream == captured_stream;
}

void Emulator::wait_for(cuda::Stream stream) {
  enter_unsafe();
  ++waits;
  if (stream == last_stream) ++waits_for_kernels;
  waiting_ = true;
  advance();
  waiting_ = false;
  require(queues_[stream].work.empty(), "a wait for a stalled stream");
}

cuda::Event Emulator::new_event() {
  enter();
  auto* const event = reinterpret_cast<cuda::Event>(&handles_.emplace_back());
  passed_[event] = std::make_shared<bool>(true);
  return event;
}

void Emulator::record(cuda::Event event, cuda::Stream stream) {
  enter();
  const auto passed = passed_.at(event) = std::make_shared<bool>(false);
  enqueue(stream, [passed] { return *passed = true; });
}

bool Emulator::has_passed(cuda::Event event) {
  enter_unsafe();
  return *passed_.at(event);
}

void Emulator::order_after(cuda::Event event, cuda::Stream stream) {
  enter();
  enqueue(stream, [passed = passed_.at(event)] { return *passed; });
}

std::byte* Emulator::new_memory(std::size_t bytes) {
  if (bytes > largest_allocation) return nullptr;
  std::vector<std::byte> memory(bytes, std::byte{0xA5});
  std::byte* const start = memory.data();
  memory_[start] = std::move(memory);
  return start;
}

std::byte* Emulator::allocate(std::size_t bytes) {
  enter_unsafe();
  ++allocations;
  return new_memory(bytes);
}

void Emulator::free(std::byte* memory) {
  enter_unsafe();
  if (frees_fail) throw cuda::DeviceError("CUDA: cannot free memory");
  ++waits;
  memory_.erase(memory);
}

std::byte* Emulator::take_from_pool(std::size_t bytes, cuda::Stream /*stream*/) {
  enter_unsafe();
  std::byte* const memory = new_memory(bytes);
  if (memory != nullptr) pooled_bytes += bytes;
  return memory;
}

void Emulator::return_to_pool(std::byte* memory, cuda::Stream stream) {
  enter_unsafe();
  enqueue(stream, [this, memory] {
    pooled_bytes -= memory_.at(memory).size();
    return memory_.erase(memory) == 1;
  });
}

std::byte* Emulator::allocate_pinned(std::size_t bytes) {
  const std::size_t limit = std::exchange(largest_allocation, bytes);
  std::byte* const memory = allocate(bytes);
  largest_allocation = limit;
  return memory;
}

void Emulator::copy(std::byte* to, const std::byte* from, std::size_t bytes, cuda::Stream stream) {
  enter();
  ++copies;
  enqueue(stream, [=, this] {
    if (copies_are_slow && !waiting_) return false;
    std::copy_n(from, bytes, to);
    return true;
  });
}

void Emulator::enqueue_kernel(cuda::Stream stream, const std::function<void()>& kernel) {
  ++launches;
  last_stream = stream;
  if (is_capturing(stream)) return graph_.push_back(kernel);
  enqueue(stream, [kernel] {
    kernel();
    return true;
  });
}

void Emulator::launch(const cuda::ResizeJob& job, cuda::Stream stream) {
  constexpr std::array kNames{"copy", "slide", "tile", "careful"};
  last_kernel = kNames.at(static_cast<std::size_t>(job.method));
  enqueue_kernel(stream, [job, this] {
    for (const auto* const starts : {job.x.starts, job.y.starts}) {
      require(memory_.contains(reinterpret_cast<std::byte*>(const_cast<std::int32_t*>(starts))),
              "a kernel's tables were freed");
      require(*starts >= 0, "a kernel's tables had not arrived");
    }
    run_grid(job, backwards);
  });
}

void Emulator::launch(const cuda::QuantizeJob& job, cuda::Stream stream) {
  last_kernel = job.dense ? "dense" : "any";
  enqueue_kernel(stream, [job, this] { run_grid(job, backwards); });
}

}  // namespace halfpixel::test
