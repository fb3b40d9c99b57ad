// What intrinsics.h is to all kernels, for those that sum 8-bit samples in integers.
#pragma once

#include "cpu/kernels/intrinsics.h"

#if HALFPIXEL_PICKS_BYTES

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
// NOLINTBEGIN(portability-simd-intrinsics)

// In each lane, the sum of the two products of its 16-bit halves.
HWY_INLINE Vec<std::int32_t> pair_products(Vec<std::int16_t> a, Vec<std::int16_t> b) {
#if HALFPIXEL_AVX512
  return {_mm512_madd_epi16(a.raw, b.raw)};
#elif HALFPIXEL_AVX2
  return {_mm256_madd_epi16(a.raw, b.raw)};
#else
  const int32x4_t low = vmull_s16(vget_low_s16(a.raw), vget_low_s16(b.raw));
  return Vec<std::int32_t>(vpaddq_s32(low, vmull_high_s16(a.raw, b.raw)));
#endif
}

HWY_INLINE Vec<std::int32_t> add_pair_products(Vec<std::int32_t> sum, Vec<std::int16_t> a,
                                               Vec<std::int16_t> b) {
#if HALFPIXEL_AVX512
  // Highway 1.0.3 does not enable AVX-512 VNNI, so its intrinsic can't be inlined here.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#else
  return hn::Add(sum, pair_products(a, b));
#endif
}

// Pairs byte i of `a` with byte i of `b`, each widened with zeros to 16 bits. The 32-bit lanes of
// the four results are in an order of their own, which restore_order() undoes.
class BytePairs {
 public:
#if HALFPIXEL_AVX512
  HWY_INLINE BytePairs() {
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      const auto place = hn::Iota(Tag<std::int32_t>(), static_cast<std::int32_t>(16 * i));
      indices_[i] = hn::Or(place, hn::ShiftLeft<16>(hn::Add(place, splat(64))));
    }
  }

  HWY_INLINE Vecs<std::int16_t, 4> operator()(Vec<std::uint8_t> a, Vec<std::uint8_t> b) const {
    Vecs<std::int16_t, 4> pairs;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      pairs[i].raw =
          _mm512_maskz_permutex2var_epi8(0x5555555555555555, a.raw, indices_[i].raw, b.raw);
    }
    return pairs;
  }
#else
  HWY_INLINE Vecs<std::int16_t, 4> operator()(Vec<std::uint8_t> a, Vec<std::uint8_t> b) const {
    const Tag<std::uint8_t> d;
    const auto lower = hn::InterleaveLower(d, a, b);
    const auto upper = hn::InterleaveUpper(d, a, b);
    return {bits_as<std::int16_t>(hn::InterleaveLower(d, lower, hn::Zero(d))),
            bits_as<std::int16_t>(hn::InterleaveUpper(d, lower, hn::Zero(d))),
            bits_as<std::int16_t>(hn::InterleaveLower(d, upper, hn::Zero(d))),
            bits_as<std::int16_t>(hn::InterleaveUpper(d, upper, hn::Zero(d)))};
  }
#endif

  static HWY_INLINE Vecs<std::int32_t, 4> restore_order(const Vecs<std::int32_t, 4>& v) {
#if HALFPIXEL_AVX2
    const Tag<std::int32_t> d;
    return {hn::ConcatLowerLower(d, v[1], v[0]), hn::ConcatLowerLower(d, v[3], v[2]),
            hn::ConcatUpperUpper(d, v[1], v[0]), hn::ConcatUpperUpper(d, v[3], v[2])};
#else
    return v;
#endif
  }

#if HALFPIXEL_AVX512
 private:
  Vecs<std::int32_t, 4> indices_;
#endif
};

// The 128-bit blocks of `even` and of `odd`, by turns.
HWY_INLINE Vecs<std::int32_t, 2> interleave_blocks(Vec<std::int32_t> even, Vec<std::int32_t> odd) {
#if HALFPIXEL_AVX512
  const __m512i lower = _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11);
  const __m512i upper = _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15);
  return {Vec<std::int32_t>{_mm512_permutex2var_epi64(even.raw, lower, odd.raw)},
          Vec<std::int32_t>{_mm512_permutex2var_epi64(even.raw, upper, odd.raw)}};
#else
  return {alternate_blocks<false>(even, odd), alternate_blocks<true>(even, odd)};
#endif
}

// In each lane, the sum of the two products of its bytes. The weights and the sum are below 2^7 and
// 2^15.
HWY_INLINE Vec<std::uint16_t> byte_pair_products(Vec<std::uint8_t> samples,
                                                 Vec<std::uint8_t> weights) {
#if HALFPIXEL_AVX512
  return {_mm512_maddubs_epi16(samples.raw, weights.raw)};
#elif HALFPIXEL_AVX2
  return {_mm256_maddubs_epi16(samples.raw, weights.raw)};
#else
  const uint16x8_t low = vmull_u8(vget_low_u8(samples.raw), vget_low_u8(weights.raw));
  return Vec<std::uint16_t>(vpaddq_u16(low, vmull_high_u8(samples.raw, weights.raw)));
#endif
}

// Each lane of `a` and of `b` is below 256 · 2^7 − 2^6. Divides them by 2^7, with ties upwards,
// into one vector of bytes: 8 of `a`, then 8 of `b`, and so on by turns.
HWY_INLINE Vec<std::uint8_t> rounded_bytes(Vec<std::uint16_t> a, Vec<std::uint16_t> b) {
#if HALFPIXEL_AVX512
  const __m512i factor = _mm512_set1_epi16(256);
  return {
      _mm512_packus_epi16(_mm512_mulhrs_epi16(a.raw, factor), _mm512_mulhrs_epi16(b.raw, factor))};
#elif HALFPIXEL_AVX2
  const __m256i factor = _mm256_set1_epi16(256);
  return {
      _mm256_packus_epi16(_mm256_mulhrs_epi16(a.raw, factor), _mm256_mulhrs_epi16(b.raw, factor))};
#else
  return Vec<std::uint8_t>(vrshrn_high_n_u16(vrshrn_n_u16(a.raw, 7), b.raw, 7));
#endif
}

// Makes each of those turns as long as the lanes that share a window.
HWY_INLINE Vec<std::uint8_t> by_windows(Vec<std::uint8_t> packed) {
#if HALFPIXEL_AVX512
  return {_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed.raw)};
#else
  return packed;
#endif
}

// Takes 1 from each byte that equals that of `marks`.
HWY_INLINE Vec<std::uint8_t> lower_where_equal(Vec<std::uint8_t> bytes, Vec<std::uint8_t> marks) {
#if HALFPIXEL_AVX512
  return {
      _mm512_mask_sub_epi8(bytes.raw, hn::Eq(bytes, marks).raw, bytes.raw, _mm512_set1_epi8(1))};
#else
  return hn::Add(bytes, hn::VecFromMask(Tag<std::uint8_t>(), hn::Eq(bytes, marks)));
#endif
}

// NOLINTEND(portability-simd-intrinsics)
}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();

#endif  // HALFPIXEL_PICKS_BYTES
