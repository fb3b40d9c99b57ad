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
  std::vector<Variant> try_all();

  // Where none fits: each package's nearest arithmetic, on the call as each of the catalogue's
  // misreadings has it. That finds more causes at once than the search can.
  void try_guesses(const std::vector<Entry>& catalogue);

  [[nodiscard]] bool any_exact() const { return !exact_.empty(); }

  // Those that fit bit for bit; failing that, those that fit to within rounding. Where the answer
  // itself is within rounding of the output, so is nearly every profile, and none is given.
  std::vector<ProfileFit> fits();

 private:
  void try_one(std::string_view name, const Hypothesis& hypothesis,
               const std::vector<Variant>& unusual);

  void try_guess(std::string_view name, const Hypothesis& reading);

  Judge& judge_;
  Findings& findings_;
  std::vector<ProfileFit> exact_;
  std::vector<std::pair<std::string_view, Hypothesis>> loose_;
};

}  // namespace halfpixel::diagnose
