// Keeps the values that were used last. It has no lock.
#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

namespace halfpixel {

// A value that is dropped lives on for whoever still holds it.
class RecentCache {
 public:
  struct Counts {
    std::size_t hits = 0;
    std::size_t misses = 0;
    std::size_t values = 0;
    std::size_t bytes = 0;
  };

  RecentCache(std::size_t most_values, std::size_t most_bytes)
      : most_values_(most_values), most_bytes_(most_bytes) {}

  // The key decides the value's type. Null if there is none.
  template <class Value>
  std::shared_ptr<const Value> find(std::string_view key) {
    return std::static_pointer_cast<const Value>(find_any(key));
  }

  // Keeps the value, unless it alone is above the byte bound.
  void insert(std::string_view key, std::shared_ptr<const void> value, std::size_t bytes);

  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const void> value;
    std::size_t bytes;
  };

  std::shared_ptr<const void> find_any(std::string_view key);

  std::size_t most_values_, most_bytes_;
  std::list<Entry> entries_;  // The latest first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator> index_;
  Counts counts_;
};

}  // namespace halfpixel
