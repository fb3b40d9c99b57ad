// Weighted sums of whole rows, into a buffer.
#include "cpu/kernels/table.h"
#include "cpu/kernels/weighted_sum.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

template <class T, ElementType kType, bool kSizes, std::size_t kCount>
HWY_INLINE void filter_vectors(const RowTaps<T>& taps, std::ptrdiff_t column, std::byte* row) {
  const Vecs<T, kCount> sums = weighted_sum<T, kCount, kType, kSizes>(taps, column);
  HALFPIXEL_UNROLL
  for (std::size_t i = 0; i < kCount; ++i) {
    store<T>(sums[i], row + (column + i * kLanes<T>)*sizeof(T));
  }
}

template <class T, ElementType kType = kTypeOf<T>, bool kSizes = false>
void filter_rows(const RowFilter& job, Rows target) {
  const RowFilter filter = job;  // A copy, which the stores can't alias.
  const std::ptrdiff_t vectors = (filter.width + kLanes<T> - 1) / kLanes<T>;
  const std::ptrdiff_t whole = vectors / 4 * 4 * kLanes<T>;
  for (int row = 0; row < filter.outputs; ++row) {
    const RowTaps<T> taps(filter, row);
    for (std::ptrdiff_t x = 0; x < whole; x += 4 * kLanes<T>) {
      filter_vectors<T, kType, kSizes, 4>(taps, x, target[row]);
    }
    if (vectors % 4 == 1) filter_vectors<T, kType, kSizes, 1>(taps, whole, target[row]);
    if (vectors % 4 == 2) filter_vectors<T, kType, kSizes, 2>(taps, whole, target[row]);
    if (vectors % 4 == 3) filter_vectors<T, kType, kSizes, 3>(taps, whole, target[row]);
  }
}

#if !HALFPIXEL_PLAIN
// Two rows at a time, with weights in pairs. An odd row out is paired with itself and weight 0.
template <bool kSigned>
void filter_bytes(const RowFilter& job, Rows target) {
  const RowFilter filter = job;
  const BytePairs pair_up;
  for (int row = 0; row < filter.outputs; ++row) {
    const RowTaps<std::int16_t> taps(filter, row);
    const auto scale = splat(filter.scales[row]);
    // Signed samples are read as unsigned ones that are 128 too large.
    std::int32_t start = 0;
    for (int tap = 0; kSigned && tap < taps.count; ++tap) start -= 128 * taps.weights[tap];
    const auto flip = splat<std::uint8_t>(kSigned ? 0x80 : 0);
    for (std::ptrdiff_t x = 0; x < filter.width; x += kLanes<std::uint8_t>) {
      Vecs<std::int32_t, 4> sums{splat(start), splat(start), splat(start), splat(start)};
      const std::byte* from = taps.first + x;
      for (int tap = 0; tap < taps.count; tap += 2, from += 2 * taps.stride) {
        const std::byte* next = tap + 1 < taps.count ? from + taps.stride : from;
        const auto pairs = pair_up(hn::Xor(load<std::uint8_t>(from), flip),
                                   hn::Xor(load<std::uint8_t>(next), flip));
        std::int32_t both = 0;
        std::memcpy(&both, taps.weights + tap, sizeof(both));
        HALFPIXEL_UNROLL
        for (std::size_t i = 0; i < 4; ++i) {
          sums[i] = add_pair_products(sums[i], pairs[i], bits_as<std::int16_t>(splat(both)));
        }
      }
      sums = BytePairs::restore_order(sums);
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < 4; ++i) {
        store<float>(hn::Mul(hn::ConvertTo(Tag<float>(), sums[i]), scale),
                     target[row] + (x + i * kLanes<float>)*sizeof(float));
      }
    }
  }
}
#endif

template <ElementType kType>
void add_type(ResizeKernels& kernels) {
  constexpr TypeFacts kFacts = facts_of(kType);
  if constexpr (kFacts.bits <= 32)
    kernels.float64.filter_source[kType] = filter_rows<double, kType>;
  if constexpr (kFacts.is_int() && kFacts.bits <= 16) {
    kernels.float32.filter_source[kType] = filter_rows<float, kType>;
  }
}

}  // namespace

void add_filter_kernels(ResizeKernels& kernels) {
  kernels.float32.filter = filter_rows<float>;
  kernels.float64.filter = filter_rows<double>;
  kernels.magnitudes.filter = filter_rows<double, ElementType::float64, true>;
  for_each_real_type([&]<ElementType kType>() HWY_ATTR { add_type<kType>(kernels); });
#if !HALFPIXEL_PLAIN
  kernels.filter_bytes[ElementType::uint8] = filter_bytes<false>;
  kernels.filter_bytes[ElementType::int8] = filter_bytes<true>;
#endif
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
