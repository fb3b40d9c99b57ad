// The quantization half of each profile. choices_for() refuses what a call's layouts show.
#pragma once

#include <span>

#include "conventions/profiles.h"
#include "conventions/quantize_evaluator.h"

namespace halfpixel::conventions {

// Refuses the rest: values that a profile's package treats in a way that is not modelled.
class ValueGuard {
 public:
  ValueGuard(const Profile& profile, const QuantizeSpec& spec, bool dynamic)
      : profile_(&profile), spec_(spec), dynamic_(dynamic), reader_(spec, {}) {}

  // Throws Error. DynamicQuantizeLinear has only its input read, and the others their parameters.
  void check(const void* input, std::span<const void* const> parameters) const;

 private:
  const Profile* profile_;
  QuantizeSpec spec_;
  bool dynamic_;
  QuantizeEvaluator reader_;
};

}  // namespace halfpixel::conventions
