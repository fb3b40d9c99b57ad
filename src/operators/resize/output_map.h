// From a real value to an output element of a Resize.
#pragma once

#include <cstdint>

#include "operators/resize/exact_element.h"

namespace halfpixel {

struct QuantizationSpec;

OutputMap map_between(const QuantizationSpec& from, const QuantizationSpec& to);

// What a crop gives outside the input (R3); of a complex type, the real part.
std::uint64_t extrapolated_bits(ElementType type, float value, const OutputMap& map);

}  // namespace halfpixel
