#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

namespace halfpixel::cpu {

struct CopyAxis {
  std::int64_t length = 1;
  std::ptrdiff_t from_stride = 0;  // In bytes.
  std::ptrdiff_t to_stride = 0;
};

// Copies a box of items, each `bytes` long. The axes are given innermost first.
void copy_strided(const std::byte* from, std::byte* to, std::span<const CopyAxis> axes,
                  std::size_t bytes);

// Calls body(bytes) with a compile-time constant where the size is a usual one, so that a memcpy of
// it becomes a move or two.
template <class Body>
void with_known_size(std::size_t bytes, const Body& body) {
  const auto tries = [&]<std::size_t... kSizes>(std::index_sequence<kSizes...>) {
    return ((bytes == kSizes && (body(std::integral_constant<std::size_t, kSizes>()), true)) ||
            ...);
  };
  if (!tries(std::index_sequence<1, 2, 3, 4, 6, 8, 12, 16>())) body(bytes);
}

}  // namespace halfpixel::cpu
