#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// copy_to_cuda and copy_from_cuda, with which the check's adapter and the tests need no library of
// GPU arrays. A build with tests also has emulate_cuda and cuda_emulator_log.
void define_cuda_hooks(nb::module_& module);

}  // namespace halfpixel::binding
