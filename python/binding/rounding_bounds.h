#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// The least and the greatest output that the verdict `rounding` accepts, element by element.
void define_rounding_bounds(nb::module_& module);

}  // namespace halfpixel::binding
