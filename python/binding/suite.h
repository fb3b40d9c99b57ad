#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// What halfpixel._suite is made of.
void define_suite(nb::module_& module);

}  // namespace halfpixel::binding
