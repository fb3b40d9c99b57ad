#pragma once

#include <cstdint>

namespace halfpixel {

// The finaliser of SplitMix64: the same scatter on every machine, so a report can be reproduced.
constexpr std::uint64_t scatter(std::uint64_t counter) {
  counter = (counter + 1) * 0x9e3779b97f4a7c15;
  counter = (counter ^ (counter >> 30)) * 0xbf58476d1ce4e5b9;
  counter = (counter ^ (counter >> 27)) * 0x94d049bb133111eb;
  return counter ^ (counter >> 31);
}

// In [0, 1).
constexpr double fraction_of(std::uint64_t scattered) {
  return static_cast<double>(scattered >> 11) * 0x1p-53;
}

}  // namespace halfpixel
