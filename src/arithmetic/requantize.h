// From an integer sum to an output's code, in the ways that runtimes and hardware do it. Call these
// in the default floating-point environment.
#pragma once

#include <cstdint>

#include "arithmetic/choices.h"
#include "core/binary_number.h"

namespace halfpixel::conventions {

// A sum is to be multiplied by M = input · weight / (output · count).
struct Scales {
  double input = 1;
  double weight = 1;
  double output = 1;
  double count = 1;
};

// M, as the choices first form it in floating point.
double multiplier_of(const Scales& scales, const RequantizeChoices& choices);

// value / 2^shift
struct Multiplier {
  std::int64_t value = 0;
  int shift = 0;
};

// With ties away from zero. By default its size is from 2^30 to below 2^31.
Multiplier fixed_multiplier(double multiplier, const RequantizeChoices& choices = {});

BinaryNumber binary_of(Int128 units, int shift);

// The product, after the first of two roundings if there are two. That one drops as many bits as
// the multiplier has, with ties up.
BinaryNumber fixed_product(Int128 sum, Multiplier multiplier, const RequantizeChoices& choices);

// For a value below 2^62 in size.
std::int64_t rounded(const BinaryNumber& number, Rounding rounding);

// Whether the choices multiply an integer sum by a multiplier.
constexpr bool scales_sums(const Choices& choices) {
  const Scaling scaling = choices.requantize.scaling;
  return scaling != Scaling::exact && scaling != Scaling::float32_steps;
}

// The bits of a sum in an integer type, under such choices. Only the float scalings take a sum that
// is not whole.
std::uint64_t requantized(double sum, const Scales& scales, const Choices& choices,
                          const TypeFacts& type, std::int64_t zero_point);

}  // namespace halfpixel::conventions
