#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "diagnose/problem.h"
#include "operators/quantize/call.h"

namespace halfpixel::diagnose {

// What DynamicQuantizeLinear was seen to choose.
struct ObservedChoice {
  std::optional<float> scale{};
  std::optional<std::uint8_t> zero_point{};
};

// Throws Error if the call is not valid.
std::unique_ptr<Problem> quantize_problem(const QuantizerCall& call, const Execution& execution,
                                          const Uncertainty& uncertainty = {},
                                          const ObservedChoice& observed = {});

}  // namespace halfpixel::diagnose
