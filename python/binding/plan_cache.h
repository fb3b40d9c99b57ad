// The plans of recent calls, for every operator. The GIL guards them, so a fork finds no lock held.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <typeinfo>

#include "arrays.h"
#include "core/recent_cache.h"
#include "halfpixel/execution.h"

namespace halfpixel::binding {

// Everything that a plan depends on, as words. Each list starts with its length, so two different
// calls never have the same words.
class PlanKey {
 public:
  // `call` is a type that only this function uses. With the byte limit, so that a plan made under a
  // higher one is checked again.
  template <class... Parts>
  explicit PlanKey(const std::type_info& call, const Parts&... parts) {
    std::int64_t* end =
        put(put(words_.data(), reinterpret_cast<std::intptr_t>(&call)), max_bytes());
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

inline constexpr std::size_t kMostPlans = 256;
inline constexpr std::size_t kMostPlanBytes = std::size_t{64} << 20;

// A key's call and device decide its plan's type.
inline RecentCache& plan_cache() {
  static RecentCache cache(kMostPlans, kMostPlanBytes);
  return cache;
}

}  // namespace halfpixel::binding
