// The data of a case, aimed at the faults that its node could have.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "cases/draw.h"
#include "operation/operation.h"

namespace halfpixel::cases {

enum class Data : std::uint8_t {
  noise,       // Moderate values, all unlike. For a quantizer, within its range.
  ramp,        // Each element is its own position, so an output shows what was read.
  ties,        // Small integers, whose means are often halves; or a quantizer's thresholds.
  extremes,    // The ends of the type, or of a quantizer's range, and beyond.
  flat,        // One value, which weights that do not add up to 1 would change.
  impulses,    // Lone samples, which show the weights.
  wide,        // Values that need every bit of the type.
  tiny,        // Subnormals, and zeros of both signs.
  nan,         // Noise with a few NaNs.
  infinities,  // Noise with a few infinities.
};

std::string_view name_of(Data data);

// For an operator that takes any values alike. It puts no NaN or infinity in a float.
void fill_samples(Tensor& tensor, Data data, Draw& draw);

// The kinds for such an operator, with `more` after the first three.
std::vector<Data> kinds_of_samples(const Operation& operation, const std::vector<Data>& more = {});

// Replaces the values of all the operation's data, as its operator does, and then adds those that
// are not finite.
void fill(Operation& operation, Data data, Draw& draw);

}  // namespace halfpixel::cases
