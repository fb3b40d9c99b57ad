// What a Resize or Upsample node says, at any opset.
#pragma once

#include <cstddef>

#include "attributes.h"
#include "call.h"
#include "halfpixel/resize_options.h"

namespace halfpixel::plugin {

// Where each operand is among the inputs.
struct ResizeInputs {
  std::size_t data = 0;
  std::size_t roi = kNoInput;
  std::size_t scales = kNoInput;
  std::size_t sizes = kNoInput;
};

ResizeInputs resize_inputs(const Attributes& attributes);

// Throws Error on a name that ONNX does not have.
ResizeOptions resize_attributes(const Attributes& attributes);

}  // namespace halfpixel::plugin
