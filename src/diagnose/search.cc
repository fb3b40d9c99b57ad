#include "diagnose/search.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <utility>

#include "diagnose/trial.h"

namespace halfpixel::diagnose {
namespace {

using Ids = std::vector<int>;  // Of entries, in rising order.

constexpr std::size_t kMostCauses = 3;
constexpr int kExpansions = 40;
// Once a float output is explained to within rounding, only its last bits are left to explain.
constexpr int kExpansionsForLastBits = 3;
constexpr int kKeptOfEachSlot = 3;
constexpr std::size_t kNearMisses = 4;

Ids with(Ids ids, int id) {
  ids.insert(std::ranges::upper_bound(ids, id), id);
  return ids;
}

Ids without(Ids ids, int id) {
  std::erase(ids, id);
  return ids;
}

// Best first: the set with the least loss is expanded, by adding a variant to it or by putting a
// relative in the place of one. Its subsets follow, so that an early wrong guess can be undone.
class Search {
 public:
  Search(Judge& judge, Findings& findings)
      : judge_(judge),
        findings_(findings),
        call_(judge.problem().call()),
        entries_(catalogue(call_)) {}

  SearchOutcome run() && {
    try_profiles();
    expand({});
    int left = kExpansions;
    while (!has(Tolerance::exact) && !frontier_.empty() && !judge_.exhausted()) {
      if (call_.output.is_float() && (findings_.answer_is_honest() || has(Tolerance::honest))) {
        left = std::min(left, kExpansionsForLastBits);
      }
      if (left == 0) break;
      if (take_next()) --left;
    }
    try_replacements();
    std::ranges::stable_sort(near_misses_, {}, &NearMiss::first);
    near_misses_.resize(std::min(near_misses_.size(), kNearMisses));
    for (const auto& [loss, ids] : near_misses_) outcome_.near_misses.push_back(variants_of(ids));
    outcome_.cut_short = judge_.exhausted();
    try_neighbours();
    try_profiles_loosely();
    return std::move(outcome_);
  }

 private:
  struct Node {
    Ids ids;
    bool scored = false;  // Else its place in the frontier is an estimate.
  };
  using NearMiss = std::pair<double, Ids>;
  using Child = std::pair<double, Ids>;

  [[nodiscard]] bool has(Tolerance tolerance) const {
    return std::ranges::any_of(
        findings_.all(), [&](const Finding& finding) { return finding.tolerance <= tolerance; });
  }

  [[nodiscard]] std::vector<Variant> variants_of(const Ids& ids) const {
    std::vector<Variant> variants;
    variants.reserve(ids.size());
    for (const int id : ids) variants.push_back(entries_[id].variant);
    return variants;
  }

  [[nodiscard]] Hypothesis hypothesis_of(const Ids& ids) const {
    Hypothesis hypothesis;
    for (const int id : ids) apply(entries_[id].variant, hypothesis);
    return hypothesis;
  }

  // What real packages do joins the catalogue, since a runtime may share a part of it.
  int id_of(const Variant& variant) {
    const auto found = std::ranges::find(entries_, variant, &Entry::variant);
    const auto id = static_cast<int>(found - entries_.begin());
    if (found == entries_.end()) entries_.push_back({variant, -1 - id});
    entries_[id].leads = true;
    return id;
  }

  void try_profiles() {
    for (const std::string_view name : Convention::profile_names()) {
      Hypothesis hypothesis;
      try {
        hypothesis.choices = judge_.problem().choices_of(Convention::profile(name));
      } catch (const Error&) {
        continue;  // The package has no such call.
      }
      std::vector<Variant> variants = split(hypothesis);
      std::erase_if(variants, [&](const Variant& variant) { return is_ordinary(variant, call_); });
      for (const Variant& variant : variants) {
        if (!is_attribute(variant.slot)) id_of(variant);
      }
      if (judge_.reproduces(hypothesis, Tolerance::exact)) {
        outcome_.profiles.push_back({std::string(name), true});
        findings_.offer(variants, Tolerance::exact, true);
        findings_.offer(variants, Tolerance::honest, true);
      } else if (call_.output.is_float() && !findings_.answer_is_honest() &&
                 judge_.screens(hypothesis, Tolerance::honest)) {
        loose_profiles_.emplace_back(name, hypothesis);
        findings_.offer(variants, Tolerance::honest, true);
      }
    }
  }

  // Where the answer itself is within rounding of the output, so is nearly every profile.
  void try_profiles_loosely() {
    if (!outcome_.profiles.empty()) return;
    for (const auto& [name, hypothesis] : loose_profiles_) {
      if (judge_.reproduces(hypothesis, Tolerance::honest)) {
        outcome_.profiles.push_back({std::string(name), false});
      }
    }
  }

  // The other explanations of one size mostly differ from a known one in one cause.
  void try_replacements() {
    for (std::size_t i = 0; i < findings_.all().size() && i < kNearMisses; ++i) {
      if (findings_.all()[i].variants.size() > kMostCauses) continue;
      Ids ids;
      for (const Variant& variant : findings_.all()[i].variants) ids = with(ids, id_of(variant));
      for (const int id : ids) expand(without(ids, id));
    }
  }

