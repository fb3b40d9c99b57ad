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

}  // namespace halfpixel::cpu
