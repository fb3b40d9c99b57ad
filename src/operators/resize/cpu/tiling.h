// Cuts each image into tiles that are computed apart, with their intermediates in cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "operators/resize/cpu/nest.h"

namespace halfpixel::cpu {

struct Tile {
  Span rows, pixels;
  std::int64_t strip = 0;
  std::int64_t outer_index = 0;      // Counts through the outer dimensions, innermost fastest.
  const std::byte* input = nullptr;  // Sample 0 of every dimension but the batch.
  std::byte* output = nullptr;       // The tile's own first output.
  std::ptrdiff_t ahead = 0;  // About how far the next tile's samples are from these, in bytes.
};

// The most that any tile holds. Widths are in elements.
struct TileExtent {
  int rows = 0, source_rows = 0;
  int width = 0, source_width = 0;
};

// What a method asks of its tiles.
struct TileWishes {
  int rows = 1;                // Bands are this high, or a multiple of it if the rows are short.
  int most_rows = 1024;        // At most 2^16, for Doubts.
  double most_width = 0x1p15;  // In elements, unless a single pixel has more. Also for Doubts.
  // The bytes of cache that it uses for each element of four grids, and how many it has.
  double per_source = 0;         // Source rows × source width.
  double per_source_row = 0;     // Source rows × output width.
  double per_source_column = 0;  // Output rows × source width.
  double per_output = 0;
  double cache_bytes = 0;
  double most_samples = 0;  // Source rows × source width, unless a single pixel needs more.
};

struct TileShape {
  int rows = 1;
  int pixels = 1;
};

TileShape choose_tile_shape(const Nest& nest, const TileWishes& wishes);

class Tiling {
 public:
  Tiling(const Nest& nest, TileShape shape);

  [[nodiscard]] TileShape shape() const { return shape_; }
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t strips() const { return strips_; }
  [[nodiscard]] Span strip(std::int64_t index) const;
  [[nodiscard]] Tile tile(std::int64_t index, const std::byte* input, std::byte* output) const;
  [[nodiscard]] std::size_t bytes() const;

  // Of the tiles; or of their parts, when each is cut into parts of the given shape.
  [[nodiscard]] TileExtent extent() const { return extent(shape_); }
  [[nodiscard]] TileExtent extent(TileShape part) const;

  template <class Visit>
  void for_each_part(const Tile& whole, TileShape shape, const Visit& visit) const {
    Tile part = whole;
    for (int row = 0; row < whole.rows.count; row += shape.rows) {
      part.rows = nest_.rows(whole.rows.begin + row, std::min(shape.rows, whole.rows.count - row));
      for (int pixel = 0; pixel < whole.pixels.count; pixel += shape.pixels) {
        part.pixels = nest_.pixels(whole.pixels.begin + pixel,
                                   std::min(shape.pixels, whole.pixels.count - pixel));
        part.output = whole.output + row * nest_.y.output_stride + pixel * nest_.x.output_stride;
        visit(part);
      }
    }
  }

 private:
  [[nodiscard]] Span band(std::int64_t index) const;

  const Nest& nest_;
  TileShape shape_;
  std::int64_t bands_, strips_, count_;
  // Empty for a dimension that is not resized, which may be far longer than any table.
  std::vector<Span> band_spans_, strip_spans_;
};

}  // namespace halfpixel::cpu
