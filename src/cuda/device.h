// One GPU, as plans use it: it orders their uploads, launches and frees, so that none of them waits
// for the caller's work, or disturbs a graph capture in any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "cuda/axis_cache.h"
#include "cuda/driver.h"

namespace halfpixel::cuda {

// It and its driver must outlive all the memory that it gives. Any thread may call it.
class Device {
 public:
  explicit Device(Driver& driver) : driver_(driver) {}

  [[nodiscard]] std::int64_t threads() const { return driver_.threads(); }
  [[nodiscard]] AxisCache& axes() { return axes_; }

  // Tables from a pool, aligned to 16 bytes. Every later launch finds them there, though this does
  // not wait. Dropping them calls nothing of CUDA's: a later upload returns them to the pool.
  std::shared_ptr<const std::byte> upload(std::span<const std::byte> bytes);

  // These do not wait. `tables` are held until the kernel ends, or for ever if it goes to a graph.
  void launch(const ResizeJob& job, const std::shared_ptr<const void>& tables, Stream stream);
  void launch(const QuantizeJob& job, Stream stream);

  // Memory for a tensor, not cleared. Its users' streams are unknown, so freeing it waits for all.
  std::shared_ptr<std::byte> allocate(std::size_t bytes);

  // Between the host and the GPU. It waits for the copy, but not for any kernel.
  void copy(std::byte* to, const std::byte* from, std::size_t bytes);

  void wait_for(Stream stream);

 private:
  class Visit;

  struct Launch {
    Event end;
    std::shared_ptr<const void> tables;
  };

  Context context();
  void free(std::byte* memory) noexcept;

  // These need the lock.
  void prepare_uploads();
  std::span<std::byte> staging_for(std::size_t bytes);
  void order_after_uploads(Stream stream, bool capturing);
  void release_ended_launches();
  void return_dropped_tables();

  Driver& driver_;

  std::mutex dropped_mutex_;
  std::list<std::byte*> dropped_;

  std::mutex mutex_;
  Context context_ = nullptr;
  std::exception_ptr failure_to_free_;
  Stream upload_stream_ = nullptr;
  Event last_upload_ = nullptr;
  bool uploading_ = false;
  std::byte* staging_ = nullptr;
  std::size_t staged_bytes_ = 0;
  std::deque<Launch> launches_;
  std::vector<Event> spare_events_;
  std::set<std::shared_ptr<const void>> in_graphs_;

  AxisCache axes_;
};

inline constexpr int kCurrentDevice = -1;

// It lives as long as the process. Throws DeviceError, saying why, if it cannot be used.
Device& device_at(int index);

// Makes device_at() give this one for every index, until it is called with null.
void substitute_device(Device* device);

}  // namespace halfpixel::cuda
