#include "diagnose/search.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "diagnose/profile_trials.h"
#include "diagnose/trial.h"

namespace halfpixel::diagnose {
namespace {

constexpr std::size_t kMostCauses = 3;
constexpr int kExpansions = 128;
// A set that is no nearer than the answer seldom leads anywhere.
constexpr int kPriceOfNoGain = 16;
constexpr double kSetback = 0.1;
// Once one explanation is known, others of the same output are looked for a little longer.
constexpr int kExpansionsForRivals = 2;
// Once a float output is explained to within rounding, only its last bits are left to explain.
constexpr int kExpansionsForLastBits = 3;
constexpr int kExpansionsForHiddenCauses = 8;
constexpr std::size_t kFirstLook = 10;  // Witnesses.
constexpr std::size_t kLastLook = 32;
constexpr std::size_t kSecondLook = 6;  // Children of each slot.
constexpr std::size_t kKeptOfEachSlot = 3;
constexpr std::size_t kNearMisses = 4;
constexpr std::size_t kLastTries = 12;

// A set of entries, by their places in the catalogue, in rising order.
using Ids = std::vector<int>;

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
        facts_(judge.problem().facts()),
        entries_(judge.problem().catalogue()) {}

  SearchOutcome run() && {
    for (const Variant* variant : profiles_.try_all()) id_of(variant);
    profiles_.try_guesses();
    expand({});
    if (has(Tolerance::exact) ? seeks_rivals() : !floats_are_explained()) {
      try_plain_sets(2);
    }
    follow_frontier(kExpansions);
    if (!has(Tolerance::honest) && !findings_.answer_is_honest()) start_from_what_hides_others();
    const bool plausible = findings_.answer_is_honest() || !findings_.all_are_far_fetched();
    if (!plausible || (has_few_variants() && seeks_rivals())) try_plain_sets(kMostCauses);
    try_every_last_cause();
    if (facts_.reads == Reads::one_sample) {
      for (const std::size_t size : {1, 2}) {
        for_each_plain({}, size, [&](const Ids& ids) {
          const Hypothesis plain = hypothesis_of(ids);
          // Where there are weights, the losses have led to all that is near.
          if (any_has(plain, &Nature::changes_filter) ||
              (size > 1 && cost_of(plain) > cost::kSeldom))
            return;
          if (!has(Tolerance::exact)) expand(ids, [](const Entry& /*entry*/) { return false; });
        });
      }
    }
    try_replacements();
    for (const auto& [loss, ids] : nearest_) {
      if (ids.size() == kMostCauses || outcome_.near_misses.size() == kNearMisses) continue;
      outcome_.near_misses.push_back(hypothesis_of(ids));
    }
    outcome_.cut_short = judge_.exhausted();
    try_neighbours();
    outcome_.profiles = profiles_.fits();
    return std::move(outcome_);
  }

 private:
  struct Node {
    Ids ids;
    double loss = 0;
    bool scored = false;  // Else the loss is an estimate.
  };
  struct Child {
    Ids ids;
    std::unique_ptr<Prediction> prediction;
    Trial::Estimate estimate{};
  };

  [[nodiscard]] bool has_few_variants() const { return facts_.reads == Reads::own_element; }

  // Larger sets are not worth a search where they may fit by chance, or where a real package fits.
  [[nodiscard]] bool seeks_rivals() const {
    return findings_.is_telling() && (!profiles_.any_exact() || has_few_variants());
  }

  [[nodiscard]] bool floats_are_explained() const {
    const auto settles = [](const Finding& finding) {
      return !any_has(finding.variants, &Nature::narrows_type);
    };
    return facts_.output.is_float() &&
           (findings_.answer_is_honest() || std::ranges::any_of(findings_.all(), settles));
  }

  [[nodiscard]] bool has(Tolerance tolerance) const {
    return std::ranges::any_of(
        findings_.all(), [&](const Finding& finding) { return finding.tolerance <= tolerance; });
  }

  [[nodiscard]] Hypothesis hypothesis_of(const Ids& ids) const {
    Hypothesis variants;
    variants.reserve(ids.size());
    for (const int id : ids) variants.push_back(entries_[id].variant);
    return variants;
  }

