// What each package chooses for a layer.
#pragma once

#include <optional>

#include "arithmetic/choices.h"
#include "halfpixel/convention.h"
#include "operators/keys.h"
#include "operators/layers/layer.h"

namespace halfpixel::layers {

// The answer's if `like` is absent. Throws Refusal where a profile does not model the layer.
conventions::Choices choices_for(const std::optional<Convention>& like, const Layer& layer,
                                 std::string_view operator_name);

conventions::Scope scope_of(const Layer& layer);

// The requantizers that packages share.
conventions::Choices in_float32(conventions::Scaling scaling = conventions::Scaling::float32);
conventions::Choices in_fixed_point(bool rounds_twice, conventions::Rounding last);
conventions::Choices adding(conventions::AddForm form, conventions::Rounding last, int bits = 20);

}  // namespace halfpixel::layers
