// Cells in 16-bit integers. methods/short_cells.cc shows that they round as the exact sums do.
#include "cpu/kernels/byte_intrinsics.h"
#include "cpu/kernels/cell_sweep.h"
#include "cpu/kernels/shuffle.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

#if !HALFPIXEL_PICKS_BYTES
void add_short_cell_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

using Shorts = Vec<std::uint16_t>;

enum class Reading : std::uint8_t { one_window, two_windows, in_order };

// Signed samples are read as unsigned ones that are 128 too large, which leaves ties as they are.
template <bool kSigned, Reading kReading, bool kDivides>
struct ShortCell {
  using Lane = std::uint16_t;
  using Weight = float;
  using Group = Vecs<Lane, kCellGroup>;
  static constexpr std::ptrdiff_t kColumns = kCellGroup * kLanes<Lane>;
  static constexpr std::ptrdiff_t kVector = kVectorBytes<Lane>;

  [[nodiscard]] HWY_INLINE Vecs<Lane, 2> weights(const float* pair) const {
    return {splat(static_cast<Lane>(pair[0])), splat(static_cast<Lane>(pair[1]))};
  }

  HWY_INLINE Group filter(const CellRun& run, const std::byte* row, std::ptrdiff_t group) const {
    return kReading == Reading::in_order ? filter_in_order(run, row, group)
                                         : filter_picked(run, row, group);
  }

  // Each two vectors are of one pixel. Their record is its two weights, twice.
  HWY_INLINE Group filter_in_order(const CellRun& run, const std::byte* row,
                                   std::ptrdiff_t group) const {
    const Tag<std::uint8_t> d;
    Group sums;
    HALFPIXEL_UNROLL
    for (std::ptrdiff_t i = 0; i < kCellGroup / 2; ++i) {
      const std::ptrdiff_t index = group * (kCellGroup / 2) + i;
      const std::byte* const from = row + run.sources[2 * index];
      const Bytes left = flipped(load<std::uint8_t>(from));
      const Bytes right = flipped(load<std::uint8_t>(from + run.step));
      const auto factors =
          bits_as<std::uint8_t>(splat(reinterpret_cast<const std::uint32_t*>(run.records)[index]));
      sums[2 * i] = byte_pair_products(hn::InterleaveLower(d, left, right), factors);
      sums[2 * i + 1] = byte_pair_products(hn::InterleaveUpper(d, left, right), factors);
    }
    return sums;
  }

  // A vector's record is one of indices and one of weights, with a byte for each tap.
  HWY_INLINE Group filter_picked(const CellRun& run, const std::byte* row,
                                 std::ptrdiff_t group) const {
    constexpr bool kTwoWindows = kReading == Reading::two_windows;
    const std::ptrdiff_t first = group * kCellGroup;
    const std::int32_t* sources = run.sources + 2 * first;
    const std::byte* record = run.records + first * 2 * kVector;
    prefetch(row + sources[0], ahead);
    Group sums;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kCellGroup; ++i, sources += 2, record += 2 * kVector) {
      const auto window = [&](const std::byte* from) HWY_ATTR {
        return split_window(from + sources[0], from + sources[1]);
      };
      const Bytes near = window(row);
      const Window<std::uint8_t, kTwoWindows> samples(near,
                                                      kTwoWindows ? window(row + run.step) : near);
      sums[i] = byte_pair_products(flipped(samples.pick(load<std::uint8_t>(record))),
                                   load<std::uint8_t>(record + kVector));
    }
    return sums;
  }

  template <bool kWhole>
  [[nodiscard]] HWY_INLINE bool write(const Group& above, const Group& below,
                                      const Vecs<Lane, 2>& pair, std::ptrdiff_t row,
                                      std::ptrdiff_t x) const {
    const auto fixed_point = [&](std::size_t i) HWY_ATTR {
      Shorts sum = hn::Add(hn::Mul(above[i], pair[0]), hn::Mul(below[i], pair[1]));
      if constexpr (kDivides) sum = hn::MulHigh(sum, reciprocal);
      return bits_as<Lane>(lower_where_equal(bits_as<std::uint8_t>(sum), downward_tie));
    };
    prefetch_to_write(target[row] + x, 2 * target.stride);
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 2; ++i) {
      const Bytes packed = rounded_bytes(fixed_point(2 * i), fixed_point(2 * i + 1));
      const std::ptrdiff_t at = x + static_cast<std::ptrdiff_t>(i) * kVector;
      store_first(flipped(kReading == Reading::in_order ? packed : by_windows(packed)),
                  Tag<std::uint8_t>(), target[row] + at, kWhole ? kVector : width - at);
    }
    return true;
  }

  static HWY_INLINE Bytes flipped(Bytes bytes) {
    return kSigned ? hn::Xor(bytes, splat<std::uint8_t>(0x80)) : bytes;
  }

  Shorts reciprocal;
  Bytes downward_tie;
  Rows target;
  std::ptrdiff_t width, ahead;
};

template <bool kSigned, Reading kReading, bool kDivides>
void make_short_cells(const CellTile& tile, ShortRounding rounding) {
  // The low byte of a tie that goes down, and a high byte that no sum has.
  const auto tie = splat<std::uint16_t>(rounding.ties_to_odd ? 0xFFC0 : 0xFF40);
  make_cells(
      ShortCell<kSigned, kReading, kDivides>{splat(rounding.reciprocal), bits_as<std::uint8_t>(tie),
                                             tile.target, tile.width, 2 * tile.source.stride},
      tile);
}

template <bool kSigned, bool kDivides>
void choose_reading(const CellTile& tile, ShortRounding rounding) {
  using enum Reading;
  auto* const kernel = tile.along.in_order    ? make_short_cells<kSigned, in_order, kDivides>
                       : tile.along.step != 0 ? make_short_cells<kSigned, two_windows, kDivides>
                                              : make_short_cells<kSigned, one_window, kDivides>;
  kernel(tile, rounding);
}

template <bool kSigned>
void short_cells(const CellTile& tile, ShortRounding rounding) {
  (rounding.reciprocal != 0 ? choose_reading<kSigned, true>
                            : choose_reading<kSigned, false>)(tile, rounding);
}

}  // namespace

void add_short_cell_kernels(ResizeKernels& kernels) {
  kernels.short_cells[ElementType::uint8] = short_cells<false>;
  kernels.short_cells[ElementType::int8] = short_cells<true>;
}
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
