// Cells in pairs of float32. methods/pairs.cc shows that all but the last addition are exact.
#include "cpu/kernels/cell_sweep.h"
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/shuffle.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

#if HALFPIXEL_PLAIN
void add_pair_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

// high + low, rounded to odd, in fewer steps than round_to_odd() takes. `high` is a multiple of the
// last place of `low`, so the difference below is exactly what the sum lost.
HWY_INLINE Vec<Code> odd_sum(Vec<float> high, Vec<float> low) {
  const auto sum = hn::Add(high, low);
  const auto lost = bits_as<Code>(hn::Sub(low, hn::Sub(sum, high)));
  const auto bits = bits_as<Code>(sum);
  return hn::Add(bits, times_sign(times_sign(hn::AndNot(bits, splat<Code>(1)), lost), bits));
}

// As store_codes() takes it.
template <ElementType kType>
HWY_INLINE Vec<Code> rounded_sum(Vec<float> high, Vec<float> low) {
  if constexpr (kType == ElementType::float32) return bits_as<Code>(hn::Add(high, low));
  const Vec<Code> odd = odd_sum(high, low);
  return kType == ElementType::float16 ? odd : float_code<kType>(bits_as<float>(odd));
}

template <ElementType kType, bool kInOrder>
struct PairCell {
  using Lane = float;
  using Weight = double;
  using Group = Vecs<float, kCellGroup>;  // A high part and a low one, by turns.
  static constexpr std::size_t kVectors = kCellGroup / 2;
  static constexpr std::ptrdiff_t kColumns = kVectors * kLanes<float>;
  static constexpr std::ptrdiff_t kBytes = kFactsOf<kType>.bytes();
  static constexpr std::ptrdiff_t kVector = kVectorBytes<float>;

  // The two weights sum to 1, so the first says all. The second is never 0.
  [[nodiscard]] HWY_INLINE Vec<float> weights(const double* pair) const {
    return splat(static_cast<float>(pair[0]));
  }

  static HWY_INLINE Vec<float> pick(const std::byte* row, const std::int32_t* sources,
                                    const std::byte* indices) {
    if constexpr (kSplitsByteWindows && kType == ElementType::float32) {
      const Bytes halves = split_window(row + sources[0], row + sources[1]);
      return bits_as<float>(
          Window<std::uint8_t, false>(halves, halves).pick(load<std::uint8_t>(indices)));
    }
    const Bytes all = bits_as<std::uint8_t>(load_elements<float, kType>(row + sources[0]));
    return bits_as<float>(Window<LaneIndex, false>(all, all).pick(load<LaneIndex>(indices)));
  }

  // In order, the group is of one pixel, and its record is the two weights. Else each vector has a
  // record: a vector of indices, and one of each weight.
  HWY_INLINE Group filter(const CellRun& run, const std::byte* row, std::ptrdiff_t group) const {
    Group parts;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kVectors; ++i) {
      const std::size_t index = kInOrder ? group : group * kVectors + i;
      const std::byte* const from =
          row + run.sources[2 * index] + (kInOrder ? i * kLanes<float> * kBytes : 0);
      Vecs<float, 2> samples, factors;
      HALFPIXEL_UNROLL
      for (std::size_t tap = 0; tap < 2; ++tap) {
        if constexpr (kInOrder) {
          samples[tap] = load_elements<float, kType>(from + tap * run.step);
          factors[tap] = splat(reinterpret_cast<const float*>(run.records)[2 * index + tap]);
        } else {
          const std::byte* const record = run.records + index * 3 * kVector;
          samples[tap] = pick(row + tap * run.step, run.sources + 2 * index, record);
          factors[tap] = load<float>(record + (tap + 1) * kVector);
        }
      }
      const auto first = hn::MulAdd(factors[0], samples[0], magic);
      const auto both = hn::MulAdd(factors[1], samples[1], first);
      parts[2 * i] = hn::Sub(both, magic);
      parts[2 * i + 1] = hn::Add(hn::MulAdd(factors[0], samples[0], hn::Sub(magic, first)),
                                 hn::MulAdd(factors[1], samples[1], hn::Sub(first, both)));
    }
    return parts;
  }

  template <bool kWhole>
  [[nodiscard]] HWY_INLINE bool write(const Group& above, const Group& below, Vec<float> weight,
                                      std::ptrdiff_t row, std::ptrdiff_t x) const {
    const auto between = [&](std::size_t part) HWY_ATTR {
      return hn::MulAdd(weight, hn::Sub(above[part], below[part]), below[part]);
    };
    Vecs<Code, kVectors> codes;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kVectors; ++i)
      codes[i] = rounded_sum<kType>(between(2 * i), between(2 * i + 1));
    prefetch_to_write(target[row] + x * kBytes, 2 * target.stride);
    store_codes<kType>(codes, target[row] + x * kBytes, (kWhole ? kColumns : width - x) * kBytes);
    return true;
  }

  Vec<float> magic;
  Rows target;
  std::ptrdiff_t width;
};

template <ElementType kType>
void pair_cells(const CellTile& tile, float magic) {
  if (tile.along.in_order) {
    make_cells(PairCell<kType, true>{splat(magic), tile.target, tile.width}, tile);
  } else {
    make_cells(PairCell<kType, false>{splat(magic), tile.target, tile.width}, tile);
  }
}

}  // namespace

void add_pair_kernels(ResizeKernels& kernels) {
  using enum ElementType;
  kernels.pair_cells[float32] = pair_cells<float32>;
  kernels.pair_cells[float16] = pair_cells<float16>;
  kernels.pair_cells[bfloat16] = pair_cells<bfloat16>;
}
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
