// What plans are made for. Tests change it to reach every instruction set and method.
#pragma once

#include <cstdint>

#include "cpu/targets.h"

namespace halfpixel::cpu {

class Planning {
 public:
  // That of the innermost ScopedTarget on this thread; else chosen_target(), tuned for speed.
  static Planning current();

  [[nodiscard]] const Target& target() const { return *target_; }

  // How many threads a job of this many cycles can keep usefully busy.
  [[nodiscard]] std::int64_t useful_threads(double cycles) const;

  // The value itself; under a scrambling ScopedTarget, 2^-octaves to 1 times as much.
  double scrambled(double value, int octaves);

 private:
  friend class ScopedTarget;

  const Target* target_ = nullptr;
  bool under_test_ = false;
  std::uint64_t scramble_ = 0;
};

// While it lives, plans made on this thread use `target`, and share out even the smallest job among
// threads. A nonzero `scramble` seeds arbitrary choices of method and tile size.
class ScopedTarget {
 public:
  explicit ScopedTarget(const Target& target, std::uint64_t scramble = 0);
  ~ScopedTarget();
  ScopedTarget(const ScopedTarget&) = delete;
  ScopedTarget& operator=(const ScopedTarget&) = delete;

 private:
  Planning previous_;
};

}  // namespace halfpixel::cpu
