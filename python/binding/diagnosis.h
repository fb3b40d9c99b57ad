#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// What halfpixel._explain is made of.
void define_diagnosis(nb::module_& module);

}  // namespace halfpixel::binding
