// The quantization half of each profile. choices_for() refuses what a call's layouts show.
#pragma once

#include <span>

#include "operators/profiles.h"
#include "operators/quantize/conventions/evaluator.h"

namespace halfpixel::conventions {

// Throws Error, with the reason, where a profile does not model the call. `dynamic` tells
// DynamicQuantizeLinear from the QuantizeLinear that it ends with.
Choices choices_for(const Convention& convention, const QuantizeSpec& spec, bool dynamic = false,
                    Fidelity fidelity = Fidelity::checked);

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
