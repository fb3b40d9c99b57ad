// The host's tensors, in the library's terms.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "halfpixel/tensor.h"
#include "host.h"

namespace halfpixel::plugin {

// Absent for a string, and for a type that is newer than this code.
std::optional<ElementType> element_type(ONNXTensorElementDataType code);

// Throws TypeError if element_type() has none for it.
TensorView view_of(Ort::ConstValue tensor);

// Every element, of float16, float32 or float64.
std::vector<double> reals_of(const TensorView& tensor);

// Every element, of int64 or of an integer type of 8 or 16 bits.
std::vector<std::int64_t> integers_of(const TensorView& tensor);

}  // namespace halfpixel::plugin
