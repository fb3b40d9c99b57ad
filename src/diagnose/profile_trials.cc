#include "diagnose/profile_trials.h"

#include <string>

namespace halfpixel::diagnose {

std::vector<Variant> ProfileTrials::try_all() {
  const Call& call = judge_.problem().call();
  std::vector<Variant> all;
  for (const std::string_view name : Convention::profile_names()) {
    Hypothesis hypothesis;
    try {
      hypothesis.choices = judge_.problem().choices_of(Convention::profile(name), {},
                                                       conventions::Fidelity::vouched);
    } catch (const Error&) {
      continue;  // The package has no such call.
    }
    std::vector<Variant> unusual = split(hypothesis);
    std::erase_if(unusual, [&](const Variant& variant) { return is_ordinary(variant, call); });
    try_one(name, hypothesis, unusual);
    for (const Variant& variant : unusual) {
      if (!is_attribute(variant.slot)) all.push_back(variant);
    }
  }
  return all;
}

void ProfileTrials::try_one(std::string_view name, const Hypothesis& hypothesis,
                            const std::vector<Variant>& unusual) {
  if (judge_.reproduces(hypothesis, Tolerance::exact)) {
    exact_.push_back({std::string(name), true});
    findings_.offer(unusual, Tolerance::exact, true);
  } else if (judge_.problem().call().output.is_float() && !findings_.answer_is_honest() &&
             judge_.screens(hypothesis, Tolerance::honest)) {
    loose_.emplace_back(name, hypothesis);
  } else {
    return;
  }
  findings_.offer(unusual, Tolerance::honest, true);
  // Honest arithmetic too decides how far a NaN spreads.
  for (const Tolerance tolerance : {Tolerance::honest, Tolerance::exact}) {
    if (findings_.all().empty()) findings_.offer(split(hypothesis), tolerance, true);
  }
}

void ProfileTrials::try_guesses(const std::vector<Entry>& catalogue) {
  const bool floats = judge_.problem().call().output.is_float();
  if (any_exact() || !loose_.empty() || (floats && findings_.answer_is_honest())) return;
  std::vector<Hypothesis> readings(1);
  for (const Entry& entry : catalogue) {
    const Hypothesis& change = entry.variant.change;
    if (entry.variant.slot == Slot::axes || change.fills_as_planar || change.wraps_input) {
      readings.push_back(change);
    }
  }
  for (const Hypothesis& reading : readings) {
    for (const std::string_view name : Convention::profile_names()) try_guess(name, reading);
  }
}

void ProfileTrials::try_guess(std::string_view name, const Hypothesis& reading) {
  Hypothesis hypothesis;
  try {
    hypothesis.choices = judge_.problem().choices_of(Convention::profile(name), reading,
                                                     conventions::Fidelity::guessed);
  } catch (const Error&) {
    return;  // The package has no such call.
  }
  for (const Variant& variant : split(reading)) apply(variant, hypothesis);
  const Call& call = judge_.problem().call();
  std::vector<Variant> unusual = split(hypothesis);
  std::erase_if(unusual, [&](const Variant& variant) { return is_ordinary(variant, call); });
  findings_.offer(unusual, Tolerance::exact);
  if (call.output.is_float()) findings_.offer(unusual, Tolerance::honest);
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
