// Simpler operations, to try in place of one on which a runtime fails.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "cases/operation.h"

namespace halfpixel::cases {

// Elements, axes, things stated, and the bits that it takes to write the values.
using Complexity = std::tuple<std::int64_t, std::size_t, std::size_t, std::int64_t>;
Complexity complexity_of(const Operation& operation);

// Gives candidates one at a time, the boldest first. Each is valid and of lower complexity, so
// taking the first that still fails, over and over, comes to an end.
class Shrinker {
 public:
  explicit Shrinker(Operation operation);

  std::optional<Operation> next();

 private:
  Operation original_;
  Complexity complexity_;
  std::vector<std::function<void(Operation&)>> edits_;
  std::size_t tried_ = 0;
};

}  // namespace halfpixel::cases
