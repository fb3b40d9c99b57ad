// Memory that catches reads and writes beyond a buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace halfpixel::test {

enum class Edge : std::uint8_t { end, start };

// Pages between two that may not be touched. It holds one buffer at a time, and grows to fit.
class GuardedMemory {
 public:
  GuardedMemory() = default;
  ~GuardedMemory();
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;

  // A buffer whose `edge` is `gap` bytes from a guard page. It and its margins hold `poison`.
  std::span<std::byte> place(std::size_t bytes, Edge edge, std::size_t gap, std::byte poison);

  // Whether the bytes on both sides of the buffer still hold the poison.
  [[nodiscard]] bool margins_intact() const;

 private:
  void release();

  std::span<std::byte> mapping_;
  std::span<std::byte> before_;
  std::span<std::byte> after_;
  std::byte poison_{};
};

bool all_equal(std::span<const std::byte> bytes, std::byte value);

}  // namespace halfpixel::test
