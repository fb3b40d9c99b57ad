// The gold suite: for a version and a seed, the same cases on every machine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cases/families.h"
#include "operation/operator.h"

namespace halfpixel::cases {

struct Case {
  std::string name;
  Operation operation;
};

// The names are those of Traits, and an empty list lets all through. A list that has nothing for an
// operator, as `layouts` has for an elementwise one, rules it out unless `operators` names it.
struct Filters {
  std::vector<std::string> operators{};
  std::vector<std::string> types{};
  std::vector<std::string> modes{};
  std::vector<std::string> layouts{};
  std::optional<std::int64_t> max_elements{};

  [[nodiscard]] bool admits(const Operation& operation) const;
  bool operator==(const Filters&) const = default;
};

class Suite {
 public:
  explicit Suite(std::span<const Operator* const> operators);

  [[nodiscard]] const std::vector<Family>& families() const { return families_; }
  [[nodiscard]] int version() const;

  // The families are interleaved, so that the first cases are a small suite in themselves.
  [[nodiscard]] std::int64_t size() const { return std::ssize(entries_); }

  // Throws Error if there is no such case.
  [[nodiscard]] Case case_at(std::int64_t index, std::uint64_t seed) const;

  // The indices of the cases that the filters admit.
  [[nodiscard]] std::vector<std::int64_t> select(const Filters& filters, std::uint64_t seed) const;

 private:
  struct Entry {
    std::size_t family;
    int number;
  };

  std::vector<Family> families_;
  std::vector<Entry> entries_;
};

// Data of one kind for the same node. The name is that of the kind.
std::int64_t vector_count(const Operation& operation);
Case vector_at(Operation operation, std::int64_t index, std::uint64_t seed);

// The same node on noise that differs from its data, to run in between two runs of it.
Operation with_other_data(const Operation& operation);

}  // namespace halfpixel::cases
