#include "diagnose/findings.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace halfpixel::diagnose {
namespace {

constexpr double kTellingBits = 14;
// What is a thousand times less likely than another fit, or than chance, is not worth a word.
constexpr double kWidestLead = 10;
constexpr std::size_t kMostCandidates = 12;

bool includes(const Hypothesis& all, const Hypothesis& some) {
  return std::ranges::all_of(
      some, [&](const Variant* each) { return std::ranges::find(all, each) != all.end(); });
}

bool is_blank(const Tensor& output) {
  constexpr std::int64_t kLeastBlank = 16;
  std::int64_t zeros = 0;
  while (zeros < output.size() && output.bits(zeros) == 0) ++zeros;
  return zeros == output.size() && zeros >= kLeastBlank;
}

bool is_last_resort(const Finding& finding) {
  return finding.tolerance > Tolerance::honest || any_has(finding.variants, &Nature::frees_ties);
}

// Integer arithmetic has no rounding errors, so a setting of it fits bit for bit or not at all.
bool may_be_loose(const Hypothesis& variants, const Facts& facts) {
  return !facts.output.is_int() || std::ranges::none_of(variants, [](const Variant* variant) {
    return is_arithmetic(variant) && variant->nature.cost > cost::kSeldom &&
           !variant->nature.narrows_type && !variant->nature.may_tip_ties &&
           !variant->is_of_any_kernel;
  });
}

bool has_same_causes(const Finding& first, const Finding& second) {
  return std::ranges::equal(first.variants, second.variants, same_cause);
}

std::vector<int> slots_of(const Finding& finding) {
  std::vector<int> slots(finding.variants.size());
  std::ranges::transform(finding.variants, slots.begin(), &Variant::slot);
  return slots;
}

// Whether one of them says as much, and is as likely.
bool is_known(const std::vector<Finding>& known, const Finding& finding) {
  return std::ranges::any_of(known, [&](const Finding& other) {
    return other.tolerance <= finding.tolerance && other.cost <= finding.cost &&
           (is_last_resort(finding) || !is_last_resort(other)) && has_same_causes(other, finding);
  });
}

void sort_by_likelihood(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
    const auto open = std::ranges::count(finding.variants, Openness::open, &Variant::openness);
    // A package's many causes come after one plain cause that gives the same bits.
    const double least = finding.variants.size() > 1 ? cost::kCast : cost::kPlain;
    return std::tuple(std::max(finding.cost, least), finding.variants.size(), !finding.allowed,
                      -open, slots_of(finding), finding.tolerance);
  });
}

}  // namespace

bool refines(const Finding& finer, const Finding& coarser) {
  const auto is_in_finer = [&](const Variant* variant) {
    return std::ranges::any_of(finer.variants,
                               [&](const Variant* other) { return same_cause(variant, other); });
  };
  return finer.tolerance < coarser.tolerance && std::ranges::all_of(coarser.variants, is_in_finer);
}

Findings::Findings(Judge& judge)
    : judge_(judge),
      facts_(judge.problem().facts()),
      evidence_(judge),
      answer_is_honest_(judge.reproduces({}, Tolerance::honest)),
      telling_(evidence_.left_by({}) >= kTellingBits) {}

bool Findings::all_are_far_fetched() const {
  const auto is_odd = [](const Variant* variant) {
    return variant->nature.cost == cost::kSeldom || variant->nature.cost >= cost::kCoarse;
  };
  return std::ranges::all_of(
      found_, [&](const Finding& each) { return std::ranges::any_of(each.variants, is_odd); });
}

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

double Findings::loss_of(const Hypothesis& variants) {
  const auto bits = judge_.on_pool(variants);
  double total = 0;
  for (std::size_t i = 0; i < judge_.pool().size(); ++i) {
    total += bits ? judge_.loss(judge_.pool()[i], (*bits)[i]) : Judge::kWorstLoss;
  }
  return total;
}

// A variant that changes nothing may still widen the bound. That makes it no cause, unless to let
// honest errors through is just what it does.
bool Findings::each_helps(const Hypothesis& variants) {
  const double loss = loss_of(variants);
  return std::ranges::all_of(variants, [&](const Variant* variant) {
    Hypothesis others = variants;
    std::erase(others, variant);
    return variant->nature.lets_errors_through || loss < loss_of(others);
  });
}