  // What real packages do joins the catalogue, since a runtime may share a part of it.
  int id_of(const Variant* variant) {
    const auto found = std::ranges::find(entries_, variant, &Entry::variant);
    const auto id = static_cast<int>(found - entries_.begin());
    if (found == entries_.end()) entries_.push_back({variant, -1 - id});
    entries_[id].leads = true;
    return id;
  }

  // The other explanations of one size mostly differ from a known one in one cause.
  void try_replacements() {
    for (std::size_t i = 0; i < findings_.all().size() && i < kNearMisses; ++i) {
      if (findings_.all()[i].variants.size() > kMostCauses) continue;
      Ids ids;
      for (const Variant* variant : findings_.all()[i].variants) ids = with(ids, id_of(variant));
      if (findings_.all()[i].tolerance != Tolerance::exact && !profiles_.any_exact()) expand(ids);
      for (const int id : ids) {
        if (const auto slot = entries_[id].variant->nature.mimicked_with) {
          try_mimics(without(ids, id), *slot);
        }
        // As many bits of phase as of weight are often one and the same.
        expand(without(ids, id),
               [&](const Entry& entry) { return entry.family == entries_[id].family; });
      }
    }
  }

  void try_mimics(const Ids& rest, int slot) {
    if (!seeks_rivals() || rest.size() > 1 || holder_of(slot, rest) >= 0) return;
    for (int id = 0; id < std::ssize(entries_); ++id) {
      if (entries_[id].variant->slot == slot) expand(with(rest, id));
    }
  }

  // A variant may be so unlike the one that leads its family that the search never came to it.
  void try_every_last_cause() {
    std::vector<Ids> bases;
    const auto add = [&](const Ids& ids) {
      if (std::ranges::find(bases, ids) == bases.end()) bases.push_back(ids);
    };
    for (auto each = nearest_.begin(); each != nearest_.end() && bases.size() < kLastTries;
         ++each) {
      const Ids& ids = each->second;
      if (ids.size() < kMostCauses) add(ids);
      if (each->first >= answer_loss_) break;
      for (const int id : ids) add(without(ids, id));
    }
    for (int id = 0; id < std::ssize(entries_) && !has(Tolerance::honest); ++id) {
      if (entries_[id].variant->nature.hides_until_refined) add({id});
    }
    for (const Ids& ids : bases) {
      if (has(Tolerance::exact) || floats_are_explained()) return;
      expand(ids, [](const Entry& /*entry*/) { return true; });
    }
  }

  // An integer runtime may round in a way that nothing here models, and have a gross fault too.
  void try_neighbours() {
    if (!facts_.rounds_sums || has(Tolerance::honest)) return;
    std::vector<Hypothesis> suspects = outcome_.near_misses;
    for (const Entry& entry : entries_) {
      if (entry.variant->nature.is_screened) suspects.push_back({entry.variant});
    }
    for (Hypothesis& variants : suspects) {
      std::erase_if(variants, is_arithmetic);
      // Where a fault touches few elements, the rounding of the rest outweighs it.
      const bool is_local = any_has(variants, &Nature::is_screened);
      if (!is_local && 2 * Trial(judge_, variants).loss() > answer_loss_) continue;
      findings_.offer(variants, Tolerance::neighbour);
      if (!has(Tolerance::neighbour)) findings_.offer(variants, Tolerance::within_one);
    }
  }

  // No loss leads to such a variant, nor to the causes beside it.
  void start_from_what_hides_others() {
    for (int id = 0; id < std::ssize(entries_) && judge_.same_shape(); ++id) {
      if (!entries_[id].variant->nature.hides_others) continue;
      frontier_.clear();
      expand({id});
      follow_frontier(kExpansionsForHiddenCauses);
    }
  }

  void follow_frontier(int left) {
    while (!frontier_.empty() && !judge_.exhausted()) {
      if (has(Tolerance::exact)) {
        left = std::min(left, seeks_rivals() ? kExpansionsForRivals : 0);
      } else if (floats_are_explained()) {
        left = std::min(left, profiles_.any_exact() ? 0 : kExpansionsForLastBits);
      }
      if (left <= 0) return;
      left -= take_next();
    }
  }

