#include "cases/suite.h"

#include <algorithm>
#include <utility>

#include "cases/data.h"
#include "cases/families.h"
#include "cases/traits.h"
#include "core/float_environment.h"
#include "core/made_once.h"
#include "core/resize_names.h"
#include "halfpixel/error.h"

namespace halfpixel::cases {
namespace {

struct Entry {
  const Family* family;
  int number;
};

std::vector<Entry> interleaved_entries() {
  std::vector<Entry> entries;
  for (const auto families : {resize_geometry_families(), resize_value_families(),
                              quantize_families(), counter_families()}) {
    for (const Family& family : families) {
      for (int number = 0; number < family.count; ++number) entries.push_back({&family, number});
    }
  }
  // By how far through its family each is.
  std::ranges::stable_sort(entries, [](const Entry& first, const Entry& second) {
    return first.number * second.family->count < second.number * first.family->count;
  });
  return entries;
}

const std::vector<Entry>& entries() { return made_once<std::vector<Entry>, interleaved_entries>(); }

template <class Names>
bool has(const Names& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

std::int64_t suite_size() { return std::ssize(entries()); }

Case case_at(std::int64_t index, std::uint64_t seed) {
  if (index < 0 || index >= suite_size()) {
    throw Error("the suite has no case " + std::to_string(index) + "; it has " +
                std::to_string(suite_size()));
  }
  const DefaultFloatEnvironment environment;
  const auto [family, number] = entries()[index];
  Draw draw(seed, family->name, number);
  // ONNX's runner takes only names that start with test_.
  return {"test_" + std::string(family->name) + "_" + std::to_string(1000 + number).substr(1),
          family->make(draw)};
}

bool Filters::admits(const Operation& operation) const {
  const Traits traits = traits_of(operation);
  const bool named = has(operators, traits.operator_name);
  const bool resizes = operation.kind == Operator::resize;
  const auto is_its_kind = [&](const std::string& mode) { return has(kModes, mode) == resizes; };
  const auto has_type = [&](std::string_view type) { return has(types, type); };
  const auto has_layout = [&](std::string_view layout) { return has(layouts, layout); };
  return (operators.empty() || named) &&
         (types.empty() || std::ranges::all_of(traits.types, has_type)) &&
         (modes.empty() || has(modes, traits.mode) ||
          (named && std::ranges::none_of(modes, is_its_kind))) &&
         (layouts.empty() || std::ranges::any_of(traits.layouts, has_layout) ||
          (named && !resizes)) &&
         traits.elements <= max_elements.value_or(traits.elements);
}

std::vector<std::int64_t> select(const Filters& filters, std::uint64_t seed) {
  const bool takes_all = filters == Filters{};
  std::vector<std::int64_t> indices;
  for (std::int64_t index = 0; index < suite_size(); ++index) {
    if (takes_all || filters.admits(case_at(index, seed).operation)) indices.push_back(index);
  }
  return indices;
}

std::int64_t vector_count(const Operation& operation) {
  return std::ssize(kinds_of_data(operation));
}

Case vector_at(Operation operation, std::int64_t index, std::uint64_t seed) {
  const DefaultFloatEnvironment environment;
  const Data data = kinds_of_data(operation).at(index);
  Draw draw(seed, name_of(data));
  fill(operation, data, draw);
  return {std::string(name_of(data)), std::move(operation)};
}

Tensor other_data(const Operation& operation) {
  const DefaultFloatEnvironment environment;
  Operation other = operation;
  Draw draw(0, "other data");
  // A few elements of a narrow type may come out the same. Some parameters leave no choice.
  for (int attempt = 0; attempt < 32 && same_bits(other.data(), operation.data()); ++attempt) {
    fill(other, Data::noise, draw);
  }
  return std::move(other.data());
}

}  // namespace halfpixel::cases
