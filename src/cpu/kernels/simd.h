// The start of every kernel file. The build compiles each once per instruction set, in the
// namespace that HALFPIXEL_KERNELS names.
#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "core/binary_number.h"
#include "core/element_type.h"
#include "cpu/prefetch.h"

#define HALFPIXEL_PLAIN (HWY_TARGET == HWY_SCALAR)
#define HALFPIXEL_AVX2 (HWY_TARGET == HWY_AVX2)
#define HALFPIXEL_AVX512 (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL)
#define HALFPIXEL_NEON (!HALFPIXEL_PLAIN && HWY_ARCH_ARM)
// Without VBMI, AVX-512 picks bytes more slowly than AVX2 does, and leaves that work to it.
#define HALFPIXEL_PICKS_BYTES (!HALFPIXEL_PLAIN && HWY_TARGET != HWY_AVX3)

// Loops over a few vectors must be unrolled, or the vectors live in memory.
#define HALFPIXEL_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

namespace hn = hwy::HWY_NAMESPACE;

// facts_of() is too long for a compiler to be sure to fold.
template <ElementType kType>
inline constexpr TypeFacts kFactsOf = facts_of(kType);

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
using Mask = hn::Mask<Tag<T>>;
template <class T, std::size_t kCount>
using Vecs = std::array<Vec<T>, kCount>;

template <class T>
inline constexpr std::ptrdiff_t kLanes = hn::MaxLanes(Tag<T>());
template <class T>
inline constexpr std::ptrdiff_t kVectorBytes = kLanes<T> * std::ptrdiff_t{sizeof(T)};

inline constexpr int kVectorRegisters = HALFPIXEL_AVX2 ? 16 : 32;

template <class T>
HWY_INLINE Vec<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class To, class From>
HWY_INLINE Vec<To> bits_as(From vector) {
  return hn::BitCast(Tag<To>(), vector);
}

// Loads and stores go through bytes, since callers' buffers have no alignment at all.
template <class D>
HWY_INLINE hn::Vec<D> load_lanes([[maybe_unused]] D tag, const std::byte* from) {
#if HALFPIXEL_PLAIN
  hn::Vec<D> lane;
  std::memcpy(&lane.raw, from, sizeof(lane.raw));
  return lane;
#else
  const hn::Repartition<std::uint8_t, D> bytes;
  return hn::BitCast(tag, hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(from)));
#endif
}

template <class D>
HWY_INLINE void store_lanes(hn::Vec<D> vector, D /*tag*/, std::byte* to) {
#if HALFPIXEL_PLAIN
  std::memcpy(to, &vector.raw, sizeof(vector.raw));
#else
  const hn::Repartition<std::uint8_t, D> bytes;
  hn::StoreU(hn::BitCast(bytes, vector), bytes, reinterpret_cast<std::uint8_t*>(to));
#endif
}

template <class T>
HWY_INLINE Vec<T> load(const std::byte* from) {
  return load_lanes(Tag<T>(), from);
}

template <class T>
HWY_INLINE void store(Vec<T> vector, std::byte* to) {
  store_lanes(vector, Tag<T>(), to);
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
