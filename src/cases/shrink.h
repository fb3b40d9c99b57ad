// Simpler operations, to try in place of one on which a runtime fails.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "operation/operation.h"

namespace halfpixel::cases {

// An edit may leave the operation as it was, or not valid: Shrinker passes over those.
using EditList = std::vector<std::function<void(Operation&)>>;

// An operator's own ways to make an operation simpler.
struct Edits {
  EditList first{};  // The boldest first.
  EditList last{};   // Worth a try only when all others have failed.
  void (*drop_attribute)(Operation& operation, const std::string& name) =
      [](Operation& operation, const std::string& name) { operation.attributes.erase(name); };
};

struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  auto operator<=>(const Span&) const = default;
};

// The parts of an axis worth keeping: the halves, or all but one end.
std::vector<Span> parts_of(std::int64_t length, bool bold);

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
  EditList edits_;
  std::size_t tried_ = 0;
};

}  // namespace halfpixel::cases
