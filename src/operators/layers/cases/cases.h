// The layers' part of the gold suite.
#pragma once

#include <span>

#include "cases/families.h"
#include "cases/shrink.h"
#include "cases/traits.h"
#include "operators/layers/layer.h"

namespace halfpixel::cases {

inline constexpr int kLayersVersion = 3;

std::span<const Family> product_families();  // Of Conv, MatMul and their kin.
std::span<const Family> code_families();     // Of the layers that have no weights.

void describe_layer(const layers::Layer& layer, Traits& traits);
Edits layer_edits(const Operation& operation, const layers::Layer& layer);

}  // namespace halfpixel::cases
