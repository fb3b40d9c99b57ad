// Tries each real package's arithmetic on the output.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "diagnose/findings.h"

namespace halfpixel::diagnose {

class ProfileTrials {
 public:
  ProfileTrials(Judge& judge, Findings& findings) : judge_(judge), findings_(findings) {}

  // Offers the causes of those that fit. Returns the variants of all that model the call.
  Hypothesis try_all();

  // Where none fits, offers the problem's guesses.
  void try_guesses();

  [[nodiscard]] bool any_exact() const { return !exact_.empty(); }

  // Those that fit bit for bit; failing that, those that fit to within rounding. Where the answer
  // itself is within rounding of the output, so is nearly every profile, and none is given.
  std::vector<ProfileFit> fits();

 private:
  void try_one(const ProfileHypothesis& profile);

  Judge& judge_;
  Findings& findings_;
  std::vector<ProfileFit> exact_;
  std::vector<std::pair<std::string_view, Hypothesis>> loose_;
};

}  // namespace halfpixel::diagnose
