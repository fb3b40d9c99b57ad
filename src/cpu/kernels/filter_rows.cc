// Weighted sums of whole rows, into a buffer.
#include "cpu/kernels/byte_intrinsics.h"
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
// Several outputs at once, since one has too few sums to hide the latency of its multiply-adds.
template <class T, std::size_t kVectors>
void filter_together(const RowFilter& job, Rows target) {
  constexpr std::size_t kOutputs = kVectors == 1 ? 6 : 12 / kVectors;
  constexpr std::ptrdiff_t kStride = kVectors * kVectorBytes<T>;
  const RowFilter filter = job;
  if (filter.outputs < static_cast<int>(kOutputs)) {
    filter_rows<T>(filter, target);
    return;
  }
  for (std::ptrdiff_t next = 0; next < filter.outputs; next += kOutputs) {
    const auto output = std::min<std::ptrdiff_t>(next, filter.outputs - kOutputs);
    const T* weights = static_cast<const T*>(filter.weights) + output * filter.weight_stride;
    std::array<const std::byte*, kOutputs> from;
    std::array<Vecs<T, kVectors>, kOutputs> sums;
    HALFPIXEL_UNROLL
    for (std::size_t j = 0; j < kOutputs; ++j) {
      from[j] = filter.data + (filter.first[output + j] - filter.origin) * kStride;
      HALFPIXEL_UNROLL
      for (auto& sum : sums[j]) sum = splat<T>(0);
    }
    std::ptrdiff_t tap = 0;
    do {
      HALFPIXEL_UNROLL
      for (std::size_t j = 0; j < kOutputs; ++j) {
        const auto weight = splat(weights[j * filter.weight_stride + tap]);
        HALFPIXEL_UNROLL
        for (std::size_t i = 0; i < kVectors; ++i) {
          const auto samples = load<T>(from[j] + tap * kStride + i * kVectorBytes<T>);
          sums[j][i] = hn::MulAdd(weight, samples, sums[j][i]);
        }
      }
    } while (++tap < filter.most_taps);
    HALFPIXEL_UNROLL
    for (std::size_t j = 0; j < kOutputs; ++j) {
      store_sums<T>(sums[j], 0, target.data + (output + j) * kStride);
    }
  }
}

// The rows follow each other with no gap, in the input and in the target.
template <class T>
void filter_narrow(const RowFilter& filter, Rows target) {
  static constexpr std::array<FilterKernel*, kMostNarrowVectors> kKernels{
      filter_together<T, 1>, filter_together<T, 2>, filter_together<T, 3>, filter_together<T, 4>};
  kKernels.at(filter.width / kLanes<T> - 1)(filter, target);
}
#endif

#if HALFPIXEL_PICKS_BYTES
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

  HWY_INLINE void store_floats(std::byte* to) const {
    HALFPIXEL_UNROLL
    for (const auto& mixed : sums_) {
      const Vecs<std::int32_t, 4> sums = BytePairs::restore_order(mixed);
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < 4; ++i, to += kVectorBytes<float>) {
        store<float>(hn::ConvertTo(Tag<float>(), sums[i]), to);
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
      sums.store_floats(target[row] + x * sizeof(float));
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
  kernels.float32.filter_narrow = filter_narrow<float>;
  kernels.float64.filter_narrow = filter_narrow<double>;
#endif
#if HALFPIXEL_PICKS_BYTES
  kernels.filter_bytes[ElementType::uint8] = filter_bytes<false>;
  kernels.filter_bytes[ElementType::int8] = filter_bytes<true>;
#endif
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
