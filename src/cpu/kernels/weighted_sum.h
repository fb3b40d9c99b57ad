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
  const std::ptrdiff_t place = filter.first != nullptr ? filter.first[row] - filter.origin : row;
  return filter.row_index != nullptr ? filter.row_index[place] : place;
}

// The taps of one output row.
template <class Weight>
struct RowTaps {
  HWY_INLINE RowTaps(const RowFilter& filter, int row)
      : first(filter.data + first_row(filter, row) * filter.stride),
        stride(filter.tap_stride != 0 ? filter.tap_stride : filter.stride),
        weights(static_cast<const Weight*>(filter.weights) + row * filter.weight_stride),
        count(filter.count != nullptr ? filter.count[row] : filter.most_taps) {}

  const std::byte* first;
  std::ptrdiff_t stride;
  const Weight* weights;
  int count;
};

// kCount vectors of sums, from `column` on. No sum is ever −0 (R6), since none starts at that.
template <class T, std::size_t kCount, ElementType kType = kTypeOf<T>, bool kSizes = false>
HWY_INLINE Vecs<T, kCount> weighted_sum(const RowTaps<T>& taps, std::ptrdiff_t column,
                                        std::ptrdiff_t ahead = 0, Vec<T> start = splat<T>(0)) {
  constexpr std::ptrdiff_t kBytes = kFactsOf<kType>.bytes();
  Vecs<T, kCount> sums;
  HALFPIXEL_UNROLL
  for (auto& sum : sums) sum = start;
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

// Four vectors of the same sums over working values. Unless kTaps is 0, a row has weights for that
// many taps, and they stay in registers. Zero weights are then not skipped, as R7 needs where a
// sample is not finite. With kFromProduct, they start from their first term.
template <class T, std::size_t kTaps, bool kFromProduct = false>
class RowSum {
 public:
  // What a Rounder is to a sum that is rounded.
  struct AsItIs {
    [[nodiscard]] HWY_INLINE Vec<T> start() const { return splat<T>(0); }
    [[nodiscard]] HWY_INLINE Vec<T> weight(T value) const { return splat(value); }
  };

  template <class Use = AsItIs>
  HWY_INLINE explicit RowSum(const RowTaps<T>& taps, const Use& use = {})
      : taps_(taps), start_(use.start()) {
    HALFPIXEL_UNROLL
    for (std::ptrdiff_t tap = 0; tap < std::ptrdiff_t{kTaps}; ++tap) {
      // What lies past the last tap may not be finite.
      rows_[tap] = taps.first + (tap == 0 || tap < taps.count ? tap * taps.stride : 0);
      weights_[tap] = use.weight(taps.weights[tap]);
    }
  }

  HWY_INLINE Vecs<T, 4> operator()(std::ptrdiff_t column) const {
    if constexpr (kTaps == 0) return weighted_sum<T, 4>(taps_, column, 0, start_);
    Vecs<T, 4> sums;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      sums[i] = start_;
      HALFPIXEL_UNROLL
      for (std::size_t tap = 0; tap != kTaps; ++tap) {
        const auto samples = load<T>(rows_[tap] + (column + i * kLanes<T>)*sizeof(T));
        sums[i] = kFromProduct && tap == 0 ? hn::Mul(weights_[tap], samples)
                                           : hn::MulAdd(weights_[tap], samples, sums[i]);
      }
    }
    return sums;
  }

 private:
  RowTaps<T> taps_;
  Vec<T> start_;
  std::array<const std::byte*, kTaps> rows_;
  Vecs<T, kTaps> weights_;
};

template <class T, std::size_t kCount>
HWY_INLINE void store_sums(const Vecs<T, kCount>& sums, std::ptrdiff_t column, std::byte* row) {
  HALFPIXEL_UNROLL
  for (std::size_t i = 0; i < kCount; ++i) {
    store<T>(sums[i], row + (column + i * kLanes<T>)*sizeof(T));
  }
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
