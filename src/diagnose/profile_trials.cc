#include "diagnose/profile_trials.h"

#include <string>

namespace halfpixel::diagnose {

std::vector<Variant> ProfileTrials::try_all() {
  const Call& call = judge_.problem().call();
  std::vector<Variant> all;
  for (const std::string_view name : Convention::profile_names()) {
    Hypothesis hypothesis;
    try {
      hypothesis.choices = judge_.problem().choices_of(Convention::profile(name));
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
  if (findings_.all().empty()) findings_.offer(split(hypothesis), Tolerance::honest, true);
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
