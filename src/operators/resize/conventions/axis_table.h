// What each output index of one axis reads, under any choices. Entries are worked out on demand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "arithmetic/choices.h"
#include "halfpixel/convention.h"

namespace halfpixel {
struct ResizeSpec;
}

namespace halfpixel::conventions {

struct Ratio;

// Valid until another entry of the same table is worked out.
struct Taps {
  bool outside = false;  // Of a crop.
  std::span<const std::int32_t> samples{};
  std::span<const double> weights{};  // The nearest doubles.
};

// What holds for all the entries so far.
struct TableBounds {
  std::size_t width = 1;   // The most taps.
  double gain = 1;         // Σ|weight|, to within rounding.
  double denominator = 1;  // The weights of each entry have a common one that is no greater.
  bool any_outside = false;
};

class AxisTable {
 public:
  // For a resized axis of a Resize whose output is not empty. Throws Error if the table would be
  // larger than max_bytes().
  AxisTable(const ResizeSpec& spec, std::size_t axis, const Choices& choices);
  ~AxisTable();
  AxisTable(const AxisTable&) = delete;
  AxisTable& operator=(const AxisTable&) = delete;

  // Throws Error where the weights sum to zero. After complete(), it changes nothing.
  [[nodiscard]] Taps at(std::int64_t j) const;
  void complete() const;

  // Of an entry that has been read. Its weights share their denominator.
  [[nodiscard]] Ratio exact_weight(std::int64_t j, std::size_t tap) const;
  [[nodiscard]] OutputTaps describe(std::int64_t j) const;

  // Present if the weights are fixed-point.
  [[nodiscard]] std::optional<int> fraction_bits() const;
  [[nodiscard]] const TableBounds& bounds() const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  class Builder;
  std::unique_ptr<Builder> builder_;
};

}  // namespace halfpixel::conventions
