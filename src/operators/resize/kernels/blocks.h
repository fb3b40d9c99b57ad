// The vectors of the 8-bit kernels, as blocks of 16 bytes that each have a place of their own.
#pragma once

#include "cpu/kernels/simd.h"

#if !HALFPIXEL_PLAIN

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

// A strip of 64 rows would outgrow the caches.
using Bytes = hn::CappedTag<std::uint8_t, 32>;
template <class T>
using TagOf = hn::Repartition<T, Bytes>;
template <class T>
using VecOf = hn::Vec<TagOf<T>>;
using ByteVec = hn::Vec<Bytes>;
inline constexpr std::ptrdiff_t kWidth = hn::MaxLanes(Bytes());
inline constexpr TagOf<std::int32_t> kInts;
inline constexpr TagOf<float> kFloats;

// where(i) is the place of a vector's block i.
template <class Where>
HWY_INLINE ByteVec load_blocks(const Where& where) {
#if HALFPIXEL_NEON
  return load_lanes(Bytes(), where(0));
#else
  const hn::Half<Bytes> block;
  return hn::Combine(Bytes(), load_lanes(block, where(1)), load_lanes(block, where(0)));
#endif
}

template <class Where>
HWY_INLINE void store_blocks(ByteVec blocks, const Where& where) {
#if HALFPIXEL_NEON
  store_lanes(blocks, Bytes(), where(0));
#else
  const hn::Half<Bytes> block;
  store_lanes(hn::LowerHalf(block, blocks), block, where(0));
  store_lanes(hn::UpperHalf(block, blocks), block, where(1));
#endif
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();

#endif
