#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// What `halfpixel audit` asks about one node. No function reads its data.
void define_audit(nb::module_& module);

}  // namespace halfpixel::binding
