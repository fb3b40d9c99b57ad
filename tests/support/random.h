#pragma once

#include <cstdint>

namespace halfpixel::test {

// SplitMix64. The standard distributions differ between libraries, so a seed would not reproduce.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  template <class Int>
  Int below(Int count) {
    return static_cast<Int>(bits() % static_cast<std::uint64_t>(count));
  }

  bool one_in(int count) { return below(count) == 0; }

  template <class List>
  auto pick(const List& list) {
    return list[below(list.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace halfpixel::test
