#include "cpu/planning.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace halfpixel::cpu {
namespace {

// Waking a thread and warming its cache takes about half as long.
constexpr double kCyclesPerThread = 100'000;

thread_local Planning scoped_planning;

}  // namespace

Planning Planning::current() {
  Planning planning = scoped_planning;
  if (!planning.under_test_) planning.target_ = &chosen_target();
  return planning;
}

std::int64_t Planning::useful_threads(double cycles) const {
  constexpr int kAny = std::numeric_limits<int>::max();
  if (under_test_) return kAny;
  return static_cast<std::int64_t>(std::clamp<double>(cycles / kCyclesPerThread, 1, kAny));
}

double Planning::scrambled(double value, int octaves) {
  if (scramble_ == 0) return value;
  scramble_ = (scramble_ ^ (scramble_ >> 31)) * 0x9E3779B97F4A7C15;
  return value * std::exp2(-octaves * static_cast<double>(scramble_ >> 40) * 0x1p-24);
}

ScopedTarget::ScopedTarget(const Target& target, std::uint64_t scramble, const Reviewer* reviewer)
    : previous_(scoped_planning) {
  scoped_planning.target_ = &target;
  scoped_planning.under_test_ = true;
  scoped_planning.scramble_ = scramble;
  scoped_planning.reviewer_ = reviewer;
}

ScopedTarget::~ScopedTarget() { scoped_planning = previous_; }

}  // namespace halfpixel::cpu
