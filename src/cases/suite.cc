#include "cases/suite.h"

#include <algorithm>
#include <utility>

#include "cases/data.h"
#include "cases/families.h"
#include "cases/traits.h"
#include "core/float_environment.h"
#include "halfpixel/error.h"

namespace halfpixel::cases {
namespace {

template <class List>
bool has(const List& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

Suite::Suite(std::span<const Operator* const> operators) {
  for (const Operator* const each : operators) {
    for (const Family& family : each->families()) families_.push_back(family);
  }
  std::ranges::stable_sort(families_, {}, &Family::version);
  for (std::size_t family = 0; family < families_.size(); ++family) {
    for (int number = 0; number < families_[family].count; ++number) {
      entries_.push_back({family, number});
    }
  }
  // By how far through its family each is.
  std::ranges::stable_sort(entries_, [&](const Entry& first, const Entry& second) {
    return first.number * families_[second.family].count <
           second.number * families_[first.family].count;
  });
}

int Suite::version() const { return families_.empty() ? 1 : families_.back().version; }

Case Suite::case_at(std::int64_t index, std::uint64_t seed) const {
  if (index < 0 || index >= size()) {
    throw Error("the suite has no case " + std::to_string(index) + "; it has " +
                std::to_string(size()));
  }
  const DefaultFloatEnvironment environment;
  const auto [place, number] = entries_[index];
  const Family& family = families_[place];
  Draw draw(seed, family.name, number);
  // ONNX's runner takes only names that start with test_.
  return {"test_" + std::string(family.name) + "_" + std::to_string(1000 + number).substr(1),
          family.make(draw)};
}

bool Filters::admits(const Operation& operation) const {
  const Traits traits = traits_of(operation);
  const bool named = has(operators, traits.operator_name);
  const Schema& schema = operation.op->schema();
  const auto is_its_kind = [&](const std::string& mode) { return has(schema.modes, mode); };
  const auto has_type = [&](std::string_view type) { return has(types, type); };
  const auto has_layout = [&](std::string_view layout) { return has(layouts, layout); };
  return (operators.empty() || named) &&
         (types.empty() || std::ranges::all_of(traits.types, has_type)) &&
         (modes.empty() || has(modes, traits.mode) ||
          (named && std::ranges::none_of(modes, is_its_kind))) &&
         (layouts.empty() || std::ranges::any_of(traits.layouts, has_layout) ||
          (named && schema.layouts.empty())) &&
         traits.elements <= max_elements.value_or(traits.elements);
}

std::vector<std::int64_t> Suite::select(const Filters& filters, std::uint64_t seed) const {
  const bool takes_all = filters == Filters{};
  std::vector<std::int64_t> indices;
  for (std::int64_t index = 0; index < size(); ++index) {
    if (takes_all || filters.admits(case_at(index, seed).operation)) indices.push_back(index);
  }
  return indices;
}

std::int64_t vector_count(const Operation& operation) {
  return std::ssize(operation.op->kinds_of_data(operation));
}

Case vector_at(Operation operation, std::int64_t index, std::uint64_t seed) {
  const DefaultFloatEnvironment environment;
  const Data data = operation.op->kinds_of_data(operation).at(index);
  Draw draw(seed, name_of(data));
  fill(operation, data, draw);
  return {std::string(name_of(data)), std::move(operation)};
}

Operation with_other_data(const Operation& operation) {
  const DefaultFloatEnvironment environment;
  Operation other = operation;
  Draw draw(0, "other data");
  // A few elements of a narrow type may come out the same. Some parameters leave no choice.
  for (int attempt = 0; attempt < 32 && same_bits(other.data(), operation.data()); ++attempt) {
    fill(other, Data::noise, draw);
  }
  return other;
}

}  // namespace halfpixel::cases
