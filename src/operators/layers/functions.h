// Sigmoid and Tanh, to as many digits as it takes (I3).
#pragma once

#include "arithmetic/ratio.h"

namespace halfpixel::layers {

// The function's value lies from `low` to `high`.
struct Bracket {
  conventions::Ratio low;
  conventions::Ratio high;
};

// Each end is within 2^-bits of the value. A far larger v is taken as one whose value is within
// 2^-288 of 0 or ±1 too: no threshold of an output lies in between, since each is a multiple of
// 2^-150.
Bracket sigmoid_of(double v, int bits);
Bracket tanh_of(double v, int bits);

// For `round` that never falls. Both functions are irrational but at 0, where the bracket is one
// point, so more bits settle every value.
template <class Round>
auto settled(Bracket (*function)(double v, int bits), double v, const Round& round) {
  for (int bits = 128;; bits *= 2) {
    const Bracket bracket = function(v, bits);
    if (const auto low = round(bracket.low); low == round(bracket.high)) return low;
  }
}

// As ONNX Runtime has them in float32, with fused multiply-adds.
float rational_sigmoid(float v);
float rational_tanh(float v);

}  // namespace halfpixel::layers
