// The pattern in which some elements of a tensor lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "halfpixel/tensor.h"

namespace halfpixel::diagnose {

class Places {
 public:
  explicit Places(Shape shape);

  // In rising order.
  void add(std::int64_t element);

  [[nodiscard]] std::int64_t count() const { return count_; }

  // These need at least one element.
  [[nodiscard]] Shape first() const { return index_of(first_); }
  [[nodiscard]] std::pair<Shape, Shape> box() const;  // Both corners are included.
  // Absent if there is no pattern. Two `picture_axes` are spoken of as rows and columns.
  [[nodiscard]] std::optional<std::string> in_words(
      const std::vector<std::size_t>& picture_axes) const;

 private:
  [[nodiscard]] Shape index_of(std::int64_t element) const;
  [[nodiscard]] std::string in_common_slices() const;
  [[nodiscard]] std::string in_crossing_slices(const std::vector<std::size_t>& picture_axes) const;

  Shape shape_;
  std::vector<std::vector<std::int64_t>> counts_;  // For each axis and index.
  std::vector<std::int64_t> kept_;                 // All, unless they are too many.
  std::int64_t count_ = 0;
  std::int64_t first_ = 0;
  std::int64_t last_ = 0;
  std::int64_t period_ = 0;  // It divides the distance between any two.
  std::int64_t depth_ = 0;   // The furthest that one lies from the border, which is 1.
};

}  // namespace halfpixel::diagnose
