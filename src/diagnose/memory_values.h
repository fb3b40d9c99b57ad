// Tells the values that memory holds from those that an operator might give.
#pragma once

#include <cstdint>
#include <optional>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

// Fresh or freed memory is largely zeros, pointers and small integers. A wrong formula gives values
// like the right ones.
class MemoryValues {
 public:
  // Of a part that is taken for unwritten.
  static constexpr double kLeastShare = 1.0 / 4;

  // The buffer may have been filled beforehand with the value that is at `marked`.
  MemoryValues(const Judge& judge, std::int64_t marked);

  [[nodiscard]] bool holds(std::uint64_t bits) const;

  // How many more of them the output has than the answer, from `begin` to before `end`.
  [[nodiscard]] std::int64_t excess(std::int64_t begin, std::int64_t end) const;

 private:
  const Tensor& observed_;
  const Tensor& answer_;
  double zero_;
  double largest_;
  std::optional<double> extrapolated_;  // A crop's lost rows are a wrong coordinate.
  std::optional<std::uint64_t> marker_;
};

}  // namespace halfpixel::diagnose