  // Many sets share one good variant. Each expansion of it sets the others back, so that a variant
  // that only looks good cannot take up the whole search.
  double priority(const Ids& ids, double loss) {
    int most = 0;
    for (const int id : ids) most = std::max(most, uses_[id]);
    return loss * (1 + kSetback * most);
  }

  // Returns what it spent of the expansions.
  int take_next() {
    auto taken = frontier_.extract(frontier_.begin());
    Node& node = taken.mapped();
    if (expanded_.contains(node.ids)) return 0;
    if (const double now = priority(node.ids, node.loss); now > taken.key()) {
      frontier_.emplace(now, std::move(node));
    } else if (!node.scored) {
      score(std::move(node.ids));
    } else {
      for (const int id : node.ids) {
        frontier_.emplace(taken.key(), Node{without(node.ids, id), node.loss, true});
        ++uses_[id];
      }
      if (!expand(node.ids)) return 0;
      return node.loss < answer_loss_ ? 1 : kPriceOfNoGain;
    }
    return 0;
  }

  void score(Ids ids) {
    const double loss = Trial(judge_, hypothesis_of(ids)).loss();
    // The same loss nearly always means the same outputs, which have been followed up already.
    const auto [known, is_new] = losses_.emplace(loss, ids.size());
    if (is_new || ids.size() < known->second || !has_settings(ids)) {
      known->second = std::min(known->second, ids.size());
      frontier_.emplace(loss, Node{std::move(ids), loss, true});
    }
  }

  [[nodiscard]] bool has_settings(const Ids& ids) const {
    return std::ranges::any_of(ids, [&](int id) { return entries_[id].family >= 0; });
  }

  // −1 if none of them has the slot.
  [[nodiscard]] int holder_of(int slot, const Ids& ids) const {
    const auto found =
        std::ranges::find(ids, slot, [&](int id) { return entries_[id].variant->slot; });
    return found == ids.end() ? -1 : *found;
  }

  // Returns whether it had any child to try. `also` picks variants to add though they do not lead.
  bool expand(const Ids& ids, const std::function<bool(const Entry&)>& also = {}) {
    const bool first_time = expanded_.insert(ids).second;
    if (!first_time && !also) return false;
    const Hypothesis hypothesis = hypothesis_of(ids);
    const Trial trial(judge_, hypothesis);
    if (!trial.has_parent() && !ids.empty()) return false;
    if (ids.empty()) answer_loss_ = trial.loss();
    if (trial.has_parent() && first_time) nearest_.emplace(trial.loss(), ids);

    std::map<int, std::vector<Child>> children;  // By slot.
    for (int id = 0; id < std::ssize(entries_) && !judge_.exhausted(); ++id) {
      const Entry& entry = entries_[id];
      const int held = holder_of(entry.variant->slot, ids);
      const bool relative = held >= 0 && held != id && entries_[held].family == entry.family;
      const bool addition = held < 0 && ids.size() < kMostCauses &&
                            (entry.leads ? first_time : also && also(entry)) &&
                            entry.variant->largest_effect(hypothesis) >= trial.usual_error();
      // Only an output of another shape needs a variant that sets the shape, and it needs one
      // first.
      if (!((relative && first_time) || addition) ||
          entry.variant->sets_shape == trial.has_parent() ||
          !entry.variant->may_matter(hypothesis)) {
        continue;
      }
      Child child{with(without(ids, held), id), nullptr};
      if (!kept_.contains(child.ids)) child.prediction = probe(trial, child.ids);
      if (child.prediction) children[entry.variant->slot].push_back(std::move(child));
    }
    if (!also &&
        ((!has(Tolerance::exact) && !profiles_.any_exact()) || (ids.empty() && seeks_rivals()))) {
      for (auto& [slot, of_slot] : children) keep_best(trial, of_slot);
    }
    return ids.size() < kMostCauses;
  }

