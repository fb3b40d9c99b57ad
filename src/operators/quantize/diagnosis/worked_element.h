// One output of a quantizer, derived by hand. The text starts with its index.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "operation/tensor.h"
#include "operators/quantize/spec.h"

namespace halfpixel::diagnose {

// `parameters` are that element's own, as a QuantizeSpec orders them.
std::string work_out_quantize(const QuantizeSpec& spec, const Tensor& input,
                              const std::array<double, 4>& parameters, const Tensor& answer,
                              std::int64_t position);

}  // namespace halfpixel::diagnose
