// Fills a vector from a window of memory, by a vector of indices: the gather that costs one or two
// instructions. Highway 1.0.3 has no shuffle that crosses 128-bit blocks by bytes or spans two
// vectors.
#pragma once

#include "cpu/kernels/intrinsics.h"
#include "cpu/resize_kernels.h"

#if !HALFPIXEL_PLAIN

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
// NOLINTBEGIN(portability-simd-intrinsics)

using Bytes = Vec<std::uint8_t>;

inline constexpr int kByteWindow = HALFPIXEL_AVX512 ? 64 : 16;
inline constexpr int kLaneWindow = kVectorBytes<float>;
using LaneIndex = std::conditional_t<HALFPIXEL_NEON, std::uint8_t, std::uint32_t>;

// Index is the unit that is moved. With kDouble the window is twice as long.
template <class Index, bool kDouble>
class Window {
 public:
  Window() = default;
  HWY_INLINE explicit Window(const std::byte* from) : low_(part(from)), high_(low_) {
    if constexpr (kDouble) high_ = part(from + (kOfBytes ? kByteWindow : kLaneWindow));
  }

  HWY_INLINE Window(Bytes low, Bytes high) : low_(low), high_(high) {}

  // With kLowHalves, the odd indices are 0xFF and give zeros.
  template <bool kLowHalves = false>
  [[nodiscard]] HWY_INLINE Bytes pick(Vec<Index> indices) const {
#if HALFPIXEL_AVX512
    constexpr __mmask64 kKeep = kLowHalves ? 0x5555555555555555 : ~__mmask64{0};
    if constexpr (kOfBytes) {
      return {kDouble ? _mm512_maskz_permutex2var_epi8(kKeep, low_.raw, indices.raw, high_.raw)
                      : _mm512_maskz_permutexvar_epi8(kKeep, indices.raw, low_.raw)};
    }
    return {kDouble ? _mm512_permutex2var_epi32(low_.raw, indices.raw, high_.raw)
                    : _mm512_permutexvar_epi32(indices.raw, low_.raw)};
#elif HALFPIXEL_AVX2
    const __m256i at = indices.raw;
    if constexpr (kOfBytes) {
      if constexpr (!kDouble) return {_mm256_shuffle_epi8(low_.raw, at)};
      // An index with its top bit set gives zero, which is what each half needs of the other's.
      return {_mm256_or_si256(
          _mm256_shuffle_epi8(low_.raw, _mm256_adds_epu8(at, _mm256_set1_epi8(0x70))),
          _mm256_shuffle_epi8(high_.raw, _mm256_sub_epi8(at, _mm256_set1_epi8(16))))};
    }
    const __m256i low = _mm256_permutevar8x32_epi32(low_.raw, at);
    if constexpr (!kDouble) return {low};
    return {_mm256_blendv_epi8(low, _mm256_permutevar8x32_epi32(high_.raw, at),
                               _mm256_cmpgt_epi32(at, _mm256_set1_epi32(7)))};
#else
    if constexpr (!kDouble) return Bytes(vqtbl1q_u8(low_.raw, indices.raw));
    return Bytes(vqtbl2q_u8(uint8x16x2_t{{low_.raw, high_.raw}}, indices.raw));
#endif
  }

  [[nodiscard]] HWY_INLINE Bytes start() const { return low_; }

 private:
  static constexpr bool kOfBytes = sizeof(Index) == 1;

  static HWY_INLINE Bytes part(const std::byte* from) {
    if constexpr (kOfBytes && kByteWindow == 16) return load_block<std::uint8_t>(from);
    return load<std::uint8_t>(from);
  }

  Bytes low_;
  Bytes high_;
};

// The window of a filter's group. AVX2 shuffles bytes within each half of a vector, so there a
// double window of bytes is cheapest as one for each half.
inline constexpr bool kSplitsByteWindows = HALFPIXEL_AVX2;

// Where windows are not split, it is the lower one alone.
HWY_INLINE Bytes split_window(const std::byte* lower, [[maybe_unused]] const std::byte* upper) {
#if HALFPIXEL_AVX2
  return {_mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(upper),
                              reinterpret_cast<const __m128i*>(lower))};
#else
  return load<std::uint8_t>(lower);
#endif
}

template <class Index, bool kDouble>
HWY_INLINE auto window_of(const ShuffleGroup& group, const std::byte* row) {
  if constexpr (kSplitsByteWindows && kDouble && sizeof(Index) == 1) {
    const Bytes halves = split_window(row + group.source, row + group.upper_source);
    return Window<Index, false>(halves, halves);
  } else {
    return Window<Index, kDouble>(row + group.source);
  }
}

// NOLINTEND(portability-simd-intrinsics)
}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();

#endif  // !HALFPIXEL_PLAIN
