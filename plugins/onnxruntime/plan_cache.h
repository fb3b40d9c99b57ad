#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <mutex>
#include <optional>

namespace halfpixel::plugin {

// One node's plans for its latest shapes. A plan is cheap to copy, so one that is running outlives
// its entry.
template <class Key, class Plan>
class PlanCache {
 public:
  // `make` runs outside the lock, so that a new shape holds up no other run.
  template <class Make>
  Plan get(const Key& key, const Make& make) {
    if (const std::optional<Plan> plan = find(key)) return *plan;
    Plan plan = make();
    insert(key, plan);
    return plan;
  }

 private:
  static constexpr std::size_t kMaxPlans = 16;
  static constexpr std::size_t kMaxBytes = std::size_t{8} << 20;

  struct Entry {
    Key key;
    Plan plan;
  };

  static std::size_t bytes_of(const Plan& plan) {
    if constexpr (requires { plan.table_bytes(); }) {
      return plan.table_bytes();
    } else {
      return 0;
    }
  }

  std::optional<Plan> find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end()) return std::nullopt;
    entries_.splice(entries_.begin(), entries_, found);
    return found->plan;
  }

  // The latest plan stays whatever its size, so a model of fixed shapes plans once.
  void insert(const Key& key, const Plan& plan) {
    const std::lock_guard lock(mutex_);
    entries_.push_front({key, plan});
    bytes_ += bytes_of(plan);
    while (entries_.size() > kMaxPlans || (entries_.size() > 1 && bytes_ > kMaxBytes)) {
      bytes_ -= bytes_of(entries_.back().plan);
      entries_.pop_back();
    }
  }

  std::mutex mutex_;
  std::list<Entry> entries_;  // The latest first.
  std::size_t bytes_ = 0;
};

}  // namespace halfpixel::plugin
