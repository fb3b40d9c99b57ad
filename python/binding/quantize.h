#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// quantize_linear, dequantize_linear and dynamic_quantize_linear, and for tests a reference_ twin
// of each.
void define_quantize(nb::module_& module);

}  // namespace halfpixel::binding
