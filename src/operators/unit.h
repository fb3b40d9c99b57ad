// A unit is an operator with a DequantizeLinear on each data input and a QuantizeLinear on its
// output, taken as one and rounded once. Its operation is the operator's, with more operands:
// NAME_scale and NAME_zero_point for a data input NAME, in lower case, and the same for y.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "halfpixel/resize_options.h"
#include "operation/operation.h"

namespace halfpixel {

// The schema of the unit of an operator. The operator's own code serves the unit too, and finds the
// further operands by the functions below. A data input without a scale is not quantized.
Schema unit_schema(std::string_view name, const Schema& middle);

// As x_scale, for "X" and "_scale".
std::string parameter_name(std::string_view tensor, std::string_view ending);

// `tensor` is a data input's name, or y. Absent if it is not quantized, as outside any unit.
std::optional<Quantization> quantization_of(const Operation& operation, std::string_view tensor);

// That of y's zero point, or else uint8. Absent outside any unit.
std::optional<ElementType> unit_output_type(const Operation& operation);

}  // namespace halfpixel
