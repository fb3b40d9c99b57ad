#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// fake_quantize and fake_quantize_bounds, and for tests reference_fake_quantize.
void define_fake_quantize(nb::module_& module);

}  // namespace halfpixel::binding
