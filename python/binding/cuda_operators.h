// The operators, for an x that is on the GPU of this index.
#pragma once

#include "quantize_arguments.h"
#include "resize_arguments.h"

namespace halfpixel::binding {

nb::object resize_on_cuda(ResizeAttributes::Arguments arguments, int index);
nb::object quantize_on_cuda(QuantizeCall::Arguments arguments, int index);
nb::object dequantize_on_cuda(DequantizeCall::Arguments arguments, int index);

}  // namespace halfpixel::binding