  // Offers the set if it passes on the trial's sample. Returns its prediction, if that is worth
  // scoring.
  std::unique_ptr<Prediction> probe(const Trial& trial, const Ids& ids) {
    const Hypothesis variants = hypothesis_of(ids);
    if (findings_.implied(variants, Tolerance::exact)) return nullptr;
    std::unique_ptr<Prediction> prediction = judge_.predict(variants);
    if (!prediction) return nullptr;
    try {
      const bool honest_is_news = !findings_.implied(variants, Tolerance::honest);
      const std::optional<Tolerance> passes = trial.probe(*prediction, honest_is_news);
      if (passes == Tolerance::exact) findings_.offer(variants, Tolerance::exact);
      if (passes && honest_is_news &&
          (any_has(variants, &Nature::lets_errors_through) ||
           trial.estimate(*prediction).changes_anything)) {
        findings_.offer(variants, Tolerance::honest);
      }
    } catch (const Error&) {
      return nullptr;  // Its weights sum to zero somewhere.
    }
    return any_has(variants, &Nature::frees_ties) ? nullptr : std::move(prediction);
  }

  void rank(const Trial& trial, std::vector<Child>& children, std::size_t witnesses,
            std::size_t kept) {
    for (Child& child : children) {
      try {
        child.estimate = trial.estimate(*child.prediction, witnesses);
      } catch (const Error&) {
        child.estimate = {};  // Its weights sum to zero somewhere.
      }
    }
    if (children.size() <= kept) return;
    std::ranges::stable_sort(children, {}, [](const Child& child) {
      return std::pair(!child.estimate.changes_anything, child.estimate.loss);
    });
    children.resize(kept);
  }

  // Of the many settings of one slot, only the best few go on.
  void keep_best(const Trial& trial, std::vector<Child>& children) {
    if (children.empty() || judge_.exhausted()) return;
    const auto is_final = [&](const Child& child) {
      return child.ids.size() == kMostCauses && !has_settings(child.ids);
    };
    std::erase_if(children, is_final);
    if (children.size() > kSecondLook + 1) rank(trial, children, kFirstLook, kSecondLook);
    const bool many = !children.empty() && has_settings(children.front().ids);
    rank(trial, children, kLastLook, many ? kKeptOfEachSlot : children.size());
    for (Child& child : children) {
      // A rounding that changes nothing by itself may explain everything with one more cause.
      if (!child.estimate.changes_anything &&
          !findings_.is_found(hypothesis_of(child.ids), Tolerance::honest)) {
        continue;
      }
      kept_.insert(child.ids);
      frontier_.emplace(child.estimate.loss, Node{std::move(child.ids), child.estimate.loss});
    }
  }

  // Two attributes may each take the output further off, and yet be right together. So all the
  // sets of variants that have no settings are tried, whatever their losses.
  void try_plain_sets(std::size_t size) {
    const Trial trial(judge_, {});
    for_each_plain({}, size, [&](const Ids& ids) { probe(trial, ids); });
  }

  void for_each_plain(const Ids& ids, std::size_t size,
                      const std::function<void(const Ids&)>& visit) {
    if (ids.size() == size) {
      visit(ids);
      return;
    }
    const Hypothesis rest = hypothesis_of(ids);
    for (int id = ids.empty() ? 0 : ids.back() + 1; id < std::ssize(entries_); ++id) {
      const Variant* variant = entries_[id].variant;
      // The catalogue lists the variants that set the shape first.
      const bool needs_shape = ids.empty() && !judge_.same_shape();
      const bool plain = (!is_arithmetic(variant) && variant->nature.cost <= cost::kFloat) ||
                         (entries_[id].family < 0 && (size < kMostCauses || has_few_variants()));
      if (plain && variant->sets_shape == needs_shape && !judge_.exhausted() &&
          holder_of(variant->slot, ids) < 0 && variant->may_matter(rest)) {
        for_each_plain(with(ids, id), size, visit);
      }
    }
  }

  Judge& judge_;
  Findings& findings_;
  const Facts& facts_;
  std::vector<Entry> entries_;
  std::map<int, int> uses_;  // The expansions that each entry has been in.
  std::multimap<double, Node> frontier_;
  std::set<Ids> kept_;  // All that have been in the frontier.
  std::set<Ids> expanded_;
  std::map<double, std::size_t> losses_;  // The fewest variants that have had each.
  double answer_loss_ = 0;
  std::multimap<double, Ids> nearest_;  // The expanded sets, by loss.
  ProfileTrials profiles_{judge_, findings_};
  SearchOutcome outcome_;
};

}  // namespace

SearchOutcome search(Judge& judge, Findings& findings) { return Search(judge, findings).run(); }

}  // namespace halfpixel::diagnose
