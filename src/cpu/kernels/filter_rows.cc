// Weighted sums of whole rows, into a buffer.
#include "cpu/kernels/table.h"
#include "cpu/kernels/weighted_sum.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

template <class T, ElementType kType = kTypeOf<T>, bool kSizes = false>
void filter_rows(const RowFilter& job, Rows target) {
  const RowFilter filter = job;  // A copy, which the stores can't alias.
  const std::ptrdiff_t vectors = (filter.width + kLanes<T> - 1) / kLanes<T>;
  const std::ptrdiff_t whole = vectors / 4 * 4 * kLanes<T>;
  for (int row = 0; row < filter.outputs; ++row) {
    const RowTaps<T> taps(filter, row);
    std::byte* const to = target[row];
    std::ptrdiff_t x = 0;
    if constexpr (kType == kTypeOf<T> && !kSizes) {
      if (whole != 0 && taps.count == 2 && taps.weights[0] != 0 && taps.weights[1] != 0) {
        for (const RowSum<T, 2> sum(taps); x < whole; x += 4 * kLanes<T>)
          store_sums<T>(sum(x), x, to);
      }
    }
    for (; x < whole; x += 4 * kLanes<T>) {
      store_sums<T>(weighted_sum<T, 4, kType, kSizes>(taps, x, filter.ahead), x, to);
    }
    if (vectors % 4 == 1) store_sums<T>(weighted_sum<T, 1, kType, kSizes>(taps, x), x, to);
    if (vectors % 4 == 2) store_sums<T>(weighted_sum<T, 2, kType, kSizes>(taps, x), x, to);
    if (vectors % 4 == 3) store_sums<T>(weighted_sum<T, 3, kType, kSizes>(taps, x), x, to);
  }
}

#if !HALFPIXEL_PLAIN
// The exact sums of one cache line of columns, taken two rows at a time.
template <bool kSigned>
class ByteSums {
 public:
  static constexpr std::ptrdiff_t kColumns = 64;

  // Signed samples are read as unsigned ones that are 128 too large, which `start` makes up for.
  HWY_INLINE explicit ByteSums(std::int32_t start) {
    HALFPIXEL_UNROLL
    for (auto& sums : sums_) sums = {splat(start), splat(start), splat(start), splat(start)};
  }

  HWY_INLINE void add(const BytePairs& pair_up, const std::byte* upper, const std::byte* lower,
                      const std::int16_t* weights) {
    const auto flip = splat<std::uint8_t>(kSigned ? 0x80 : 0);
    std::int32_t both = 0;
    std::memcpy(&both, weights, sizeof(both));
    HALFPIXEL_UNROLL
    for (std::size_t v = 0; v < sums_.size(); ++v) {
      const auto pairs = pair_up(hn::Xor(load<std::uint8_t>(upper + v * kStep), flip),
                                 hn::Xor(load<std::uint8_t>(lower + v * kStep), flip));
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < 4; ++i) {
        sums_[v][i] = add_pair_products(sums_[v][i], pairs[i], bits_as<std::int16_t>(splat(both)));
      }
    }
  }

  HWY_INLINE void store_scaled(Vec<float> scale, std::byte* to) const {
    HALFPIXEL_UNROLL
    for (const auto& mixed : sums_) {
      const Vecs<std::int32_t, 4> sums = BytePairs::restore_order(mixed);
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < 4; ++i, to += kVectorBytes<float>) {
        store<float>(hn::Mul(hn::ConvertTo(Tag<float>(), sums[i]), scale), to);
      }
    }
  }

 private:
  static constexpr std::ptrdiff_t kStep = kLanes<std::uint8_t>;

  std::array<Vecs<std::int32_t, 4>, kColumns / kStep> sums_;
};

// Weights come in pairs. An odd row out is paired with itself and weight 0.
template <bool kSigned>
void filter_bytes(const RowFilter& job, Rows target) {
  const RowFilter filter = job;
  const BytePairs pair_up;
  for (int row = 0; row < filter.outputs; ++row) {
    const RowTaps<std::int16_t> taps(filter, row);
    const auto scale = splat(filter.scales[row]);
    std::int32_t start = 0;
    for (int tap = 0; kSigned && tap < taps.count; ++tap) start -= 128 * taps.weights[tap];
    for (std::ptrdiff_t x = 0; x < filter.width; x += ByteSums<kSigned>::kColumns) {
      ByteSums<kSigned> sums(start);
      const std::byte* from = taps.first + x;
      for (int tap = 0; tap < taps.count; tap += 2, from += 2 * taps.stride) {
        const std::byte* next = tap + 1 < taps.count ? from + taps.stride : from;
        prefetch(from, filter.ahead);
        prefetch(next, filter.ahead);
        sums.add(pair_up, from, next, taps.weights + tap);
      }
      sums.store_scaled(scale, target[row] + x * sizeof(float));
    }
  }
}
#endif

template <ElementType kType>
void add_type(ResizeKernels& kernels) {
  constexpr TypeFacts kFacts = kFactsOf<kType>;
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
