// An elementwise operator visits its elements in one order, by position from 0. An operand says
// where each position's element, or parameter value, lies in its own tensor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/element_type.h"

namespace halfpixel::cpu {

// Index i lies i / block · stride elements along.
struct OperandAxis {
  std::int64_t length = 1;
  std::int64_t stride = 0;
  std::int64_t block = 1;
};

// Consecutive positions along the innermost axis.
struct Stretch {
  std::int64_t offset = 0;  // Of the first one's element.
  std::int64_t first = 1;   // How many read that element; then each block reads the next.
  std::int64_t count = 0;
};

class Operand {
 public:
  enum class Role : std::uint8_t { data, parameter };

  // The axes are innermost first, and none is empty. Only a parameter's have blocks.
  Operand(Role role, ElementType type, bool packed, const std::vector<OperandAxis>& axes);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const TypeFacts& facts() const { return facts_; }
  [[nodiscard]] bool packed() const { return packed_; }
  [[nodiscard]] const OperandAxis& row() const { return axes_.front(); }
  // Positions this far apart read the same element.
  [[nodiscard]] std::int64_t period() const { return period_; }
  // Whether position p is element p, of a byte or more.
  [[nodiscard]] bool direct() const { return direct_; }

  // From a position to the end of its row.
  [[nodiscard]] Stretch stretch(std::int64_t position) const;

  // Calls visit(stretch) for each row's part of `count` positions, which may pass the period.
  template <class Visit>
  void for_each_stretch(std::int64_t position, std::int64_t count, const Visit& visit) const {
    while (count > 0) {
      Stretch part = stretch(position);
      part.count = std::min(part.count, count);
      visit(part);
      position += part.count;
      count -= part.count;
    }
  }

  // Copies `count` elements, a row's stride apart, to contiguous ones of a byte or more.
  void read(const std::byte* data, std::int64_t offset, std::int64_t count, std::byte* to) const;

  // Move the elements of `count` positions, in the role of data.
  void gather(const std::byte* data, std::int64_t position, std::int64_t count,
              std::byte* to) const;
  void scatter(const std::byte* from, std::int64_t position, std::int64_t count,
               std::byte* data) const;

 private:
  template <class Copy>
  void for_each_box(std::int64_t position, std::int64_t count, const Copy& copy) const;

  ElementType type_;
  TypeFacts facts_;
  bool packed_;
  std::vector<OperandAxis> axes_;  // Merged where they continue one another; at least one.
  std::int64_t period_ = 1;
  bool direct_ = false;
};

}  // namespace halfpixel::cpu
