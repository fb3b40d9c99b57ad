// The search for causes. docs/verdicts.md describes it.
#pragma once

#include <vector>

#include "diagnose/findings.h"

namespace halfpixel::diagnose {

struct SearchOutcome {
  std::vector<ProfileFit> profiles;
  // The sets of at most two variants that came nearest to the output, nearest first.
  std::vector<Hypothesis> near_misses;
  bool cut_short = false;  // By the limit on work.
};

// Offers to `findings` whatever passes on a sample.
SearchOutcome search(Judge& judge, Findings& findings);

}  // namespace halfpixel::diagnose
