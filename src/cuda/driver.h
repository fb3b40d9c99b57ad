// The calls that the back end makes to CUDA, for one GPU. Each method is one call and decides
// nothing, so that tests can put an emulation in its place and still test every decision.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "halfpixel/cuda.h"

struct CUctx_st;
struct CUevent_st;

namespace halfpixel::cuda {

struct QuantizeJob;
struct ResizeJob;

using Context = ::CUctx_st*;
using Event = ::CUevent_st*;

// While any thread captures a graph, one in the global mode ruins that capture if it allocates,
// frees, waits or queries. The values are CUDA's.
enum class CaptureMode : std::uint8_t { global, per_thread, relaxed };

enum class StreamKind : std::uint8_t { waits_for_default_stream, independent };

// A failure throws DeviceError, but an allocation that does not fit gives null.
class Driver {
 public:
  virtual ~Driver() = default;

  // How many threads the GPU runs at once.
  [[nodiscard]] virtual std::int64_t threads() const = 0;

  // Makes the GPU's primary context, unless it has one. A context takes about 500 MiB.
  virtual Context primary_context() = 0;

  // These set the calling thread's state, and give what it was. A thread starts with no context.
  virtual Context exchange(Context context) noexcept = 0;
  virtual CaptureMode exchange(CaptureMode mode) noexcept = 0;

  // The rest need the primary context to be the thread's.
  virtual Stream new_stream(StreamKind kind) = 0;
  virtual bool is_capturing(Stream stream) = 0;
  virtual void wait_for(Stream stream) = 0;

  virtual Event new_event() = 0;
  virtual void record(Event event, Stream stream) = 0;
  virtual bool has_passed(Event event) = 0;
  // Holds back the stream's later work, but not the host.
  virtual void order_after(Event event, Stream stream) = 0;

  // free() waits for all the GPU's work.
  virtual std::byte* allocate(std::size_t bytes) = 0;
  virtual void free(std::byte* memory) = 0;
  // These take effect in the stream's order, and do not wait.
  virtual std::byte* take_from_pool(std::size_t bytes, Stream stream) = 0;
  virtual void return_to_pool(std::byte* memory, Stream stream) = 0;
  // Memory of the host's from which a copy does not wait.
  virtual std::byte* allocate_pinned(std::size_t bytes) = 0;

  virtual void copy(std::byte* to, const std::byte* from, std::size_t bytes, Stream stream) = 0;
  virtual void launch(const ResizeJob& job, Stream stream) = 0;
  virtual void launch(const QuantizeJob& job, Stream stream) = 0;
};

// Only a build with CUDA has these two. Neither makes a context.
int current_gpu();
std::unique_ptr<Driver> driver_of_gpu(int index);

}  // namespace halfpixel::cuda
