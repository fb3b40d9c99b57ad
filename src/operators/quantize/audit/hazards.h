#pragma once

#include <optional>
#include <vector>

#include "halfpixel/quantize_options.h"
#include "operation/hazards.h"
#include "operators/quantize/spec.h"

namespace halfpixel::audit {

// Of a QuantizeLinear. Throws Error on bad options.
Findings quantize_hazards(const TensorLayout& input, const TensorView& scale,
                          const std::optional<TensorView>& zero_point,
                          const QuantizeOptions& options, const Question& question);

// Of a DequantizeLinear or a FakeQuantize, with the data of each of its parameters; or with none,
// of a DynamicQuantizeLinear. They have no hazard that their parameters show, so a runtime whose
// choices could change a result is a doubt.
Findings quantizer_doubts(const QuantizeSpec& spec, const std::vector<const void*>& parameters,
                          const Question& question);

}  // namespace halfpixel::audit
