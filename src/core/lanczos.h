// Lanczos' filter, L(x) = sinc(x) · sinc(x / lobes), with the same bits on every machine.
#pragma once

#include <cstdint>

#include "core/fraction.h"

namespace halfpixel {

inline constexpr int kLanczosLobes = 3;
inline constexpr int kLanczosBits = 30;  // R5 rounds its weights to so many fraction bits.

// sin(πx)
double sine_of_half_turns(double x);

// To within 2^-48. It is 0 from `lobes` on.
double lanczos(double x, int lobes);

// L(top / bottom) · 2^30, to the nearest whole number, for top ≥ 0. The first computes in 50
// digits; the second only where a double leaves doubt. L is transcendental unless it is 0 or 1, so
// there are no ties.
std::int64_t precise_lanczos_weight(const BigInt& top, const BigInt& bottom, int lobes);
std::int64_t lanczos_weight(const BigInt& top, const BigInt& bottom, int lobes);

}  // namespace halfpixel
