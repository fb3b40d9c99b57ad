// Resize as an Operator, under its three names.
#pragma once

#include "halfpixel/resize_options.h"
#include "operation/operator.h"

namespace halfpixel {

const Operator& resize_operator();
const Operator& upsample_operator();          // Before opset 10.
const Operator& quantized_resize_operator();  // The unit of R8.

// For an operation of any of them. Throws Error on a bad attribute or list.
ResizeOptions resize_options(const Operation& resize);

}  // namespace halfpixel
