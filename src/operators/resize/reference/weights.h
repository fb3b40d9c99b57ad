// R3 to R5 along one axis: where an output index lies in the input, and how it weighs the samples.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/fraction.h"
#include "operators/resize/spec.h"

namespace halfpixel::reference {

// R3: the source coordinate c of output index j.
Fraction coordinate(const ResizeSpec& spec, std::size_t axis, std::int64_t j);

struct Term {
  std::int64_t sample = 0;
  BigInt weight;  // Over the denominator; never zero (R7).
};

struct Weights {
  std::vector<Term> terms;  // In order of sample.
  BigInt denominator = 1;   // Positive, and the sum of the weights.

  // R3: an index outside a crop reads no sample.
  [[nodiscard]] bool outside() const { return terms.empty(); }
};

// R4, R5: the weights of output index j. Throws Error if they sum to zero.
Weights weights(const ResizeSpec& spec, std::size_t axis, std::int64_t j);

}  // namespace halfpixel::reference
