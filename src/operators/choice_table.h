// Makes the search's variants from an operator's table of choices.
//
// A Departure is a plain struct of all that a runtime may do otherwise, whose defaults are the
// answer. A Call is whatever the rows need to know.
#pragma once

#include <algorithm>
#include <deque>
#include <initializer_list>
#include <limits>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "diagnose/problem.h"
#include "operators/profiles.h"

namespace halfpixel::diagnose {

// The departures that one row offers to the search, the likelier first.
template <class Departure>
class Candidates {
 public:
  struct Candidate {
    Departure change{};
    int family = -1;
    bool leads = true;
    int round = 0;
  };

  // Give a family, as in Entry, to one that has settings.
  Departure& add(int family = -1, bool leads = true) {
    return list.emplace_back(Candidate{{}, family, leads, round}).change;
  }

  // One for each of the values, but that which the call has.
  template <class Value, class Set>
  void add_each(std::initializer_list<Value> values, Value given, const Set& set) {
    for (const Value value : values) {
      if (value != given) set(add(), value);
    }
  }

  std::vector<Candidate> list;
  int round = 0;  // Rows of one turn alternate, round by round.
};

// One choice that a runtime makes. In each function, `change` differs from the answer in it alone.
template <class Departure, class Call>
struct ChoiceRow {
  // The search tries the rows in the order of their turns. See Problem::catalogue().
  int turn = 0;
  Aspect aspect = Aspect::formula;
  bool sets_shape = false;

  void (*copy_keys)(const Departure& from, Departure& to);
  void (*candidates)(const Call& call, Candidates<Departure>& list);
  std::string_view (*cause)(const Departure& change);
  Cause (*sentence)(const Departure& change, const Call& call);  // All but its name.

  // Each of these may be null. The choice is then forbidden, and may always matter, by any amount.
  Openness (*openness)(const Departure& change, const Call& call) = nullptr;
  bool (*may_matter)(const Departure& change, const Departure& rest, const Call& call) = nullptr;
  double (*largest_effect)(const Departure& change, const Departure& rest,
                           const Call& call) = nullptr;
  bool (*is_ordinary)(const Departure& change, const Call& call) = nullptr;
  Nature (*nature)(const Departure& change, const Call& call) = nullptr;
};

// A row's copy_keys, from a function that ties a departure's keys.
template <class Tie>
constexpr auto keys(Tie /*tie*/) {
  return [](const auto& from, auto& to) { Tie{}(to) = Tie{}(from); };
}

template <std::size_t kLength>
struct CauseName {
  // NOLINTNEXTLINE(google-explicit-constructor): it is written as a literal.
  constexpr CauseName(const char (&name)[kLength]) { std::copy_n(name, kLength, text); }
  char text[kLength]{};
};

// A row's nature, where that is only a cost.
template <const double& kCost>
inline constexpr auto costs =
    [](const auto& /*change*/, const auto& /*call*/) { return Nature{.cost = kCost}; };

// A row's cause, where that is the same for every value.
template <CauseName kName>
inline constexpr auto always = [](const auto& /*change*/) { return std::string_view(kName.text); };

// The rows are listed simplest first, which is the order in which causes are named.
template <class Departure, class Call>
class ChoiceTable {
 public:
  using Row = ChoiceRow<Departure, Call>;

  // Both must outlive it.
  ChoiceTable(const std::vector<Row>& rows, const Call& call) : rows_(rows), call_(call) {}

  const std::vector<Entry>& catalogue() {
    if (catalogue_.empty()) list_candidates();
    return catalogue_;
  }

  static Departure combine(const Hypothesis& hypothesis, Departure sum = {}) {
    for (const Variant* variant : hypothesis) {
      if (!variant->is_of_any_kernel) static_cast<const Chosen*>(variant)->apply(sum);
    }
    return sum;
  }

  // A variant for each row in which it departs from the answer.
  Hypothesis split(const Departure& departure) {
    catalogue();
    Hypothesis parts;
    for (const Row& row : rows_) {
      Departure change;
      row.copy_keys(departure, change);
      if (change == Departure{}) continue;
      const auto known =
          std::ranges::find_if(variants_, [&](const Chosen& each) { return each.is(row, change); });
      parts.push_back(known != variants_.end() ? &*known : &add(row, change));
    }
    return parts;
  }

  // All of it as one variant, which serves only to be evaluated. It may set keys that no row has.
  Hypothesis whole(const Departure& departure) {
    if (departure == Departure{}) return {};
    return {&variants_.emplace_back(nullptr, departure, call_)};
  }

