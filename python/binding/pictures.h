#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// What the command line needs to resize a picture as a picture.
void define_pictures(nb::module_& module);

}  // namespace halfpixel::binding
