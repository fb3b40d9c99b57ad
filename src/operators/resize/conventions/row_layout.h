// How the bulk evaluators cut a Resize into rows, and share the rows among threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "cpu/strided_copy.h"
#include "operators/resize/conventions/model.h"

namespace halfpixel::conventions {

// A row is all that shares its indices on the axes before `split`. The tables must be complete.
class RowLayout {
 public:
  RowLayout(const ResizeModel& model, std::size_t first_inner_axis);

  struct Place {
    std::int64_t input_offset = 0;  // In bytes; at index 0 of an axis that takes a sum.
    std::int64_t last_index = 0;    // On the axis before the split.
    bool outside = false;
  };
  [[nodiscard]] Place place_of(std::int64_t row) const;

  [[nodiscard]] std::int64_t output_offset(std::int64_t row, const Shape& strides) const;

  // A row's axes, innermost first and merged where they can be, for a copy from the given strides
  // to dense items, or from dense items to them.
  [[nodiscard]] std::vector<cpu::CopyAxis> gathering(const Shape& shape, const Shape& strides,
                                                     std::ptrdiff_t item_bytes) const;

  // Calls make_row(row, bytes) for each row, on any threads, and then extrapolates. Each thread has
  // a function of its own from `start`, and takes consecutive rows.
  using RowMaker = std::function<void(std::int64_t row, const Place& place, std::byte* dense)>;
  void write(std::byte* output, const Shape& strides, const Execution& execution,
             const std::function<RowMaker()>& start) const;

  // The places in a row that are extrapolated, though the row as a whole is not.
  [[nodiscard]] const std::vector<std::int64_t>& outside() const { return outside_; }

  const std::size_t split;
  std::int64_t rows = 1;
  std::int64_t length = 1;  // Of an output row, in scalars.

 private:
  void extrapolate(std::int64_t row, bool all, std::byte* dense) const;

  const ResizeModel& model_;
  std::vector<const AxisTable*> tables_;  // For each axis; null where it is not resized.
  std::vector<std::int64_t> outside_;
};

}  // namespace halfpixel::conventions
