#include "core/recent_cache.h"

#include <utility>

namespace halfpixel {

std::shared_ptr<const void> RecentCache::find_any(std::string_view key) {
  // A loop mostly repeats its last call, and comparing is cheaper than hashing.
  if (entries_.empty() || entries_.front().key != key) {
    const auto found = index_.find(key);
    if (found == index_.end()) {
      ++counts_.misses;
      return nullptr;
    }
    entries_.splice(entries_.begin(), entries_, found->second);
  }
  ++counts_.hits;
  return entries_.front().value;
}

void RecentCache::insert(std::string_view key, std::shared_ptr<const void> value,
                         std::size_t bytes) {
  // Values are made with no lock held, so another thread may have made the same one.
  if (bytes > most_bytes_ || index_.contains(key)) return;

  // Built apart and then spliced, so that running out of memory changes nothing.
  std::list<Entry> added;
  added.push_back({std::string(key), std::move(value), bytes});
  index_.emplace(added.front().key, added.begin());
  entries_.splice(entries_.begin(), added);
  counts_.bytes += bytes;

  while (entries_.size() > most_values_ || counts_.bytes > most_bytes_) {
    counts_.bytes -= entries_.back().bytes;
    index_.erase(entries_.back().key);
    entries_.pop_back();
  }
  counts_.values = entries_.size();
}

}  // namespace halfpixel
