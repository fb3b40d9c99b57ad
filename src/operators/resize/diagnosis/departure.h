// All that a runtime may do otherwise in a Resize.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "arithmetic/choices.h"
#include "operators/misreading.h"

namespace halfpixel::diagnose {

// Which axes the lists are taken to be for.
enum class AxesReading : std::uint8_t {
  as_given,
  without_negative,  // Those that `axes` names by a negative number are left alone.
  spatial,           // `axes` is not read, and the first two are left alone.
  swapped,           // The two resized axes have each other's size or scale.
};

struct ResizeDeparture {
  conventions::Choices choices{};

  // Attributes that no convention sets, since they are the call itself.
  std::optional<ResizeMode> mode{};
  bool extrapolates_zero = false;
  AxesReading axes = AxesReading::as_given;
  // This axis is left as it is, so the output is too short or too long. No row sets it.
  std::optional<std::size_t> skipped_axis{};

  // Coordinates come from some float32 formula, so each that is near a tie may fall either way.
  bool free_ties = false;
  // An NHWC crop is extrapolated at the positions that would be outside if it were NCHW.
  bool fills_as_planar = false;
  bool wraps_input = false;  // 64-bit integers become int32 on their way in.
  Misreading misreading = Misreading::none;

  bool operator==(const ResizeDeparture&) const = default;
};

// Throws Error if the departure does not suit them. Its `choices` are still to be applied.
ResizeOptions options_of(const ResizeDeparture& departure, ResizeOptions options,
                         const Shape& shape);

}  // namespace halfpixel::diagnose
