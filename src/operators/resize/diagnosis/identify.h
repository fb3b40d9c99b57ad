// Which package and call made one picture from another. docs/identify.md has the method.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "operation/tensor.h"

namespace halfpixel::diagnose {

struct Box {
  std::int64_t top = 0;
  std::int64_t left = 0;
  std::int64_t height = 0;
  std::int64_t width = 0;

  bool operator==(const Box&) const = default;
};

// In which type the package worked, and how its floats became the output's 8 bits.
enum class Route : std::uint8_t { bytes, floats, floats_rounded, floats_truncated };

enum class Agreement : std::uint8_t { bits, rounding, none };

struct Recipe {
  std::string_view package;
  std::string_view words;  // As in OwnCall.
  Box source;              // Of the input.
  Box resized;             // At 0, 0.
  Box kept;                // Of that.
  Route route = Route::bytes;
  bool reverses_channels = false;
  double divisor = 1;  // Of the result: 255, or 1.

  Agreement agreement = Agreement::none;
  double mean_error = 0;  // In the input's units.
  double max_error = 0;
};

// What saving and loading a picture makes of it.
using Storage = std::function<Tensor(const Tensor&)>;

// Both have a height, a width and as many channels, in uint8 or float32; else this throws Error.
// Returns all that agree best, the likelier first; or if none agrees, the nearest alone. Call it in
// the default floating-point environment.
std::vector<Recipe> identify(const Tensor& input, const Tensor& output,
                             const Storage& storage = {});

}  // namespace halfpixel::diagnose
