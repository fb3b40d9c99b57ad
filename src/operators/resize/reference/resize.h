// Resize as R1 to R7 state it, one element at a time, in numbers of any size. It shares no
// arithmetic with the kernels, which are tested against it.
#pragma once

#include "halfpixel/resize_options.h"
#include "halfpixel/tensor.h"

namespace halfpixel::reference {

// The type and shape of the result, with no strides.
TensorLayout resize_output(const TensorLayout& input, const ResizeOptions& options);

// The output is dense and row-major. Throws Error, before writing anything, on bad input.
void resize(const void* input, const TensorLayout& layout, const ResizeOptions& options,
            void* output);

// Only the output element at `index`, which lies within the output's shape.
void resize_element(const void* input, const TensorLayout& layout, const ResizeOptions& options,
                    const Shape& index, void* element);

}  // namespace halfpixel::reference
