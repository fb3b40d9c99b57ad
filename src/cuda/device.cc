#include "cuda/device.h"

#include <algorithm>
#include <new>
#include <string>
#include <utility>

namespace halfpixel::cuda {
namespace {

// The tables of some sixty photographs' sides.
constexpr std::size_t kStagingBytes = std::size_t{4} << 20;

class OutOfMemory final : public std::bad_alloc {
 public:
  explicit OutOfMemory(const std::string& message)
      : message_(std::make_shared<const std::string>(message)) {}
  [[nodiscard]] const char* what() const noexcept override { return message_->c_str(); }

 private:
  std::shared_ptr<const std::string> message_;  // So that a copy cannot throw.
};

std::byte* allocated(std::byte* memory, std::size_t bytes, const std::string& owner = "device") {
  if (memory != nullptr) return memory;
  throw OutOfMemory("CUDA: the " + owner + " has no room for " + std::to_string(bytes) +
                    " bytes more");
}

}  // namespace

// Surrounds every call to the driver. It leaves the thread with the context that it had, or with
// none: selecting a device by its index would make a context there. What is done meanwhile is no
// part of any graph, so it is safe during a capture.
class Device::Visit {
 public:
  Visit(Driver& driver, Context context)
      : driver_(driver),
        context_(driver.exchange(context)),
        mode_(driver.exchange(CaptureMode::relaxed)) {}
  explicit Visit(Device& device) : Visit(device.driver_, device.context()) {}
  ~Visit() {
    driver_.exchange(mode_);
    driver_.exchange(context_);
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

 private:
  Driver& driver_;
  Context context_;
  CaptureMode mode_;
};

Context Device::context() {
  const std::lock_guard lock(mutex_);
  if (failure_to_free_) std::rethrow_exception(std::exchange(failure_to_free_, nullptr));
  if (context_ == nullptr) context_ = driver_.primary_context();
  return context_;
}

std::shared_ptr<const std::byte> Device::upload(std::span<const std::byte> bytes) {
  const Visit visit(*this);
  const std::lock_guard lock(mutex_);
  prepare_uploads();
  release_ended_launches();
  return_dropped_tables();

  // The list's node is made now, so that dropping the tables cannot fail.
  const auto drop = [this](std::list<std::byte*>* node) {
    const std::unique_ptr<std::list<std::byte*>> owner(node);
    const std::lock_guard dropping(dropped_mutex_);
    if (node->front() != nullptr) dropped_.splice(dropped_.end(), *node);
  };
  const std::shared_ptr<std::list<std::byte*>> node(new std::list<std::byte*>(1), drop);
  std::byte* const memory = node->front() =
      allocated(driver_.take_from_pool(bytes.size(), upload_stream_), bytes.size());

  for (std::size_t done = 0; done < bytes.size();) {
    const std::span<std::byte> part = staging_for(bytes.size() - done);
    std::ranges::copy(bytes.subspan(done, part.size()), part.begin());
    driver_.copy(memory + done, part.data(), part.size(), upload_stream_);
    driver_.record(last_upload_, upload_stream_);
    uploading_ = true;
    done += part.size();
  }
  return {node, memory};
}

void Device::prepare_uploads() {
  if (upload_stream_ == nullptr) upload_stream_ = driver_.new_stream(StreamKind::independent);
  if (last_upload_ == nullptr) last_upload_ = driver_.new_event();
  if (staging_ == nullptr) {
    staging_ = allocated(driver_.allocate_pinned(kStagingBytes), kStagingBytes, "host");
  }
}

// The buffer starts afresh whenever the copies have caught up, so only a burst that fills it waits.
std::span<std::byte> Device::staging_for(std::size_t bytes) {
  if (staged_bytes_ == kStagingBytes) driver_.wait_for(upload_stream_);
  if (driver_.has_passed(last_upload_)) staged_bytes_ = 0;
  const std::span part(staging_ + staged_bytes_, std::min(bytes, kStagingBytes - staged_bytes_));
  staged_bytes_ += part.size();
  return part;
}

void Device::order_after_uploads(Stream stream, bool capturing) {
  uploading_ = uploading_ && !driver_.has_passed(last_upload_);
  if (!uploading_) return;
  // A graph cannot depend on work from outside its capture.
  if (capturing) return driver_.wait_for(upload_stream_);
  driver_.order_after(last_upload_, stream);
}

// One that has not ended goes to the back, so that a stalled stream holds up no other's.
void Device::release_ended_launches() {
  while (!launches_.empty() && driver_.has_passed(launches_.front().end)) {
    spare_events_.push_back(launches_.front().end);
    launches_.pop_front();
  }
  if (launches_.empty()) return;
  launches_.push_back(launches_.front());
  launches_.pop_front();
}

void Device::return_dropped_tables() {
  const std::lock_guard lock(dropped_mutex_);
  while (!dropped_.empty()) {
    std::byte* const memory = dropped_.front();
    dropped_.pop_front();
    driver_.return_to_pool(memory, upload_stream_);
  }
}

void Device::launch(const ResizeJob& job, const std::shared_ptr<const void>& tables,
                    Stream stream) {
  const Visit visit(*this);
  const bool capturing = driver_.is_capturing(stream);
  std::unique_lock lock(mutex_);
  order_after_uploads(stream, capturing);
  // A graph may outlive the plan, and Python's cache drops a plan without its caller's knowledge.
  if (capturing) in_graphs_.insert(tables);
  lock.unlock();  // A launch blocks while its stream's queue is full.
  driver_.launch(job, stream);
  if (capturing) return;

  lock.lock();
  if (spare_events_.empty()) spare_events_.push_back(driver_.new_event());
  launches_.push_back({spare_events_.back(), tables});
  spare_events_.pop_back();
  driver_.record(launches_.back().end, stream);
  release_ended_launches();
}

void Device::launch(const QuantizeJob& job, Stream stream) {
  const Visit visit(*this);
  driver_.launch(job, stream);
}

std::shared_ptr<std::byte> Device::allocate(std::size_t bytes) {
  const Visit visit(*this);
  return {allocated(driver_.allocate(std::max<std::size_t>(bytes, 1)), bytes),
          [this](std::byte* memory) { free(memory); }};
}

// A destructor cannot throw, so the device's next call does.
void Device::free(std::byte* memory) noexcept {
  try {
    const Visit visit(driver_, context_);
    driver_.free(memory);
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex_);
    failure_to_free_ = std::current_exception();
  }
}

void Device::copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes == 0) return;
  const Visit visit(*this);
  const std::lock_guard lock(mutex_);
  prepare_uploads();
  driver_.copy(to, from, bytes, upload_stream_);
  driver_.wait_for(upload_stream_);
}

void Device::wait_for(Stream stream) {
  const Visit visit(*this);
  driver_.wait_for(stream);
}

}  // namespace halfpixel::cuda
