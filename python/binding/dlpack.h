#pragma once

#include "arguments.h"
#include "arrays.h"

namespace halfpixel::binding {

// A NumPy view of a DLPack producer's memory. numpy.from_dlpack would refuse bfloat16.
nb::object view_of_dlpack(const Argument& argument, Access access);

}  // namespace halfpixel::binding
