#include "support/allocations.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

#ifdef HALFPIXEL_SANITIZED

#include <sanitizer/allocator_interface.h>

namespace {
thread_local std::int64_t allocation_count = 0;
}  // namespace

// A sanitizer has its own operator new, and calls this for each allocation. It also allocates as a
// thread starts, at a time that no test knows, so each thread has its own count.
void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*bytes*/) {
  ++allocation_count;
}

#else

namespace {

std::atomic<std::int64_t> allocation_count{0};

void* allocate(std::size_t bytes, std::align_val_t alignment = {}) noexcept {
  ++allocation_count;
  void* memory = nullptr;
  const std::size_t boundary =
      std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  return posix_memalign(&memory, boundary, bytes) == 0 ? memory : nullptr;
}

void* or_throw(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace

// The array forms call these.
void* operator new(std::size_t bytes) { return or_throw(allocate(bytes)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return or_throw(allocate(bytes, alignment));
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return allocate(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

#endif

std::int64_t halfpixel::test::allocations() { return allocation_count; }
