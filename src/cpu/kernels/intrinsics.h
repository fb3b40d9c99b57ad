// Operations that Highway 1.0.3 lacks, or defines differently from one target to the next. All raw
// intrinsics are here, in byte_intrinsics.h and in shuffle.h.
#pragma once

#include "cpu/kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
// NOLINTBEGIN(portability-simd-intrinsics)

// a·b + c with one rounding. Highway's MulAdd has two on the plain target.
template <class V>
HWY_INLINE V fused(V a, V b, V c) {
#if HALFPIXEL_PLAIN
  return V(std::fma(a.raw, b.raw, c.raw));
#else
  return hn::MulAdd(a, b, c);
#endif
}

// The larger of the two; `bound` if the value is NaN.
template <class V>
HWY_INLINE V at_least(V value, V bound) {
#if HALFPIXEL_AVX2 || HALFPIXEL_AVX512
  return hn::Max(value, bound);
#else
  return hn::IfThenElse(hn::Gt(value, bound), value, bound);
#endif
}

// The smaller of the two; `bound` if the value is NaN.
template <class V>
HWY_INLINE V at_most(V value, V bound) {
#if HALFPIXEL_AVX2 || HALFPIXEL_AVX512
  return hn::Min(value, bound);
#else
  return hn::IfThenElse(hn::Lt(value, bound), value, bound);
#endif
}

// The value, or `otherwise` if it is NaN.
HWY_INLINE Vec<float> unless_nan(Vec<float> value, Vec<float> otherwise) {
#if HALFPIXEL_AVX512
  // A digit for each class of value, the two NaNs last: 0 picks the first operand, and 1 the
  // second.
  return Vec<float>{_mm512_fixupimm_ps(otherwise.raw, value.raw, _mm512_set1_epi32(0x11111100), 0)};
#else
  return hn::IfThenElse(hn::Eq(value, value), value, otherwise);
#endif
}

// Ties go to even. Out of range, as a lane past the end of a row may be, the result is any number.
HWY_INLINE Vec<std::int32_t> nearest_int(Vec<float> value) {
#if HALFPIXEL_AVX512
  return {_mm512_cvtps_epi32(value.raw)};
#elif HALFPIXEL_AVX2
  return {_mm256_cvtps_epi32(value.raw)};
#elif HALFPIXEL_NEON
  return hn::NearestInt(value);
#else
  return splat(static_cast<std::int32_t>(std::bit_cast<std::int64_t>(value.raw + 0x1.8p52)));
#endif
}

// Bit i is lane i.
template <class T>
HWY_INLINE std::uint64_t lane_bits(Mask<T> mask) {
#if HALFPIXEL_AVX512
  return mask.raw;
#elif HALFPIXEL_AVX2
  // StoreMaskBits would pass through memory in pieces, which stalls the load.
  static_assert(sizeof(T) != 2);
  const auto lanes = hn::VecFromMask(Tag<T>(), mask);
  if (sizeof(T) == 1)
    return static_cast<unsigned>(_mm256_movemask_epi8(bits_as<std::int8_t>(lanes).raw));
  return static_cast<unsigned>(sizeof(T) == 4 ? _mm256_movemask_ps(bits_as<float>(lanes).raw)
                                              : _mm256_movemask_pd(bits_as<double>(lanes).raw));
#else
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(Tag<T>(), mask, bits.data());
  return std::bit_cast<std::uint64_t>(bits);
#endif
}

// Stores the first `count` bytes: none if it is not positive, and at most the whole vector.
template <class D>
HWY_INLINE void store_first(hn::Vec<D> vector, D tag, std::byte* to, std::ptrdiff_t count) {
  constexpr auto kBytes = static_cast<std::ptrdiff_t>(hn::MaxLanes(D()) * sizeof(hn::TFromD<D>));
  if (count >= kBytes) {
    store_lanes(vector, tag, to);
  } else if (count > 0) {
#if HALFPIXEL_AVX512
    const hn::Repartition<std::uint8_t, D> bytes;
    hn::BlendedStore(hn::BitCast(bytes, vector), hn::FirstN(bytes, static_cast<std::size_t>(count)),
                     bytes, reinterpret_cast<std::uint8_t*>(to));
#else
    std::array<std::byte, kBytes> staged;
    store_lanes(vector, tag, staged.data());
    std::memcpy(to, staged.data(), static_cast<std::size_t>(count));
#endif
  }
}

