// Finds one convention that gives all of a device's outputs. docs/conventions.md has the method.
// Call these in the default floating-point environment.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "halfpixel/convention.h"
#include "operation/operation.h"

namespace halfpixel::conventions {

struct Sample {
  Operation operation;
  Tensor output;  // The device's first.
};

struct Fitted {
  std::vector<Choice> choices;      // As few as will do.
  std::vector<std::size_t> missed;  // The samples that these nearest choices do not reproduce.
};

Fitted fit_convention(std::span<const Sample> samples);

// Those of the operations on which the convention differs from a neighbour that reproduces every
// sample as well.
std::vector<std::size_t> separating_operations(std::span<const Sample> samples,
                                               const Convention& convention,
                                               std::span<const Operation> operations);

}  // namespace halfpixel::conventions
