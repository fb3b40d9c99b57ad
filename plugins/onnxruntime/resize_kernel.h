#pragma once

#include <cstddef>
#include <memory>

#include "call.h"
#include "halfpixel/resize_options.h"
#include "resize_node.h"

namespace halfpixel::plugin {

// Where the parameters of one side of a quantized Resize (R8) are among the inputs. A side with no
// scale is not quantized.
struct QuantizationInputs {
  std::size_t scale = kNoInput;
  std::size_t zero_point = kNoInput;
};

// `options` has all that the inputs do not give.
std::unique_ptr<Kernel> make_resize_kernel(ResizeOptions options, ResizeInputs inputs,
                                           QuantizationInputs input_side = {},
                                           QuantizationInputs output_side = {});

}  // namespace halfpixel::plugin
