#include "plan_cache.h"

#include <utility>

namespace halfpixel::binding {

PlanCache& PlanCache::instance() {
  static PlanCache cache;
  return cache;
}

std::shared_ptr<const void> PlanCache::find_any(std::string_view key) {
  // A loop mostly repeats its last call, and comparing is cheaper than hashing.
  if (entries_.empty() || entries_.front().key != key) {
    const auto found = index_.find(key);
    if (found == index_.end()) {
      ++info_.misses;
      return nullptr;
    }
    entries_.splice(entries_.begin(), entries_, found->second);
  }
  ++info_.hits;
  return entries_.front().plan;
}

void PlanCache::insert(const PlanKey& key, std::shared_ptr<const void> plan, std::size_t bytes) {
  // Another thread may have planned the same call while the GIL was released.
  if (bytes > kMaxBytes || index_.contains(key.bytes())) return;

  // Built apart and then spliced, so that running out of memory changes nothing.
  std::list<Entry> added;
  added.push_back({std::string(key.bytes()), std::move(plan), bytes});
  index_.emplace(added.front().key, added.begin());
  entries_.splice(entries_.begin(), added);
  info_.bytes += bytes;

  while (entries_.size() > kMaxPlans || info_.bytes > kMaxBytes) {
    info_.bytes -= entries_.back().bytes;
    index_.erase(entries_.back().key);
    entries_.pop_back();
  }
  info_.plans = entries_.size();
}

}  // namespace halfpixel::binding