  Design design(const Departure& departure) {
    Design design{whole(departure), split(departure), {}};
    for (const Variant* part : design.parts) {
      Chosen& undoing = variants_.emplace_back(*static_cast<const Chosen*>(part));
      undoing.undo(part);
      design.undoing.push_back(&undoing);
    }
    return design;
  }

  // choices_of(profile) throws Error where a package has no such call. The names outlive the
  // result.
  template <class ChoicesOf, class Names = std::vector<std::string_view>>
  std::vector<ProfileHypothesis> profiles(const ChoicesOf& choices_of,
                                          const Names& names = Convention::profile_names()) {
    std::vector<ProfileHypothesis> found;
    for (const std::string_view name : names) {
      Departure departure;
      try {
        departure = choices_of(Convention::profile(name));
      } catch (const Error&) {
        continue;
      }
      found.push_back({name, whole(departure), split(departure)});
    }
    return found;
  }

 private:
  class Chosen final : public Variant {
   public:
    Chosen(const Row* row, const Departure& change, const Call& call)
        : row_(row), change_(change), call_(call) {}

    [[nodiscard]] bool is(const Row& row, const Departure& change) const {
      return row_ == &row && change_ == change;
    }

    void apply(Departure& sum) const {
      if (row_ == nullptr) {
        sum = change_;
      } else {
        row_->copy_keys(change_, sum);
      }
    }

    void apply_to(conventions::Choices& choices) const override {
      if constexpr (requires { change_.choices; }) {
        Departure sum{.choices = choices};
        apply(sum);
        choices = sum.choices;
      }
    }

    void undo(const Variant* part) {
      undone_ = part;
      change_ = {};
      is_ordinary = false;
      nature = {};
    }

    [[nodiscard]] Cause describe() const override {
      if (undone_ != nullptr) {
        const Cause own = undone_->describe();
        return {.name = own.name,
                .rule = own.rule,
                .sentence =
                    "It kept to the rules where the design does not. Of the design, one "
                    "would say: " +
                    own.sentence};
      }
      Cause described = row_->sentence(change_, call_);
      described.name = cause;
      return described;
    }

    [[nodiscard]] bool may_matter(const Hypothesis& rest) const override {
      return undone_ != nullptr || row_->may_matter == nullptr ||
             row_->may_matter(change_, combine(rest), call_);
    }

    [[nodiscard]] double largest_effect(const Hypothesis& rest) const override {
      if (undone_ != nullptr || row_->largest_effect == nullptr) {
        return std::numeric_limits<double>::infinity();
      }
      return row_->largest_effect(change_, combine(rest), call_);
    }

   private:
    const Row* row_;  // Null for a whole departure.
    Departure change_;
    const Variant* undone_ = nullptr;
    const Call& call_;
  };

  const Chosen& add(const Row& row, const Departure& change) {
    Chosen& variant = variants_.emplace_back(&row, change, call_);
    variant.slot = static_cast<int>(&row - rows_.data());
    variant.cause = row.cause(change);
    variant.aspect = row.aspect;
    variant.sets_shape = row.sets_shape;
    if (row.openness != nullptr) variant.openness = row.openness(change, call_);
    if (row.is_ordinary != nullptr) variant.is_ordinary = row.is_ordinary(change, call_);
    if (row.nature != nullptr) variant.nature = row.nature(change, call_);
    return variant;
  }

  void list_candidates() {
    std::vector<std::pair<std::pair<int, int>, Entry>> timed;
    for (const Row& row : rows_) {
      Candidates<Departure> candidates;
      row.candidates(call_, candidates);
      for (const auto& [change, family, leads, round] : candidates.list) {
        if (change == Departure{}) continue;
        const Variant& variant = add(row, change);
        if (!variant.is_ordinary) timed.push_back({{row.turn, round}, {&variant, family, leads}});
      }
    }
    std::ranges::stable_sort(timed, {}, [](const auto& each) { return each.first; });
    for (auto& [turn, entry] : timed) {
      if (entry.family < 0) entry.family = -1 - static_cast<int>(catalogue_.size());
      catalogue_.push_back(entry);
    }
  }

  const std::vector<Row>& rows_;
  const Call& call_;
  std::deque<Chosen> variants_;  // Their addresses stay.
  std::vector<Entry> catalogue_;
};

}  // namespace halfpixel::diagnose
