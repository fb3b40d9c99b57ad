// The choice premultiplies_alpha: colours are multiplied by alpha in 8 bits before a filter, and
// divided by the filtered alpha after it, so that hidden colours do not bleed.
#pragma once

#include <cstdint>
#include <vector>

#include "halfpixel/tensor.h"

namespace halfpixel {
struct ResizeSpec;
}

namespace halfpixel::conventions {

// Whether it can hold pictures of uint8 whose last axis is grey or RGB, and then alpha.
bool has_alpha(const TensorLayout& input);

// Whether the choice has a use: such a picture is filtered to another shape, and keeps its type.
bool filters_alpha(const TensorLayout& input, const ResizeSpec& spec);

// A dense, row-major copy with each colour·alpha/255 rounded to nearest. The layout has its
// strides.
std::vector<std::uint8_t> premultiplied(const void* pixels, const TensorLayout& layout);

// Each colour becomes min(⌊255·colour/alpha⌋, 255), or stays where alpha is 0.
void unpremultiply(void* pixels, const TensorLayout& layout);

}  // namespace halfpixel::conventions