#if !HALFPIXEL_PLAIN

// 16 bytes, in every 128-bit block.
template <class T>
HWY_INLINE Vec<T> load_block(const std::byte* from) {
  return bits_as<T>(
      hn::LoadDup128(Tag<std::uint8_t>(), reinterpret_cast<const std::uint8_t*>(from)));
}

// The value times −1, 0 or 1, as `other` is negative, zero or positive.
HWY_INLINE Vec<std::int32_t> times_sign(Vec<std::int32_t> value, Vec<std::int32_t> other) {
#if HALFPIXEL_AVX2
  return {_mm256_sign_epi32(value.raw, other.raw)};
#else
  const auto zero = splat<std::int32_t>(0);
  return hn::IfThenElse(hn::Lt(other, zero), hn::Neg(value),
                        hn::IfThenElseZero(hn::Gt(other, zero), value));
#endif
}

// Rounds both to nearest, into one vector. Highway's Combine spends a move on clearing a half.
HWY_INLINE Vec<float> to_floats(Vec<double> low, Vec<double> high) {
  const hn::Half<Tag<float> > half;
  const auto lower = hn::DemoteTo(half, low);
  const auto upper = hn::DemoteTo(half, high);
#if HALFPIXEL_AVX512
  return {_mm512_insertf32x8(_mm512_castps256_ps512(lower.raw), upper.raw, 1)};
#elif HALFPIXEL_AVX2
  return {_mm256_insertf128_ps(_mm256_castps128_ps256(lower.raw), upper.raw, 1)};
#else
  return hn::Combine(Tag<float>(), upper, lower);
#endif
}

// Saturates four vectors to one of bytes.
template <class Byte>
HWY_INLINE Vec<Byte> pack_bytes(const Vecs<std::int32_t, 4>& v) {
#if HALFPIXEL_AVX512
  const __m512i a = _mm512_packs_epi32(v[0].raw, v[1].raw);
  const __m512i b = _mm512_packs_epi32(v[2].raw, v[3].raw);
  const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  return {_mm512_permutexvar_epi32(
      order, std::is_signed_v<Byte> ? _mm512_packs_epi16(a, b) : _mm512_packus_epi16(a, b))};
#elif HALFPIXEL_AVX2
  const __m256i a = _mm256_packs_epi32(v[0].raw, v[1].raw);
  const __m256i b = _mm256_packs_epi32(v[2].raw, v[3].raw);
  return {_mm256_permutevar8x32_epi32(
      std::is_signed_v<Byte> ? _mm256_packs_epi16(a, b) : _mm256_packus_epi16(a, b),
      _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))};
#else
  const hn::Half<Tag<std::int16_t> > half;
  const hn::Half<Tag<Byte> > half_bytes;
  const auto a =
      hn::Combine(Tag<std::int16_t>(), hn::DemoteTo(half, v[1]), hn::DemoteTo(half, v[0]));
  const auto b =
      hn::Combine(Tag<std::int16_t>(), hn::DemoteTo(half, v[3]), hn::DemoteTo(half, v[2]));
  return hn::Combine(Tag<Byte>(), hn::DemoteTo(half_bytes, b), hn::DemoteTo(half_bytes, a));
#endif
}

// The even, or the odd, 128-bit blocks of `low` and then of `high`.
template <bool kOdd, class V>
HWY_INLINE V alternate_blocks(V low, [[maybe_unused]] V high) {
#if HALFPIXEL_AVX512
  const Vec<float> blocks{
      _mm512_shuffle_f32x4(bits_as<float>(low).raw, bits_as<float>(high).raw, kOdd ? 0xDD : 0x88)};
  return hn::BitCast(hn::DFromV<V>(), blocks);
#elif HALFPIXEL_AVX2
  const hn::DFromV<V> d;
  return kOdd ? hn::ConcatUpperUpper(d, high, low) : hn::ConcatLowerLower(d, high, low);
#else
  return kOdd ? high : low;
#endif
}

#endif  // !HALFPIXEL_PLAIN

// NOLINTEND(portability-simd-intrinsics)
}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
