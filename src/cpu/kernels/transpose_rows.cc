// Turns columns into vectors and back, so that a filter along a row becomes a sum of vectors.
#include "cpu/kernels/intrinsics.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

template <class T>
using Square = Vecs<T, kLanes<T>>;

// With kByBlocks, its 128-bit blocks are in place already.
template <class T, bool kByBlocks>
HWY_INLINE void transpose([[maybe_unused]] Square<T>& v) {
#if !HALFPIXEL_PLAIN
  constexpr std::size_t kSide = kLanes<T>;
  constexpr std::size_t kBlock = 16 / sizeof(T);
  const Tag<T> d;
  Square<T> next;
  // Within 128-bit blocks: a perfect shuffle of each kBlock rows, log2(kBlock) times.
  HALFPIXEL_UNROLL
  for (std::size_t done = 1; done < kBlock; done *= 2) {
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kSide; i += 2) {
      const std::size_t a = i / kBlock * kBlock + i % kBlock / 2;
      next[i] = hn::InterleaveLower(d, v[a], v[a + kBlock / 2]);
      next[i + 1] = hn::InterleaveUpper(d, v[a], v[a + kBlock / 2]);
    }
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kSide; ++i) v[i] = next[i];
  }
  // Among blocks: its inverse, on rows that are kBlock apart.
  HALFPIXEL_UNROLL
  for (std::size_t done = kBlock; !kByBlocks && done < kSide; done *= 2) {
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kSide / 2; ++i) {
      const std::size_t a = i / kBlock * 2 * kBlock + i % kBlock;
      next[i] = alternate_blocks<false>(v[a], v[a + kBlock]);
      next[i + kSide / 2] = alternate_blocks<true>(v[a], v[a + kBlock]);
    }
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kSide; ++i) v[i] = next[i];
  }
#endif
}

// A short block repeats its last row, so the lanes past it hold that row's values too.
template <class T, bool kToVectors, bool kWhole>
HWY_INLINE void move_block(Rows rows, int count, int width, std::byte* vectors) {
  for (std::ptrdiff_t x = 0; x < width; x += kLanes<T>) {
    Square<T> square;
    std::byte* const column = vectors + x * kVectorBytes<T>;
    const Rows part{rows.data + x * sizeof(T), rows.stride};
    const auto line = [&](int i) {
      return kToVectors ? part[kWhole ? i : std::min(i, count - 1)] : column + i * kVectorBytes<T>;
    };
    HALFPIXEL_UNROLL
    for (int i = 0; i < kLanes<T>; ++i) {
#if HALFPIXEL_AVX2
      // Loads and a blend swap the blocks, and leave the shuffle units to the rest.
      constexpr int kHalf = kLanes<T> / 2;
      const std::ptrdiff_t block = i / kHalf * 16;
      square[i] = hn::ConcatUpperLower(Tag<T>(), load_block<T>(line(i % kHalf + kHalf) + block),
                                       load_block<T>(line(i % kHalf) + block));
#else
      square[i] = load<T>(line(i));
#endif
    }
    transpose<T, HALFPIXEL_AVX2>(square);
    HALFPIXEL_UNROLL
    for (int i = 0; i < kLanes<T>; ++i) {
      if (kToVectors || kWhole || i < count) {
        store<T>(square[i], kToVectors ? column + i * kVectorBytes<T> : part[i]);
      }
    }
  }
}

template <class T, bool kToVectors>
void move_rows(Rows rows, int count, int width, std::byte* vectors) {
  if (count == kLanes<T>) {
    move_block<T, kToVectors, true>(rows, count, width, vectors);
  } else {
    move_block<T, kToVectors, false>(rows, count, width, vectors);
  }
}

}  // namespace

void add_transpose_kernels(ResizeKernels& kernels) {
  kernels.float32.to_vectors = move_rows<float, true>;
  kernels.float32.from_vectors = move_rows<float, false>;
  for (Arithmetic* each : {&kernels.float64, &kernels.magnitudes, &kernels.wide}) {
    each->to_vectors = move_rows<double, true>;
    each->from_vectors = move_rows<double, false>;
  }
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
