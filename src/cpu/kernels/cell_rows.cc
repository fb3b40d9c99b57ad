// Cells in float64, where each vector holds channels of one pixel.
#include "cpu/kernels/cell_sweep.h"
#include "cpu/kernels/rounder.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

#if HALFPIXEL_PLAIN
void add_cell_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

template <ElementType kType, Method kMethod>
struct DoubleCell {
  using Lane = double;
  using Weight = double;
  using Group = Vecs<double, kCellGroup>;
  static constexpr std::ptrdiff_t kColumns = kCellGroup * kLanes<double>;

  [[nodiscard]] HWY_INLINE Vecs<double, 2> weights(const double* pair) const {
    return {round.weight(pair[0]), round.weight(pair[1])};
  }

  // The whole group is of one pixel, and its record is the two weights.
  HWY_INLINE Group filter(const CellRun& run, const std::byte* row, std::ptrdiff_t group) const {
    constexpr std::ptrdiff_t kStep = kLanes<double> * kFactsOf<kType>.bytes();
    const double* pair = reinterpret_cast<const double*>(run.records) + 2 * group;
    const std::byte* left = row + run.sources[2 * group];
    Group sums;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kCellGroup; ++i, left += kStep) {
      sums[i] = hn::MulAdd(splat(pair[1]), load_elements<double, kType>(left + run.step),
                           hn::Mul(splat(pair[0]), load_elements<double, kType>(left)));
    }
    return sums;
  }

  template <bool kWhole>
  [[nodiscard]] HWY_INLINE bool write(const Group& above, const Group& below,
                                      const Vecs<double, 2>& pair, std::ptrdiff_t row,
                                      std::ptrdiff_t x) const {
    Group sums;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kCellGroup; ++i) {
      sums[i] = hn::MulAdd(pair[1], below[i], hn::MulAdd(pair[0], above[i], round.start()));
    }
    round.prefetch_outputs(row + 2, x);
    return round.write_whole(sums, row, x, doubts);
  }

  Rounder<double, kType, kMethod, true> round;
  RareDoubts doubts;
};

template <ElementType kType>
void cells(const CellTile& tile, const Rounding& rounding, Doubts& doubts) {
  with_method<double, kType>(rounding.method, [&]<Method kMethod>() HWY_ATTR {
    make_cells(
        DoubleCell<kType, kMethod>{{rounding, tile.target, tile.width}, {doubts, tile.width}},
        tile);
  });
}

}  // namespace

void add_cell_kernels(ResizeKernels& kernels) {
  using enum ElementType;
  kernels.cells[float32] = cells<float32>;
  kernels.cells[float16] = cells<float16>;
  kernels.cells[bfloat16] = cells<bfloat16>;
}
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
