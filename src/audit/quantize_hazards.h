#pragma once

#include <optional>

#include "audit/hazards.h"
#include "halfpixel/quantize_options.h"

namespace halfpixel::audit {

// Of a QuantizeLinear. Throws Error on bad options.
Findings quantize_hazards(const TensorLayout& input, const TensorView& scale,
                          const std::optional<TensorView>& zero_point,
                          const QuantizeOptions& options, const Question& question);

}  // namespace halfpixel::audit
