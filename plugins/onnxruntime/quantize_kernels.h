#pragma once

#include <memory>

#include "attributes.h"
#include "call.h"

namespace halfpixel::plugin {

std::unique_ptr<Kernel> make_quantize_kernel(const Attributes& attributes);
std::unique_ptr<Kernel> make_dequantize_kernel(const Attributes& attributes);
std::unique_ptr<Kernel> make_dynamic_quantize_kernel(const Attributes& attributes);

}  // namespace halfpixel::plugin