bool Findings::is_allowed(const Hypothesis& variants) {
  if (!facts_.design.empty()) return false;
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

Hypothesis Findings::weigh(Finding& finding) {
  const Hypothesis& all = finding.variants;
  finding.margin = evidence_.saved({}, all, finding.tolerance) - finding.cost;
  // A rounding that nothing here models is one more thing to assume.
  if (finding.tolerance > Tolerance::honest) finding.margin -= cost::kOneSetting;
  if (finding.from_profile) return all;
  // "Nothing was written" describes a blank output in full, so no cause saves anything there.
  if (is_blank(judge_.observed()) && judge_.problem().other_outputs().empty()) {
    finding.margin = -finding.cost;
    return {};
  }
  Hypothesis strong;
  for (const Variant* variant : all) {
    const double margin = evidence_.margin_of(variant, all, finding.tolerance);
    finding.margin = std::min(finding.margin, margin);
    if (margin >= 0) strong.push_back(variant);
  }
  return strong;
}

void Findings::keep(Finding finding, const Hypothesis& strong) {
  finding.allowed = is_allowed(finding.variants);
  if (finding.margin >= 0) return found_.push_back(std::move(finding));
  weak_.push_back(finding);
  // What is left without the weak variants is named, if those only move a last step.
  if (strong.empty() || strong.size() == finding.variants.size() || !facts_.output.is_int()) return;
  Finding rest{.variants = strong, .tolerance = Tolerance::within_one, .cost = cost_of(strong)};
  rest.allowed = finding.allowed;
  rest.margin = evidence_.saved({}, finding.variants, finding.tolerance) - rest.cost;
  if (rest.margin >= 0 && !is_known(found_, rest) && judge_.reproduces(strong, rest.tolerance)) {
    found_.push_back(std::move(rest));
  }
}

void Findings::offer(Hypothesis variants, Tolerance tolerance, std::optional<double> package_cost) {
  sort_by_slot(variants);
  const auto finding_of = [&](Hypothesis own) {
    const double price = std::min(cost_of(own), package_cost.value_or(HUGE_VAL));
    return Finding{std::move(own), tolerance, false, package_cost.has_value(), false, price};
  };
  const auto is_news = [&](const Finding& it) {
    return !is_known(found_, it) && !is_known(weak_, it);
  };
  if (implied(variants, tolerance) || !is_news(finding_of(variants))) return;
  // Each failure puts counterexamples in the pool, so that more of the variants prove needed.
  while (judge_.screens(variants, tolerance)) {
    Finding finding = finding_of(needed(variants, tolerance));
    if (!finding.variants.empty() && !is_news(finding)) return;
    if (tolerance != Tolerance::exact && !may_be_loose(finding.variants, facts_)) return;
    if (tolerance != Tolerance::exact && !each_helps(finding.variants)) return;
    Hypothesis strong = weigh(finding);
    const bool is_hopeless = finding.margin < -kWidestLead || weak_.size() >= kMostCandidates;
    if (finding.margin < 0 && tolerance > Tolerance::honest) return;
    if (finding.margin < 0 && is_hopeless && strong.empty()) return;
    if (!judge_.reproduces(finding.variants, tolerance)) continue;
    if (finding.variants.empty()) return;
    if (tolerance != Tolerance::exact && judge_.reproduces(finding.variants, Tolerance::exact)) {
      finding.tolerance = Tolerance::exact;
      strong = weigh(finding);
    }
    return keep(std::move(finding), strong);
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

// What two fits leave unsaid counts only if one leaves far less, since it is mostly noise.
double Findings::lead_of(const Finding& other, const Finding& finding) {
  const auto left = [&](const Finding& each) {
    return each.tolerance == Tolerance::exact ? 0 : evidence_.left_by(each.variants);
  };
  const double own = left(finding);
  const double others = left(other);
  const bool is_clear = 2 * std::min(own, others) <= std::max(own, others);
  return finding.cost - other.cost + (is_clear ? own - others : 0);
}

Findings::Ranking Findings::ranked() {
  const auto outdoes = [&](const Finding& other, const Finding& finding) {
    if (&other == &finding) return false;
    if (is_last_resort(finding) != is_last_resort(other)) return is_last_resort(finding);
    if (has_same_causes(other, finding)) {
      return std::tie(other.tolerance, other.cost) < std::tie(finding.tolerance, finding.cost);
    }
    if (refines(other, finding) || refines(finding, other)) return false;
    if (finding.from_profile && finding.tolerance == Tolerance::exact) return false;
    // One way to make a choice stands for the rarer ones that give the same.
    const double lead = lead_of(other, finding);
    if (lead >= cost::kFloat && slots_of(other) == slots_of(finding)) return true;
    return lead > std::clamp(finding.margin, cost::kPlain, kWidestLead);
  };
  Ranking ranking;
  std::vector<Finding> others = weak_;
  for (const Finding& finding : found_) {
    const auto beats = [&](const Finding& other) { return outdoes(other, finding); };
    (std::ranges::any_of(found_, beats) ? others : ranking.named).push_back(finding);
  }
  if (ranking.named.empty()) ranking.named = found_;  // Each outdoes another, in a ring.
  sort_by_likelihood(ranking.named);
  sort_by_likelihood(others);
  for (const Finding& finding : others) {
    const auto is_like = [&](const Finding& other) { return has_same_causes(other, finding); };
    const auto is_far_likelier = [&](const Finding& other) {
      return !is_last_resort(other) && finding.cost - other.cost > kWidestLead;
    };
    if (finding.margin >= -kWidestLead && (ranking.named.empty() || !is_last_resort(finding)) &&
        std::ranges::none_of(ranking.named, is_like) &&
        std::ranges::none_of(ranking.named, is_far_likelier) &&
        std::ranges::none_of(ranking.candidates, is_like)) {
      ranking.candidates.push_back(finding);
    }
  }
  return ranking;
}

}  // namespace halfpixel::diagnose
