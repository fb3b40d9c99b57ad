// The data of a case, aimed at the faults that its node could have.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "cases/draw.h"
#include "cases/operation.h"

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

// The kinds that suit the operator and the type.
std::vector<Data> kinds_of_data(const Operation& operation);

// Replaces the values of the operation's data.
void fill(Operation& operation, Data data, Draw& draw);

// What fill() does for the three operators that quantize, before it adds what is not finite.
void fill_quantizer(Operation& operation, Data data, Draw& draw);

}  // namespace halfpixel::cases
