// Shrinks down the columns. Each sample is converted once, and added to all the sums that are open.
#include "cpu/kernels/table.h"
#include "cpu/kernels/weighted_sum.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

#if HALFPIXEL_PLAIN
void add_scatter_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

// The sums of the next kDepth output rows, over a few vectors of columns.
template <class T, std::size_t kDepth>
class OpenSums {
 public:
  static constexpr std::size_t kCount = std::min<std::size_t>(4, kVectorRegisters / 2 / kDepth);

  HWY_INLINE OpenSums() {
    HALFPIXEL_UNROLL
    for (auto& row : sums_) clear(row);
  }

  template <ElementType kType>
  HWY_INLINE void add(const std::byte* from, const T* weights) {
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) {
      const auto samples = load_elements<T, kType>(from + i * kLanes<T> * kFactsOf<kType>.bytes());
      HALFPIXEL_UNROLL
      for (std::size_t row = 0; row < kDepth; ++row) {
        sums_[row][i] = hn::MulAdd(splat(weights[row]), samples, sums_[row][i]);
      }
    }
  }

  [[nodiscard]] HWY_INLINE const Vecs<T, kCount>& first() const { return sums_[0]; }

  HWY_INLINE void close_first() {
    HALFPIXEL_UNROLL
    for (std::size_t row = 1; row < kDepth; ++row) {
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kCount; ++i) sums_[row - 1][i] = sums_[row][i];
    }
    clear(sums_[kDepth - 1]);
  }

 private:
  static HWY_INLINE void clear(Vecs<T, kCount>& row) {
    HALFPIXEL_UNROLL
    for (auto& sum : row) sum = splat<T>(0);
  }

  std::array<Vecs<T, kCount>, kDepth> sums_;
};

template <class T, ElementType kType, std::size_t kDepth>
void scatter(const RowStream& job, const SourceRows& rows, Rows target) {
  constexpr std::ptrdiff_t kColumns = OpenSums<T, kDepth>::kCount * kLanes<T>;
  constexpr std::ptrdiff_t kBytes = kFactsOf<kType>.bytes();
  const RowStream stream = job;  // Copies, which the stores can't alias.
  const SourceRows source = rows;
  for (std::ptrdiff_t x = 0; x < source.width; x += kColumns) {
    OpenSums<T, kDepth> sums;
    const std::byte* from = source.data + x * kBytes;
    const T* weights = static_cast<const T*>(stream.weights);
    for (int output = stream.first_output, row = 0; output < stream.outputs; ++output) {
      const int last = std::min(stream.last[output] - stream.origin, source.count - 1);
      for (; row <= last; ++row, from += source.stride, weights += kDepth) {
        // The hardware follows no walk down the columns.
        HALFPIXEL_UNROLL
        for (std::ptrdiff_t at = 0; at < kColumns * kBytes; at += 64) prefetch(from + at, 256);
        sums.template add<kType>(from, weights);
      }
      if (output >= 0) store_sums<T>(sums.first(), x, target[output]);
      sums.close_first();
    }
  }
}

template <class T, ElementType kType>
void scatter_rows(const RowStream& stream, const SourceRows& source, Rows target) {
  (stream.depth == 2 ? scatter<T, kType, 2> : scatter<T, kType, 4>)(stream, source, target);
}

template <ElementType kType>
void add_type(ResizeKernels& kernels) {
  constexpr TypeFacts kFacts = kFactsOf<kType>;
  if constexpr (kFacts.bits <= 32) {
    kernels.float64.scatter_source[kType] = scatter_rows<double, kType>;
  }
  if constexpr (kFacts.is_int() && kFacts.bits <= 16) {
    kernels.float32.scatter_source[kType] = scatter_rows<float, kType>;
  }
}

}  // namespace

void add_scatter_kernels(ResizeKernels& kernels) {
  for_each_real_type([&]<ElementType kType>() HWY_ATTR { add_type<kType>(kernels); });
}
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
