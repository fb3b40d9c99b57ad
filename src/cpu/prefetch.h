#pragma once

#include <cstddef>
#include <cstdint>

namespace halfpixel::cpu {

// Asks for memory that is needed later, so that the wait overlaps the arithmetic in hand. A
// prefetch never faults, so the address need not be the caller's.
[[gnu::always_inline]] inline void prefetch(const std::byte* near, std::ptrdiff_t ahead) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the pointer may lie outside every object.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(near) + ahead),
                     0, 2);
}

// Likewise for memory that will be written. Compilers give x86's instruction for that only under a
// flag of its own, though every CPU that has AVX2 takes it, if only as a no-op.
[[gnu::always_inline]] inline void prefetch_to_write(const std::byte* near, std::ptrdiff_t ahead) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): as above.
  const auto* place = reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(near) + ahead);
#if defined(__x86_64__)
  asm volatile("prefetchw (%0)" : : "r"(place));
#else
  __builtin_prefetch(place, 1);
#endif
}

}  // namespace halfpixel::cpu
