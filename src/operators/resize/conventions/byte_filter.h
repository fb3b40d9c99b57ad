// Pictures of uint8 on the tuned kernels, under the conventions that those have the arithmetic of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "operators/resize/conventions/model.h"
#include "operators/resize/kernels/interface.h"

namespace halfpixel::conventions {

// Some consecutive outputs of an axis.
struct Stretch {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

struct Region {
  Stretch rows;
  Stretch columns;
};

// Immutable. It works on planes of rows, columns and channels; each row is dense.
class ByteFilter {
 public:
  // Absent unless the model suits it. Only the tables' entries for the region are worked out. A
  // region is for a model whose first two axes are the rows and the columns.
  static std::optional<ByteFilter> of(const ResizeModel& model, std::optional<Region> region = {});

  [[nodiscard]] std::size_t row_axis() const { return row_axis_; }
  [[nodiscard]] std::size_t table_bytes() const;

  // Holds one thread's rows. It is quickest on consecutive rows of one plane.
  class Worker {
   public:
    explicit Worker(const ByteFilter& filter);

    // `plane` is the input's first sample, and `y` counts from the region's first row.
    void write_row(const std::byte* plane, std::int64_t y, std::byte* to);

   private:
    [[nodiscard]] const std::byte* input_row(std::int64_t used) const;
    void filter_next_strip();
    void filter_columns(std::int64_t y, std::byte* to);

    const ByteFilter* filter_;
    const std::byte* plane_ = nullptr;
    std::unique_ptr<std::byte[]> memory_;
    std::byte* strip_ = nullptr;
    std::byte* results_ = nullptr;
    std::byte* staged_ = nullptr;  // A strip's rows, if the vertical pass comes first.
    std::vector<std::byte*>
        made_;  // Where each row that the horizontal pass makes goes, in a ring.
    std::vector<const std::byte*> sources_;  // The rows of the vertical pass.
    std::int64_t oldest_ = 0;                // The ring has the rows from this to before `next_`.
    std::int64_t next_ = 0;
  };

 private:
  struct Table {
    cpu::BytePass pass;
    std::vector<std::int32_t> begins;  // Empty if the axis has no pass.
    std::vector<cpu::TapPair> pairs;

    [[nodiscard]] bool is_used() const { return !begins.empty(); }
    [[nodiscard]] std::span<const cpu::TapPair> of(std::int64_t j) const;
    [[nodiscard]] Stretch reach_of(std::int64_t j) const;  // Of its places.
  };
  class Planner;

  std::size_t row_axis_ = 0;
  std::int64_t row_stride_ = 0;
  std::int64_t channels_ = 1;
  std::int64_t scalars_ = 0;  // Of an output row.
  Stretch read_;              // The bytes of an input row.
  bool columns_first_ = true;
  Table across_;  // Its places count from read_.first.
  Table down_;    // Its places are indices of used_rows_.
  // The horizontal pass has either the blocks that it transposes, or the steps that pick its taps.
  std::vector<std::int32_t> blocks_;
  std::vector<cpu::PickStep> picks_;
  std::int64_t scalars_in_block_ = 0;
  std::int64_t strip_rows_ = 0;  // That it takes at once.
  std::vector<std::int32_t> used_rows_;
  std::int64_t rows_ = 0;
  std::int64_t rows_at_once_ = 1;  // That an output row needs of the horizontal pass.
};

}  // namespace halfpixel::conventions
