// What plans are made for. Tests change it to reach every instruction set and method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "cpu/targets.h"

namespace halfpixel::cpu {

struct Proposal;

// Sees the proposals for a tile's first step, and which is cheapest. Returns the one to take.
using Reviewer = std::function<std::size_t(std::span<const Proposal>, std::size_t cheapest)>;

class Planning {
 public:
  // That of the innermost ScopedTarget on this thread; else chosen_target(), tuned for speed.
  static Planning current();

  [[nodiscard]] const Target& target() const { return *target_; }

  // How many threads a job of this many cycles can keep usefully busy.
  [[nodiscard]] std::int64_t useful_threads(double cycles) const;

  // The value itself; under a scrambling ScopedTarget, 2^-octaves to 1 times as much.
  double scrambled(double value, int octaves);

  // Null, but under a ScopedTarget that has one.
  [[nodiscard]] const Reviewer* reviewer() const { return reviewer_; }

 private:
  friend class ScopedTarget;

  const Target* target_ = nullptr;
  bool under_test_ = false;
  std::uint64_t scramble_ = 0;
  const Reviewer* reviewer_ = nullptr;
};

// While it lives, plans made on this thread use `target`, and share out even the smallest job among
// threads. A nonzero `scramble` seeds arbitrary choices of method and tile size, and a
// `reviewer` makes the choice of method itself.
class ScopedTarget {
 public:
  explicit ScopedTarget(const Target& target, std::uint64_t scramble = 0,
                        const Reviewer* reviewer = nullptr);
  ~ScopedTarget();
  ScopedTarget(const ScopedTarget&) = delete;
  ScopedTarget& operator=(const ScopedTarget&) = delete;

 private:
  Planning previous_;
};

}  // namespace halfpixel::cpu
