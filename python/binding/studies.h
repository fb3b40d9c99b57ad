#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// What halfpixel._studies is made of.
void define_studies(nb::module_& module);

}  // namespace halfpixel::binding
