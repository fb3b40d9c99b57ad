#include "operators/resize/cpu/piece_table.h"

#include <algorithm>
#include <cstdint>

namespace halfpixel::cpu {
namespace {

// Of any output in any input row.
class Weights {
 public:
  explicit Weights(const RowFilter& filter) : filter_(filter) {}

  [[nodiscard]] int at(std::ptrdiff_t output, int row) const {
    if (output < 0 || output >= filter_.outputs) return 0;
    const int tap = row - filter_.first[output];
    if (tap < 0 || tap >= filter_.count[output]) return 0;
    return static_cast<const std::int16_t*>(filter_.weights)[output * filter_.weight_stride + tap];
  }

  [[nodiscard]] int slope(int output, int row) const {
    return at(output, row + 1) - at(output, row);
  }

  // The longest from `row` on, and before `end`. Any two rows lie on a line.
  [[nodiscard]] Piece piece(int output, int row, int end) const {
    const auto goes_on = [&](int each, int rows) {
      return slope(each, row + rows - 1) == slope(each, row);
    };
    int rows = std::min(end - row, 1);
    while (row + rows < end && rows < kMostPieceRows && goes_on(output, rows) &&
           goes_on(output + 1, rows)) {
      ++rows;
    }
    const auto line = [&](int each) {
      return Piece::Line{static_cast<std::int16_t>(at(each, row + rows / 2)),
                         static_cast<std::int16_t>(slope(each, row))};
    };
    return {row, rows, output, line(output), line(output + 1)};
  }

 private:
  RowFilter filter_;
};

}  // namespace

// The pieces of output j are the rows that it reads after output j − 1 has ended. Output j + 2 has
// not begun, so only j and j + 1 read them. Each output has a piece, if an empty one.
PieceTable::PieceTable(const Nest& nest, const PassWeights& weights) {
  const auto outputs = static_cast<int>(nest.y.length);
  const RowFilter filter = weights.filter(0, outputs);
  const Weights all(filter);
  pieces_.reserve(static_cast<std::size_t>(outputs) + 8);
  int row = *std::min_element(filter.first, filter.first + outputs);
  for (int output = -1; output < outputs; ++output) {
    const int end = output < 0 ? row : std::max(row, filter.first[output] + filter.count[output]);
    const std::size_t first = pieces_.size();
    do {
      pieces_.push_back(all.piece(output, row, end));
      row += pieces_.back().rows;
    } while (row < end);
    pieces_[first].opens = true;
    pieces_.back().closes = output >= 0;
  }
}

PieceRun PieceTable::run(const Tile& tile) const {
  const auto from = [&](std::int64_t output) {
    return pieces_.data() +
           (std::ranges::lower_bound(pieces_, output, {}, &Piece::output) - pieces_.begin());
  };
  return {.begin = from(tile.rows.begin - 1),
          .end = from(tile.rows.begin + tile.rows.count),
          .origin = static_cast<std::int32_t>(tile.rows.source_begin),
          .first_output = static_cast<std::int32_t>(tile.rows.begin)};
}

}  // namespace halfpixel::cpu
