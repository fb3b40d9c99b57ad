// The gold suite: for a version and a seed, the same cases on every machine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cases/operation.h"

namespace halfpixel::cases {

inline constexpr int kSuiteVersion = 2;

struct Case {
  std::string name;
  Operation operation;
};

// The families are interleaved, so that the first cases are a small suite in themselves.
std::int64_t suite_size();

// Throws Error if there is no such case.
Case case_at(std::int64_t index, std::uint64_t seed);

// The names are those of Traits, and an empty list lets all through. A list that has nothing for an
// operator, as `layouts` has nothing for QuantizeLinear, rules it out unless `operators` names it.
struct Filters {
  std::vector<std::string> operators{};
  std::vector<std::string> types{};
  std::vector<std::string> modes{};
  std::vector<std::string> layouts{};
  std::optional<std::int64_t> max_elements{};

  [[nodiscard]] bool admits(const Operation& operation) const;
  bool operator==(const Filters&) const = default;
};

// The indices of the cases that the filters admit.
std::vector<std::int64_t> select(const Filters& filters, std::uint64_t seed);

// Data of one kind for the same node. The name is that of the kind.
std::int64_t vector_count(const Operation& operation);
Case vector_at(Operation operation, std::int64_t index, std::uint64_t seed);

// Noise that differs from the operation's data, to run in between two runs of it.
Tensor other_data(const Operation& operation);

}  // namespace halfpixel::cases
