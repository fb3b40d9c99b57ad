// The four operators of this folder. They share one spec, one evaluator and one set of kernels.
#pragma once

#include <cstdint>

namespace halfpixel {

enum class Quantizer : std::uint8_t { quantize, dequantize, dynamic_quantize, fake_quantize };

}  // namespace halfpixel
