// The inner loop of every pass whose weights are the same along a row.
#pragma once

#include "cpu/kernels/elements.h"
#include "cpu/resize_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

template <class T>
inline constexpr ElementType kTypeOf =
    std::is_same_v<T, float> ? ElementType::float32 : ElementType::float64;

HWY_INLINE std::ptrdiff_t first_row(const RowFilter& filter, int row) {
  const std::ptrdiff_t place = filter.first[row] - filter.origin;
  return filter.row_index != nullptr ? filter.row_index[place] : place;
}

// The taps of one output row.
template <class Weight>
struct RowTaps {
  HWY_INLINE RowTaps(const RowFilter& filter, int row)
      : first(filter.data + first_row(filter, row) * filter.stride),
        stride(filter.stride),
        weights(static_cast<const Weight*>(filter.weights) + row * filter.weight_stride),
        count(filter.count[row]) {}

  const std::byte* first;
  std::ptrdiff_t stride;
  const Weight* weights;
  int count;
};

// kCount vectors of sums, from `column` on. Sums start at +0, so none is ever −0 (R6).
template <class T, std::size_t kCount, ElementType kType = kTypeOf<T>, bool kSizes = false>
HWY_INLINE Vecs<T, kCount> weighted_sum(const RowTaps<T>& taps, std::ptrdiff_t column,
                                        std::ptrdiff_t ahead = 0) {
  constexpr std::ptrdiff_t kBytes = kFactsOf<kType>.bytes();
  Vecs<T, kCount> sums;
  HALFPIXEL_UNROLL
  for (auto& sum : sums) sum = splat<T>(0);
  const std::byte* row = taps.first + column * kBytes;
  int tap = 0;
  do {
    if constexpr (kType != kTypeOf<T> && !HALFPIXEL_PLAIN) {
      HALFPIXEL_UNROLL
      for (std::size_t at = 0; at < kCount * kLanes<T> * kBytes; at += 64)
        prefetch(row + at, ahead);
    }
    const T weight = taps.weights[tap];
    // R7. Only float64 arithmetic meets non-finite samples.
    if (sizeof(T) == 4 || std::bit_cast<UnsignedOf<8 * sizeof(T)>>(weight) != 0) {
      const auto factor = kSizes ? hn::Abs(splat(weight)) : splat(weight);
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kCount; ++i) {
        const auto samples = load_elements<T, kType>(row + i * kLanes<T> * kBytes);
        sums[i] = hn::MulAdd(factor, samples, sums[i]);
      }
    }
    row += taps.stride;
  } while (++tap < taps.count);
  return sums;
}

// The same sums over exactly kTaps rows of working values, with the weights in registers. It
// does not skip zero weights, as R7 needs where a sample is not finite.
template <class T, std::size_t kTaps>
class FixedSum {
 public:
  HWY_INLINE explicit FixedSum(const RowTaps<T>& taps) {
    HALFPIXEL_UNROLL
    for (std::size_t tap = 0; tap < kTaps; ++tap) {
      rows_[tap] = taps.first + static_cast<std::ptrdiff_t>(tap) * taps.stride;
      weights_[tap] = splat(taps.weights[tap]);
    }
  }

  HWY_INLINE Vecs<T, 4> operator()(std::ptrdiff_t column) const {
    Vecs<T, 4> sums;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      sums[i] = splat<T>(0);
      HALFPIXEL_UNROLL
      for (std::size_t tap = 0; tap < kTaps; ++tap) {
        const auto samples = load<T>(rows_[tap] + (column + i * kLanes<T>)*sizeof(T));
        sums[i] = hn::MulAdd(weights_[tap], samples, sums[i]);
      }
    }
    return sums;
  }

 private:
  std::array<const std::byte*, kTaps> rows_;
  Vecs<T, kTaps> weights_;
};

// Notes the lanes of `doubtful`, whose bit 0 is `column`, that lie within the row.
HWY_INLINE void note_doubts(Doubts& doubts, std::uint64_t doubtful, int row, std::ptrdiff_t column,
                            std::ptrdiff_t width) {
  for (; doubtful != 0; doubtful &= doubtful - 1) {
    const std::ptrdiff_t place = column + std::countr_zero(doubtful);
    if (place >= width) return;
    doubts.places[doubts.count++] = static_cast<std::uint32_t>((std::ptrdiff_t{row} << 16) + place);
  }
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
