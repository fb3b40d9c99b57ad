// Weights of 16 bits, for a first pass in integers over 8-bit samples. docs/proofs.md bounds the
// error of those that are approximate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "operators/resize/geometry/axis_taps.h"

namespace halfpixel::cpu {

enum class ShortWeights : std::uint8_t {
  whole,        // Exact, and they sum to the denominator.
  numerators,   // Exact, with a scale for each output.
  approximate,  // Likewise scaled.
};

bool can_have_short_weights(const AxisTaps& taps);

// The denominator may be 0.
ShortWeights short_weights_of(const AxisTaps& taps, std::int64_t denominator);

// About what approximate_weights() will return, without its search.
double usual_short_weight_error(const AxisTaps& taps);

// Writes whole weights W for each entry, `stride` apart, and the scale 1/ΣW. Returns a bound on
// Σ|W/ΣW − weight|. The more `outputs` they will make, the longer it searches for a small one.
double approximate_weights(const AxisTaps& taps, std::int64_t outputs, std::ptrdiff_t stride,
                           std::span<std::int16_t> weights, std::span<float> scales);

}  // namespace halfpixel::cpu
