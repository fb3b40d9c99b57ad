#include "diagnose/profile_trials.h"

#include <string>

namespace halfpixel::diagnose {

namespace {

Hypothesis unusual_of(Hypothesis variants) {
  std::erase_if(variants, [](const Variant* variant) { return variant->is_ordinary; });
  return variants;
}

}  // namespace

Hypothesis ProfileTrials::try_all() {
  Hypothesis all;
  for (const ProfileHypothesis& profile : judge_.problem().profiles()) {
    try_one(profile);
    if (profile.cost > 0) continue;
    for (const Variant* variant : unusual_of(profile.parts)) {
      if (variant->aspect != Aspect::attribute) all.push_back(variant);
    }
  }
  return all;
}

void ProfileTrials::try_one(const ProfileHypothesis& profile) {
  const Hypothesis unusual = unusual_of(profile.parts);
  // A package that is called as the node says accounts for its other calls that give the same.
  const auto is_it = [&](const auto& each) { return each.first == profile.name; };
  if (std::ranges::count(exact_, profile.name, &ProfileFit::name) > 0) return;
  if (profile.cost > 0 && (findings_.answer_is_honest() || std::ranges::any_of(loose_, is_it)) &&
      !judge_.problem().facts().output.is_int()) {
    return;
  }
  if (judge_.reproduces(profile.whole, Tolerance::exact)) {
    exact_.push_back({std::string(profile.name), true});
    findings_.offer(unusual, Tolerance::exact, profile.cost);
  } else if (judge_.problem().facts().output.is_float() && !findings_.answer_is_honest() &&
             judge_.screens(profile.whole, Tolerance::honest)) {
    loose_.emplace_back(profile.name, profile.whole);
  } else {
    return;
  }
  findings_.offer(unusual, Tolerance::honest, profile.cost);
  // Honest arithmetic too decides how far a NaN spreads.
  for (const Tolerance tolerance : {Tolerance::honest, Tolerance::exact}) {
    if (findings_.all().empty()) findings_.offer(profile.parts, tolerance, profile.cost);
  }
}

void ProfileTrials::try_guesses() {
  const bool floats = judge_.problem().facts().output.is_float();
  if (any_exact() || !loose_.empty() || (floats && findings_.answer_is_honest())) return;
  for (const Hypothesis& guess : judge_.problem().guesses()) {
    findings_.offer(unusual_of(guess), Tolerance::exact);
    if (floats) findings_.offer(unusual_of(guess), Tolerance::honest);
  }
}

std::vector<ProfileFit> ProfileTrials::fits() {
  if (any_exact()) return exact_;
  std::vector<ProfileFit> fits;
  for (const auto& [name, hypothesis] : loose_) {
    if (judge_.reproduces(hypothesis, Tolerance::honest))
      fits.push_back({std::string(name), false});
  }
  return fits;
}

}  // namespace halfpixel::diagnose
