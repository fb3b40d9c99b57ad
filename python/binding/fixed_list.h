#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <vector>

namespace halfpixel::binding {

inline constexpr std::size_t kMaxRank = 64;  // NumPy's limit.

// A list on the stack, whose unused places cost nothing. A roi is the longest: two values an axis.
template <class T, std::size_t kCapacity = 2 * kMaxRank>
class FixedList {
 public:
  // Not defaulted, since value-initialisation would then clear every place.
  FixedList() {}  // NOLINT(modernize-use-equals-default)

  static constexpr std::size_t capacity() { return kCapacity; }

  // Returns the places, for the caller to fill.
  T* resize(std::size_t size) {
    if (size > kCapacity) throw std::length_error("halfpixel: an argument has too many values");
    size_ = size;
    return items_.data();
  }

  [[nodiscard]] std::span<const T> span() const { return {items_.data(), size_}; }
  [[nodiscard]] std::vector<T> vector() const { return {items_.data(), items_.data() + size_}; }

 private:
  std::size_t size_ = 0;
  std::array<T, kCapacity> items_;
};

}  // namespace halfpixel::binding
