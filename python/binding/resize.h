#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// resize, and for tests reference_resize and last_statistics.
void define_resize(nb::module_& module);

}  // namespace halfpixel::binding
