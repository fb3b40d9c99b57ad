// The operators that the library computes.
#pragma once

#include <cstdint>

namespace halfpixel {

enum class Operator : std::uint8_t {
  resize,
  quantize,
  dequantize,
  dynamic_quantize,
  fake_quantize
};

}  // namespace halfpixel
