// Fills the outputs that lie outside a crop (R3).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cpu/strided_copy.h"
#include "operators/resize/exact_element.h"
#include "operators/resize/geometry/axis_taps.h"

namespace halfpixel::cpu {

class Extrapolation {
 public:
  // `map` takes a real value to an output element.
  Extrapolation(const TensorLayout& output, std::span<const std::optional<AxisTaps>> taps,
                float value, const OutputMap& map);

  void fill(std::byte* output) const;

 private:
  struct Box {
    std::ptrdiff_t offset = 0;
    std::vector<CopyAxis> axes;
  };

  std::vector<Box> boxes_;
  std::size_t element_bytes_;
  std::array<std::uint64_t, 2> element_{};  // An imaginary part stays 0.
};

}  // namespace halfpixel::cpu
