#include "diagnose/memory_values.h"

#include <cmath>

namespace halfpixel::diagnose {
namespace {

// As where the last rows of flat or striped data come from the wrong place.
bool is_in_input(const Tensor& input, double value) {
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < input.size(); ++i) count += input.value(i) == value ? 1 : 0;
  constexpr std::int64_t kByChance = 64;  // Noise in 8 bits has each value once in 256.
  return count * kByChance > input.size() || (count > 0 && !input.scalar().is_int());
}

}  // namespace

MemoryValues::MemoryValues(const Judge& judge, std::int64_t marked)
    : observed_(judge.observed()),
      answer_(judge.problem().answer()),
      zero_(judge.problem().facts().zero),
      largest_(answer_.extent().largest),
      extrapolated_(judge.problem().facts().filler) {
  constexpr std::int64_t kLeastMarkers = 6;
  constexpr std::int64_t kRarity = 8;  // The answer seldom has a marker.
  const std::uint64_t bits = observed_.bits(marked);
  std::int64_t markers = 0;
  for (std::int64_t i = 0; i < observed_.size(); ++i) markers += observed_.bits(i) == bits ? 1 : 0;
  for (std::int64_t i = 0; i < answer_.size(); ++i)
    markers -= answer_.bits(i) == bits ? kRarity : 0;
  if (markers >= kLeastMarkers && !is_in_input(judge.problem().input(), observed_.value_of(bits))) {
    marker_ = bits;
  }
}

bool MemoryValues::holds(std::uint64_t bits) const {
  constexpr double kTiny = 0x1p-64;
  const double value = observed_.value_of(bits);
  if (value == extrapolated_) return false;
  return bits == marker_ || value == zero_ || std::abs(value) <= kTiny * largest_ ||
         !(std::abs(value) <= 4 * largest_);
}

std::int64_t MemoryValues::excess(std::int64_t begin, std::int64_t end) const {
  std::int64_t count = 0;
  for (std::int64_t i = begin; i < end; ++i) {
    count += int{holds(observed_.bits(i))} - int{i < answer_.size() && holds(answer_.bits(i))};
  }
  return count;
}

}  // namespace halfpixel::diagnose
