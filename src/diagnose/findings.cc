#include "diagnose/findings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

namespace halfpixel::diagnose {
namespace {

// Among thousands of candidates, some fit a short pattern of differences by chance.
constexpr double kTellingBits = 14;

bool includes(const Hypothesis& all, const Hypothesis& some) {
  return std::ranges::all_of(
      some, [&](const Variant* each) { return std::ranges::find(all, each) != all.end(); });
}

bool is_flat(const Tensor& tensor) {
  if (tensor.size() < 16) return false;
  for (std::int64_t i = 1; i < tensor.size(); ++i) {
    if (tensor.bits(i) != tensor.bits(0)) return false;
  }
  return true;
}

bool is_last_resort(const Finding& finding) {
  return finding.tolerance == Tolerance::neighbour ||
         any_has(finding.variants, &Nature::frees_ties);
}

std::vector<std::pair<int, Rarity>> ranks_of(const Finding& finding) {
  std::vector<std::pair<int, Rarity>> ranks(finding.variants.size());
  std::ranges::transform(finding.variants, ranks.begin(), [](const Variant* variant) {
    return std::pair(variant->slot, variant->nature.rarity);
  });
  return ranks;
}

bool is_coarse(const Finding& finding) { return any_has(finding.variants, &Nature::is_coarse); }

// Arithmetic so coarse or so odd that it fits a few differences far more often than it is built.
bool is_far_fetched(const Finding& finding) {
  return is_coarse(finding) || std::ranges::any_of(finding.variants, [](const Variant* variant) {
           return variant->nature.rarity == Rarity::seldom_built;
         });
}

bool is_far_likelier(const Finding& other, const Finding& finding) {
  return is_far_fetched(finding) && !finding.from_profile && !is_far_fetched(other) &&
         other.tolerance <= finding.tolerance && other.variants.size() <= finding.variants.size();
}

bool has_chosen_bits(const Finding& finding) {
  return any_has(finding.variants, &Nature::has_chosen_bits);
}

// Of the hundreds of fixed-point settings, some fit any few differences, and a coarse one may equal
// another attribute. Neither excuses a plain fault that fits as well.
bool only_mimics(const Finding& finding, const Finding& fault, bool telling) {
  return has_chosen_bits(finding) && !finding.from_profile && (!telling || is_coarse(finding)) &&
         !has_chosen_bits(fault) && !is_far_fetched(fault) &&
         fault.tolerance <= finding.tolerance && fault.variants.size() <= finding.variants.size();
}

bool adds_half(const Finding& finding) { return any_has(finding.variants, &Nature::adds_half); }

// Of the hundreds of fixed-point settings, some decide any few ties in any given way.
bool only_decides_ties(const Finding& other, const Finding& finding) {
  return finding.allowed && any_has(finding.variants, &Nature::frees_ties) && !other.allowed &&
         !other.from_profile && any_has(other.variants, &Nature::moves_samples);
}

// Whether `other` makes a finding not worth naming.
bool outdoes(const Finding& other, const Finding& finding, bool telling) {
  if (is_last_resort(finding) != is_last_resort(other)) return is_last_resort(finding);
  if (other.tolerance < finding.tolerance &&
      std::ranges::equal(other.variants, finding.variants, same_cause)) {
    return true;
  }
  if (finding.allowed && !other.allowed) return only_mimics(finding, other, telling);
  if (!telling && is_far_likelier(other, finding)) return true;
  // Where no negative value shows the truncation, (int)(v + 0.5f) is only a tie rule.
  if (adds_half(finding) && !adds_half(other) && other.tolerance <= finding.tolerance &&
      other.variants.size() <= finding.variants.size()) {
    return true;
  }
  if ((telling || finding.from_profile) && finding.tolerance == Tolerance::exact) return false;
  return other.tolerance <= finding.tolerance && other.variants.size() < finding.variants.size();
}

}  // namespace

Findings::Findings(Judge& judge)
    : judge_(judge),
      facts_(judge.problem().facts()),
      answer_is_honest_(judge.reproduces({}, Tolerance::honest)),
      answer_misses_(score({}).misses),
      telling_(tells(answer_misses_)) {}

bool Findings::all_are_far_fetched() const { return std::ranges::all_of(found_, is_far_fetched); }

bool Findings::implied(const Hypothesis& variants, Tolerance tolerance) const {
  if (answer_is_honest_ && tolerance == Tolerance::honest) return true;
  return std::ranges::any_of(found_, [&](const Finding& finding) {
    return finding.tolerance <= tolerance && includes(variants, finding.variants);
  });
}

bool Findings::is_found(const Hypothesis& variants, Tolerance tolerance) const {
  return std::ranges::any_of(found_, [&](const Finding& finding) {
    return finding.tolerance == tolerance &&
           std::ranges::is_permutation(finding.variants, variants);
  });
}

bool Findings::is_named(const Hypothesis& variants, Tolerance tolerance) const {
  const bool last_resort = is_last_resort({variants, tolerance});
  return std::ranges::any_of(found_, [&](const Finding& finding) {
    return finding.tolerance <= tolerance && (last_resort || !is_last_resort(finding)) &&
           std::ranges::equal(finding.variants, variants, same_cause);
  });
}

Hypothesis Findings::needed(Hypothesis variants, Tolerance tolerance) {
  for (std::size_t i = variants.size(); i-- > 0;) {
    Hypothesis fewer = variants;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (!judge_.screens(fewer, tolerance)) continue;
    variants = std::move(fewer);
    i = variants.size();  // One that was needed may have served only to undo this one.
  }
  return variants;
}

Findings::Score Findings::score(const Hypothesis& variants) {
  const auto bits = judge_.on_pool(variants);
  Score total;
  for (std::size_t i = 0; i < judge_.pool().size(); ++i) {
    const double loss = bits ? judge_.loss(judge_.pool()[i], (*bits)[i]) : Judge::kWorstLoss;
    total.misses += loss > 0 ? 1 : 0;
    total.loss += loss;
  }
  return total;
}

// A variant that changes nothing may still widen the bound. That makes it no cause, unless to let
// honest errors through is just what it does.
bool Findings::each_helps(const Hypothesis& variants) {
  const double loss = score(variants).loss;
  return std::ranges::all_of(variants, [&](const Variant* variant) {
    Hypothesis others = variants;
    std::erase(others, variant);
    return variant->nature.lets_errors_through || loss < score(others).loss;
  });
}

// It takes log2 C(n, k) bits to say which k of n elements differ, and at least one more for each to
// say how.
bool Findings::tells(std::size_t misses) const {
  const auto total = static_cast<double>(judge_.observed().size());
  double bits = 0;
  for (std::size_t i = 0; i < misses && bits < kTellingBits; ++i) {
    bits += 1 + std::log2((total - static_cast<double>(i)) / static_cast<double>(i + 1));
  }
  return bits >= kTellingBits;
}

// A coordinate moves a whole row or column, so its many elements are one piece of evidence.
bool Findings::misses_few_slices() const {
  constexpr int kFew = 2;
  if (!judge_.same_shape()) return false;
  std::vector<Shape> missed;
  for (const std::int64_t position : judge_.pool()) {
    if (judge_.loss(position, judge_.problem().answer().bits(position)) == 0) continue;
    missed.push_back(judge_.observed().index_of(position));
  }
  for (int taken = 0; taken < kFew && !missed.empty(); ++taken) {
    std::map<std::pair<std::size_t, std::int64_t>, int> counts;
    for (const Shape& index : missed) {
      for (const std::size_t axis : facts_.resampled_axes) ++counts[{axis, index[axis]}];
    }
    if (counts.empty()) return false;
    const auto slice =
        std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
    std::erase_if(missed, [&](const Shape& index) { return index[slice.first] == slice.second; });
  }
  return missed.empty();
}

bool Findings::has_evidence(const Hypothesis& variants, Tolerance tolerance) {
  // An operator's other outputs are evidence too.
  const std::size_t misses = answer_misses_ + (judge_.problem().other_outputs().empty() ? 0 : 2);
  if (variants.size() > 1 && judge_.same_shape() && misses < variants.size()) return false;
  if (facts_.results_recur) {
    if (variants.size() > 1 && answer_is_honest_) return false;
    // Many a fault drives every output to one end of its range.
    if (is_flat(judge_.observed()) && !is_flat(judge_.problem().answer())) return false;
  }
  if (tolerance != Tolerance::exact) return each_helps(variants);
  if (!facts_.output.is_float()) return true;
  const Hypothesis beyond_rounding = needed(variants, Tolerance::honest);
  const bool all_open = std::ranges::all_of(variants, [&](const Variant* variant) {
    return variant->openness == Openness::open || includes(beyond_rounding, {variant});
  });
  return all_open || tells(score(beyond_rounding).misses);
}

bool Findings::is_allowed(const Hypothesis& variants) {
  Hypothesis open;
  bool conditional = false;
  for (const Variant* variant : variants) {
    switch (variant->openness) {
      case Openness::forbidden:
      case Openness::bounded: return false;
      case Openness::open: open.push_back(variant); break;
      case Openness::if_harmless: conditional = true;
    }
  }
  if (!conditional) return true;
  // What the bound covers has not been decided at a tie.
  if (facts_.output.is_float() && facts_.reads == Reads::weighted_samples &&
      judge_.reproduces(open, Tolerance::honest)) {
    return false;
  }
  if (any_has(variants, &Nature::may_tip_ties)) {
    for (const Entry& entry : judge_.problem().catalogue()) {
      if (entry.variant->nature.frees_ties) open.push_back(entry.variant);
    }
  }
  return judge_.reproduces(open, facts_.rounds_sums ? Tolerance::within_one : Tolerance::honest);
}

void Findings::offer(Hypothesis variants, Tolerance tolerance, bool from_profile) {
  sort_by_slot(variants);
  if (implied(variants, tolerance) || is_named(variants, tolerance)) return;
  // Each failure puts counterexamples in the pool, so that more of the variants prove needed.
  while (judge_.screens(variants, tolerance)) {
    Hypothesis fewer = needed(variants, tolerance);
    if (!fewer.empty() && is_named(fewer, tolerance)) return;
    const bool vouched_for = from_profile && tolerance == Tolerance::exact;
    if (!vouched_for && !has_evidence(fewer, tolerance)) return;
    if (!judge_.reproduces(fewer, tolerance)) continue;
    if (fewer.empty()) return;
    if (tolerance != Tolerance::exact && judge_.reproduces(fewer, Tolerance::exact)) {
      tolerance = Tolerance::exact;
    }
    const bool allowed = is_allowed(fewer);
    found_.push_back({std::move(fewer), tolerance, allowed, from_profile});
    return;
  }
}

void Findings::add_unwritten(Hypothesis variants) {
  sort_by_slot(variants);
  found_.push_back(
      {.variants = std::move(variants), .tolerance = Tolerance::honest, .unwritten = true});
}

// An attribute that gives the same exact result may still be needed for a float's last bits.
bool Findings::is_fault(const Finding& finding) {
  Hypothesis forbidden = finding.variants;
  std::erase_if(forbidden, [&](const Variant* variant) { return !is_forbidden(variant); });
  return !forbidden.empty() && judge_.on_pool(forbidden) != judge_.on_pool({});
}

std::vector<Finding> Findings::best() const {
  std::vector<Finding> kept;
  for (const Finding& finding : found_) {
    const auto beats = [&](const Finding& other) {
      return outdoes(other, finding, telling_) &&
             !(only_decides_ties(other, finding) && misses_few_slices());
    };
    if (std::ranges::none_of(found_, beats)) kept.push_back(finding);
  }
  std::ranges::stable_sort(kept, {}, [&](const Finding& finding) {
    // An odd setting is as much of a coincidence as one more cause.
    const bool odd = is_far_fetched(finding) && !finding.allowed;
    const auto open = std::ranges::count_if(finding.variants, [&](const Variant* variant) {
      return variant->openness == Openness::open;
    });
    return std::tuple(finding.variants.size() + (odd ? 1 : 0), odd, !finding.allowed, -open,
                      ranks_of(finding), finding.tolerance);
  });
  return kept;
}

}  // namespace halfpixel::diagnose
