// Which samples each output of a Resize reads, and with what weights, under some choices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "arithmetic/choices.h"
#include "operation/hazards.h"
#include "operators/resize/audit/coordinate_estimate.h"

namespace halfpixel {
struct ResizeSpec;
}

namespace halfpixel::audit {

// How two geometries differ on one axis.
struct Departure {
  std::size_t axis = 0;
  std::string phrase{};  // As in "3 of 7 outputs read another sample: output 3 reads 1, not 0".
};

// The same without those that only move a value's last bits, or that round it.
conventions::Choices geometric_part(const TensorLayout& input, const ResizeOptions& options,
                                    conventions::Choices choices);

class Geometry {
 public:
  // It keeps the geometric part of the choices.
  Geometry(const TensorLayout& input, const ResizeOptions& options,
           const conventions::Choices& choices);

  [[nodiscard]] const conventions::Choices& choices() const { return choices_; }
  [[nodiscard]] const ResizeSpec& spec() const { return *spec_; }

  [[nodiscard]] std::vector<Departure> departures_from(const Geometry& expected,
                                                       Detail detail) const;

  // Of a nearest Resize: the sample that each output copies, or kExtrapolated.
  [[nodiscard]] const std::vector<std::int64_t>& samples(std::size_t axis) const;

 private:
  [[nodiscard]] AxisView view(std::size_t axis) const { return {*spec_, axis, choices_}; }

  conventions::Choices choices_;
  std::shared_ptr<const ResizeSpec> spec_;
  // By axis. One geometry is set beside many others, so copies share what has been worked out.
  std::shared_ptr<std::map<std::size_t, std::vector<std::int64_t>>> samples_;
};

}  // namespace halfpixel::audit
