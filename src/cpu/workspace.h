// Lays out a thread's scratch memory when a plan is made, so that running it allocates nothing.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/resize_kernels.h"

namespace halfpixel::cpu {

inline constexpr std::ptrdiff_t kCacheLine = 64;

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t unit) {
  return divide_up(value, unit) * unit;
}

inline std::byte* align_to_line(std::byte* memory) {
  return memory + (0 - reinterpret_cast<std::uintptr_t>(memory)) % kCacheLine;
}

struct RowBuffer {
  std::ptrdiff_t offset = 0;
  std::ptrdiff_t stride = 0;

  [[nodiscard]] Rows in(std::byte* workspace) const { return {workspace + offset, stride}; }
};

class WorkspaceLayout {
 public:
  // Returns an offset that starts a cache line.
  std::ptrdiff_t add(std::ptrdiff_t bytes) {
    const std::ptrdiff_t offset = size_;
    size_ += round_up(bytes, kCacheLine) + kOverrun;
    return offset;
  }

  // Each row has a vector to spare, for kernels that write several rows at once. An odd number of
  // lines in a row spreads a column over all the sets of a cache.
  RowBuffer add_rows(std::ptrdiff_t rows, std::ptrdiff_t row_bytes) {
    const std::ptrdiff_t stride = ((divide_up(row_bytes, kCacheLine) + 1) | 1) * kCacheLine;
    return {add(rows * stride), stride};
  }

  [[nodiscard]] std::ptrdiff_t size() const { return size_; }

 private:
  std::ptrdiff_t size_ = 0;
};

}  // namespace halfpixel::cpu