  // An integer runtime may round in a way that nothing here models, and have a gross fault too.
  void try_neighbours() {
    if (!call_.rounds_sums() || has(Tolerance::honest)) return;
    for (std::vector<Variant> variants : outcome_.near_misses) {
      std::erase_if(variants, [](const Variant& variant) { return is_arithmetic(variant.slot); });
      const std::unique_ptr<Model> model = judge_.model(combine(variants));
      if (model && 2 * Trial(judge_, model.get()).loss() <= answer_loss_) {
        findings_.offer(variants, Tolerance::neighbour);
      }
    }
  }

  // Returns whether it expanded anything.
  bool take_next() {
    auto taken = frontier_.extract(frontier_.begin());
    Node& node = taken.mapped();
    if (expanded_.contains(node.ids)) return false;
    if (node.scored) {
      for (const int id : node.ids) {
        frontier_.emplace(taken.key(), Node{without(node.ids, id), true});
      }
      return expand(node.ids);
    }
    try {
      const std::unique_ptr<Model> model = judge_.model(hypothesis_of(node.ids));
      const double loss = Trial(judge_, model.get()).loss();
      // The same loss nearly always means the same outputs, which have been followed up already.
      const auto [known, is_new] = losses_.emplace(loss, node.ids.size());
      if (is_new || node.ids.size() < known->second || !has_settings(node.ids)) {
        known->second = std::min(known->second, node.ids.size());
        frontier_.emplace(loss, Node{std::move(node.ids), true});
      }
    } catch (const Error&) {
      return false;  // Its weights sum to zero somewhere.
    }
    return false;
  }

  [[nodiscard]] bool has_settings(const Ids& ids) const {
    return std::ranges::any_of(ids, [&](int id) { return entries_[id].family >= 0; });
  }

  // Returns whether it had any child to try.
  bool expand(const Ids& ids) {
    if (!expanded_.insert(ids).second) return false;
    const Hypothesis hypothesis = hypothesis_of(ids);
    const std::unique_ptr<Model> model = judge_.model(hypothesis);
    if (!model && !ids.empty()) return false;
    const Trial trial(judge_, model.get());
    if (ids.empty()) answer_loss_ = trial.loss();
    if (model && ids.size() < kMostCauses) near_misses_.emplace_back(trial.loss(), ids);

    std::array<int, kSlots> holder{};
    holder.fill(-1);
    for (const int id : ids) holder.at(static_cast<std::size_t>(entries_[id].variant.slot)) = id;
    std::array<std::vector<Child>, kSlots> children;
    for (int id = 0; id < std::ssize(entries_) && !judge_.exhausted(); ++id) {
      const Entry& entry = entries_[id];
      const auto slot = static_cast<std::size_t>(entry.variant.slot);
      const int held = holder.at(slot);
      const bool wanted = held >= 0 ? held != id && entries_[held].family == entry.family
                                    : entry.leads && ids.size() < kMostCauses;
      // Only an output of another shape needs a variant that sets the shape, and it needs one
      // first.
      if (!wanted || sets_shape(entry.variant.slot) != (model == nullptr) ||
          !may_matter(entry.variant, hypothesis, call_)) {
        continue;
      }
      try_child(trial, with(without(ids, held), id), entry.variant, children.at(slot));
    }
    for (std::vector<Child>& of_slot : children) keep_best(of_slot);
    return ids.size() < kMostCauses;
  }

  void try_child(const Trial& trial, Ids ids, const Variant& added, std::vector<Child>& kept) {
    if (!tried_.insert(ids).second) return;
    const std::vector<Variant> variants = variants_of(ids);
    if (findings_.implied(variants, Tolerance::exact)) return;
    const Hypothesis hypothesis = combine(variants);
    const std::unique_ptr<Model> model = judge_.model(hypothesis);
    if (!model) return;
    try {
      const TrialResult result = trial.run(*model, !findings_.implied(variants, Tolerance::honest));
      // These widen what is honest, and need not bring any element nearer.
      const bool widens = hypothesis.free_ties || added.slot == Slot::rounding;
      if (result.passes == Tolerance::exact) {
        findings_.offer(variants, Tolerance::exact);
      }
      if (result.passes && (result.loss < trial.loss() || widens)) {
        findings_.offer(variants, Tolerance::honest);
      }
      if (hypothesis.free_ties) return;
      if (result.changes_anything || result.passes) kept.emplace_back(result.loss, std::move(ids));
    } catch (const Error&) {
      return;  // Its weights sum to zero somewhere.
    }
  }

  void keep_best(std::vector<Child>& children) {
    std::ranges::stable_sort(children, {}, &Child::first);
    int with_settings = 0;
    for (auto& [loss, ids] : children) {
      const bool settings = has_settings(ids);
      if (settings ? with_settings++ < kKeptOfEachSlot : ids.size() < kMostCauses) {
        frontier_.emplace(loss, Node{std::move(ids)});
      }
    }
  }

  Judge& judge_;
  Findings& findings_;
  const Call& call_;
  std::vector<Entry> entries_;
  std::multimap<double, Node> frontier_;
  std::set<Ids> tried_;
  std::set<Ids> expanded_;
  std::map<double, std::size_t> losses_;  // The fewest variants that have had each.
  double answer_loss_ = 0;
  std::vector<NearMiss> near_misses_;
  std::vector<std::pair<std::string_view, Hypothesis>> loose_profiles_;
  SearchOutcome outcome_;
};

}  // namespace

SearchOutcome search(Judge& judge, Findings& findings) { return Search(judge, findings).run(); }

}  // namespace halfpixel::diagnose
