// Which samples each output of a Resize reads, and with what weights, under some choices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "conventions/choices.h"
#include "halfpixel/convention.h"

namespace halfpixel {
struct ResizeSpec;
}

namespace halfpixel::audit {

// The choices that a convention makes for a node of a model. Throws Error where it has none.
conventions::Choices choices_on_node(const std::optional<Convention>& convention,
                                     const TensorLayout& input, const ResizeOptions& options);

// How two geometries differ on one axis.
struct Departure {
  std::size_t axis = 0;
  std::string phrase{};  // As in "3 of 7 outputs read another sample: output 3 reads 1, not 0".
};

class Geometry {
 public:
  // Choices that only move a value's last bits, or that round it, are dropped.
  Geometry(const TensorLayout& input, const ResizeOptions& options,
           const conventions::Choices& choices);

  [[nodiscard]] const conventions::Choices& choices() const { return choices_; }
  [[nodiscard]] const ResizeSpec& spec() const { return *spec_; }

  [[nodiscard]] std::vector<Departure> departures_from(const Geometry& expected) const;

  // Of a nearest Resize: the sample that each output copies. Absent if one is extrapolated.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> samples(std::size_t axis) const;

 private:
  conventions::Choices choices_;
  std::shared_ptr<const ResizeSpec> spec_;
};

}  // namespace halfpixel::audit
