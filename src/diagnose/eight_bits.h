// Floats that are an 8-bit kernel's results, perhaps over 255.
#pragma once

#include <memory>
#include <vector>

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

struct Detour {
  double levels = 1;  // To each unit of the floats.
  std::unique_ptr<Problem> problem;
  Tensor observed;  // In 8 bits.
  // Narrow floats could have rounded to whole numbers too, so only equal bits will do.
  bool needs_bits = false;
};

// Empty unless every output is a level, while several of the answer's are far from one.
std::vector<Detour> detours_of(Problem& problem, const Tensor& observed);

// `inner` explains the detour's own problem. If that reproduces the output, this gives its fits to
// `explanation`, each with the detour as one more cause, and returns true.
bool add_detour(const Detour& detour, const Explanation& inner, const Tensor& answer,
                Explanation& explanation);

}  // namespace halfpixel::diagnose
