#pragma once

#include <span>

#include "operators/layers/layer.h"

namespace halfpixel::reference {

// I1 to I3, one output at a time, in fractions. The output is row-major.
void run_layer(const layers::Layer& layer, std::span<const void* const> data, void* output);

}  // namespace halfpixel::reference
