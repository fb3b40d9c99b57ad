#pragma once

#include "operation/hazards.h"
#include "operators/layers/layer.h"

namespace halfpixel::audit {

// What a layer's weights alone show. Whether data ever meets it takes a run.
Findings layer_hazards(const layers::Layer& layer, const Question& question);

}  // namespace halfpixel::audit
