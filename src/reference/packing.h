// Tensor by their offset, which need not be a whole number of bytes.
#pragma once

#include <cstdint>

#include "halfpixel/quantize_options.h"
#include "reference/element.h"

namespace halfpixel::reference {

// The offset counts elements. Bits above the type's width come back as zeros.
Bits load_at(const void* data, std::int64_t offset, ElementType type, Packing packing);

// A packed element's neighbours keep their bits.
void store_at(Bits bits, void* data, std::int64_t offset, ElementType type, Packing packing);

}  // namespace halfpixel::reference
