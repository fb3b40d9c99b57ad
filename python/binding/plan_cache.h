// The plans of recent calls, for every operator. The GIL guards them, so a fork finds no lock held.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>

#include "arrays.h"
#include "core/operator.h"
#include "halfpixel/execution.h"

namespace halfpixel::binding {

// Everything that a plan depends on, as words. Each list starts with its length, so two different
// calls never have the same words.
class PlanKey {
 public:
  // With the byte limit, so that a plan made under a higher one is checked again.
  template <class... Parts>
  explicit PlanKey(Operator kind, const Parts&... parts) {
    std::int64_t* end = put(put(words_.data(), kind), max_bytes());
    ((end = put(end, parts)), ...);
    size_ = static_cast<std::size_t>(end - words_.data());
    static_assert(3 + (most_words<Parts>() + ...) <= kCapacity);
  }

  // The key of the same call on a GPU.
  [[nodiscard]] PlanKey on(const void* device) && {
    put(&words_[size_++], reinterpret_cast<std::intptr_t>(device));
    return *this;
  }

  [[nodiscard]] std::string_view bytes() const {
    return {reinterpret_cast<const char*>(words_.data()), size_ * sizeof(std::int64_t)};
  }

 private:
  static constexpr std::size_t kCapacity = 1024;

  // A list holds at most 2 * kMaxRank values, and an array as many lengths and strides.
  template <class Part>
  static constexpr std::size_t most_words() {
    constexpr bool kOneWord = std::is_arithmetic_v<Part> || std::is_enum_v<Part> ||
                              std::is_same_v<Part, std::optional<ElementType>>;
    return kOneWord ? 1 : 3 + (2 * kMaxRank);
  }

  template <class T>
  static std::int64_t* put(std::int64_t* end, const T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      *end = std::bit_cast<std::int64_t>(static_cast<double>(value));
    } else {
      *end = static_cast<std::int64_t>(value);
    }
    return end + 1;
  }

  template <class T>
  static std::int64_t* put(std::int64_t* end, std::span<const T> values) {
    end = put(end, values.size());
    for (const T& value : values) end = put(end, value);
    return end;
  }

  template <class T>
  static std::int64_t* put(std::int64_t* end, const FixedList<T>& values) {
    return put(end, values.span());
  }

  static std::int64_t* put(std::int64_t* end, std::optional<ElementType> type) {
    return put(end, type ? static_cast<std::int64_t>(*type) : -1);
  }

  // An absent array is -1, which is no element type.
  static std::int64_t* put(std::int64_t* end, const Array* array) {
    if (array == nullptr) return put(end, -1);
    return put(put(put(end, array->type()), array->shape()), array->strides());
  }

  std::size_t size_;
  std::array<std::int64_t, kCapacity> words_;
};

struct PlanCacheInfo {
  std::size_t hits = 0;
  std::size_t misses = 0;
  std::size_t plans = 0;
  std::size_t bytes = 0;
};

// Drops the plans used longest ago. One that is running lives on until its call ends.
class PlanCache {
 public:
  static constexpr std::size_t kMaxPlans = 256;
  static constexpr std::size_t kMaxBytes = std::size_t{64} << 20;

  static PlanCache& instance();

  // The key's operator and device decide the plan's type. Null if there is none.
  template <class Plan>
  std::shared_ptr<const Plan> find(const PlanKey& key) {
    return std::static_pointer_cast<const Plan>(find_any(key.bytes()));
  }

  // Keeps the plan, unless it alone is above the byte bound.
  void insert(const PlanKey& key, std::shared_ptr<const void> plan, std::size_t bytes);

  [[nodiscard]] const PlanCacheInfo& info() const { return info_; }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const void> plan;
    std::size_t bytes;
  };

  std::shared_ptr<const void> find_any(std::string_view key);

  std::list<Entry> entries_;  // The latest first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator> index_;
  PlanCacheInfo info_;
};

}  // namespace halfpixel::binding
