// Lets tests run every instruction set in one process.
#pragma once

#include "cpu/targets.h"

namespace halfpixel::cpu {

// While it lives, plans made on this thread use `target`, and share out even the smallest
// job among threads.
class ScopedTarget {
 public:
  explicit ScopedTarget(const Target& target);
  ~ScopedTarget();
  ScopedTarget(const ScopedTarget&) = delete;
  ScopedTarget& operator=(const ScopedTarget&) = delete;
};

}  // namespace halfpixel::cpu
