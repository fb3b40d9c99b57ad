#include "diagnose/hidden_fault.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "core/random.h"

namespace halfpixel::diagnose {
namespace {

constexpr std::size_t kMostVariants = 3;
// Some fifty variants are tried, so about one honest output in 20,000 favours one this much.
constexpr double kTellingBits = 20;
constexpr double kMostErrorLeft = 0.25;  // Of the sum of squares.

using Output = std::vector<std::uint64_t>;

// How two hypotheses fare on the elements where they differ from each other.
struct Contest {
  double wins = 0;  // The challenger is nearer.
  double losses = 0;
  double squares_before = 0;
  double squares_after = 0;

  // A false challenger wins each element with a chance of at most 1/2. By Chernoff's bound, it then
  // wins a share p of n elements with a chance of at most 2^(−n·(1 − H(p))).
  [[nodiscard]] bool is_telling() const {
    const double count = wins + losses;
    const auto bits = [&](double some) { return some > 0 ? some * std::log2(count / some) : 0; };
    return wins > losses && count - bits(wins) - bits(losses) >= kTellingBits;
  }
  [[nodiscard]] double gain() const { return squares_before - squares_after; }
};

class FaultSearch {
 public:
  FaultSearch(Judge& judge, Tolerance tolerance) : judge_(judge), tolerance_(tolerance) {
    // A biased rounding competes too, since on a gentle slope it looks like a shift.
    for (const Entry& entry : judge.problem().catalogue()) {
      if (entry.variant->nature.may_bias || is_forbidden(entry.variant)) {
        candidates_.push_back(entry.variant);
      }
    }
  }

  Hypothesis run(Hypothesis chosen) {
    for (std::size_t added = 0; added < kMostVariants; ++added) {
      const Variant* const next = best_addition(chosen);
      if (next == nullptr) break;
      chosen.push_back(next);
    }
    Hypothesis excusable = chosen;
    std::erase_if(excusable, is_forbidden);
    if (excusable.size() == chosen.size()) return {};
    sort_by_slot(chosen);
    const Contest whole = contest(output_of(excusable), output_of(chosen));
    const bool holds = whole.is_telling() &&
                       whole.squares_after <= kMostErrorLeft * whole.squares_before &&
                       judge_.reproduces(chosen, tolerance_);
    return holds ? chosen : Hypothesis{};
  }

 private:
  // On the pool; empty if the variants do not suit the call.
  Output output_of(const Hypothesis& variants) {
    return judge_.on_pool(variants).value_or(Output{});
  }

  // Null if none helps.
  const Variant* best_addition(const Hypothesis& chosen) {
    const Output before = output_of(chosen);
    const Variant* best = nullptr;
    double best_gain = 0;
    for (const Variant* candidate : candidates_) {
      const auto is_rival = [&](const Variant* other) { return other->slot == candidate->slot; };
      if (std::ranges::any_of(chosen, is_rival) || !candidate->may_matter(chosen)) continue;
      Hypothesis more = chosen;
      more.push_back(candidate);
      if (!judge_.screens(more, tolerance_)) continue;
      const Contest result = contest(before, output_of(more));
      if (result.is_telling() && result.gain() > best_gain) {
        best = candidate;
        best_gain = result.gain();
      }
    }
    return best;
  }

  [[nodiscard]] Contest contest(const Output& before, const Output& after) const {
    const Tensor& observed = judge_.observed();
    Contest result;
    // Equal data makes equal errors, which are one piece of evidence.
    std::set<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>> seen;
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      const std::uint64_t bits = observed.bits(judge_.pool()[i]);
      const double old_error = std::abs(observed.difference(bits, before[i]));
      const double new_error = std::abs(observed.difference(bits, after[i]));
      if (before[i] == after[i] || !std::isfinite(old_error + new_error) ||
          !seen.emplace(bits, before[i], after[i]).second) {
        continue;
      }
      result.wins += new_error < old_error ? 1 : 0;
      result.losses += new_error > old_error ? 1 : 0;
      result.squares_before += old_error * old_error;
      result.squares_after += new_error * new_error;
    }
    return result;
  }

  Judge& judge_;
  Tolerance tolerance_;
  Hypothesis candidates_;
};

}  // namespace

Hypothesis find_hidden_fault(Judge& judge, const Hypothesis& accepted, Tolerance tolerance) {
  return FaultSearch(judge, tolerance).run(accepted);
}

// docs/verdicts.md derives the limit on the sum of squares.
bool errors_are_usual(Judge& judge, const Hypothesis& accepted) {
  constexpr std::int64_t kSampled = 1024;
  constexpr double kSurprise = 14;  // Honest errors exceed the limit with a chance under e^−14.
  const Facts& facts = judge.problem().facts();
  if (!facts.output.is_float() || !facts.sums_in_16_bits) return true;
  const Tensor& observed = judge.observed();
  const std::unique_ptr<Prediction> prediction = judge.predict(accepted);
  // Equal data makes equal errors, which are one piece of evidence.
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen;
  double squares = 0;
  // The pool will not do, since it favours large errors.
  for (std::int64_t i = 0; i < std::min(observed.size(), kSampled); ++i) {
    const auto drawn = static_cast<std::int64_t>(scatter(i) % observed.size());
    const std::int64_t position = observed.size() > kSampled ? drawn : i;
    const std::uint64_t own = prediction->bits_at(position);
    if (!seen.emplace(own, observed.bits(position)).second) continue;
    const double value = observed.value(position);
    const Bound bound = prediction->bound(position, own);
    const double error = std::abs(value - bound.centre) - lost_by(facts.uncertainty, value);
    const double deviations = error / bound.deviation;
    if (deviations > 0 && std::isfinite(deviations)) squares += deviations * deviations;
  }
  const auto count = static_cast<double>(seen.size());
  return squares <= count + 2 * std::sqrt(count * kSurprise) + 2 * kSurprise;
}

}  // namespace halfpixel::diagnose
