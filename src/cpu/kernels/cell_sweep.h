// The loops of all the kernels that make cells. Each source row is filtered in the same loop that
// makes the output rows between it and the row before.
//
// A Cell has the type `Lane` of its working vectors and `Weight` of its stream, and makes a group
// of kColumns at a time. filter(run, row, group) gives their working vectors. write<kWhole>(above,
// below, weights, row, column) makes their outputs, and is false to give up.
#pragma once

#include "cpu/kernels/weighted_sum.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

// Makes groups `begin` to `end` of `count` output rows. kCount is that count, or -1 for any.
template <int kCount, bool kWhole, class Cell>
HWY_INLINE bool sweep(const Cell& cell, const CellTile& tile, const std::byte* row,
                      std::ptrdiff_t output, int count, std::ptrdiff_t begin, std::ptrdiff_t end) {
  using Lane = typename Cell::Lane;
  const auto* weights = static_cast<const typename Cell::Weight*>(tile.down.weights) + 2 * output;
  std::array<decltype(cell.weights(weights)), std::max(kCount, 0)> held;
  HALFPIXEL_UNROLL
  for (std::ptrdiff_t j = 0; j < kCount; ++j) held[j] = cell.weights(weights + 2 * j);
  for (std::ptrdiff_t group = begin; group < end; ++group) {
    std::byte* const previous = tile.previous + group * kCellGroup * kVectorBytes<Lane>;
    const Vecs<Lane, kCellGroup> below = cell.filter(tile.along, row, group);
    Vecs<Lane, kCellGroup> above;
    HALFPIXEL_UNROLL
    for (std::ptrdiff_t i = 0; i < kCellGroup; ++i)
      above[i] = load<Lane>(previous + i * kVectorBytes<Lane>);
    store_sums<Lane>(below, 0, previous);
    const auto write = [&](const auto& pair,
                           std::ptrdiff_t j) HWY_ATTR __attribute__((always_inline)) {
      return cell.template write<kWhole>(above, below, pair, output + j, group * Cell::kColumns);
    };
    HALFPIXEL_UNROLL
    for (std::ptrdiff_t j = 0; j < kCount; ++j) {
      if (!write(held[j], j)) return false;
    }
    for (std::ptrdiff_t j = 0; kCount < 0 && j < count; ++j) {
      if (!write(cell.weights(weights + 2 * j), j)) return false;
    }
  }
  return true;
}

template <class Cell>
HWY_NOINLINE bool sweep_last_group(const Cell& cell, const CellTile& tile, const std::byte* row,
                                   int output, int count) {
  const std::ptrdiff_t group = tile.width / Cell::kColumns;
  return sweep<-1, false>(cell, tile, row, output, count, group, group + 1);
}

template <class Cell>
HWY_NOINLINE void make_cells(const Cell& given, const CellTile& job) {
  const Cell cell = given;  // Copies, which the stores can't alias.
  const CellTile tile = job;
  const RowStream& stream = tile.down;
  const std::ptrdiff_t whole = tile.width / Cell::kColumns;
  const bool has_rest = tile.width % Cell::kColumns != 0;
  // The row before the first has no weight, but it must be finite.
  std::memset(tile.previous, 0, (whole + (has_rest ? 1 : 0)) * kCellGroup * kVectorBytes<float>);
  for (int row = 0, output = 0; output < stream.outputs; ++row) {
    int count = 0;
    while (output + count < stream.outputs && stream.last[output + count] - stream.origin <= row) {
      ++count;
    }
    const std::byte* const from = tile.source[std::min(row, tile.source.count - 1)];
    const bool goes_on = count == 2   ? sweep<2, true>(cell, tile, from, output, count, 0, whole)
                         : count == 1 ? sweep<1, true>(cell, tile, from, output, count, 0, whole)
                                      : sweep<-1, true>(cell, tile, from, output, count, 0, whole);
    if (!goes_on || (has_rest && !sweep_last_group(given, job, from, output, count))) return;
    output += count;
  }
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
