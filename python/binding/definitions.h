// Each part of the extension adds its names to the module. _native.pyi lists them.
#pragma once

#include "numpy_api.h"

namespace halfpixel::binding {

// The typed calls, with their forms of explain.
void define_resize(nb::module_& module);
void define_quantize(nb::module_& module);
void define_fake_quantize(nb::module_& module);

// These serve every operator.
void define_operation(nb::module_& module);
void define_plan(nb::module_& module);
void define_suite(nb::module_& module);
void define_diagnosis(nb::module_& module);
void define_audit(nb::module_& module);
void define_fitting(nb::module_& module);

void define_preprocess(nb::module_& module);
void define_studies(nb::module_& module);     // Deviations, tap tables and the like.
void define_pictures(nb::module_& module);    // What resizing a picture as a picture needs.
void define_cuda_hooks(nb::module_& module);  // Copies to and from a GPU, and its emulator.

}  // namespace halfpixel::binding
