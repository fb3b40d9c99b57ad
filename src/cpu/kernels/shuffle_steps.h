// One step of a filter along a row, in which each lane picks its own samples from a window.
#pragma once

#include "cpu/kernels/byte_intrinsics.h"
#include "cpu/kernels/shuffle.h"

#if !HALFPIXEL_PLAIN

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

inline constexpr std::ptrdiff_t kRecordStep = kVectorBytes<float>;

enum class Care : std::uint8_t { none, skip_zeros, sizes };

// One step of a filter over working values.
template <class T, Care kCare, Picks kPicks = Picks::any>
struct LaneStep {
  using Index = LaneIndex;
  using Sum = T;
  using Value = T;
  static constexpr int kTaps = 1;
  static constexpr bool kIsCommon = kCare == Care::none;
  static constexpr bool kMayFold = !kIsCommon || kPicks == Picks::in_order;

  template <bool kDouble>
  static HWY_INLINE auto window(const ShuffleGroup& group, const std::byte* row) {
    if constexpr (kPicks == Picks::first) {
      const Bytes all =
          bits_as<std::uint8_t>(splat(*reinterpret_cast<const T*>(row + group.source)));
      return Window<Index, false>(all, all);
    } else {
      return window_of<Index, kDouble>(group, row);
    }
  }

  static HWY_INLINE Vec<Index> advance(int bytes) {
    return splat(static_cast<Index>(bytes / int{sizeof(Index)}));
  }

  template <class W>
  static HWY_INLINE Vec<T> add(Vec<T> sum, const W& window, Vec<Index> indices, Bytes weights) {
    auto samples = bits_as<T>(kPicks == Picks::any ? window.pick(indices) : window.start());
    const auto weight = bits_as<T>(weights);
    if constexpr (kCare != Care::none) {
      samples = hn::IfThenElseZero(hn::Ne(weight, splat<T>(0)), samples);
    }
    return hn::MulAdd(kCare == Care::sizes ? hn::Abs(weight) : weight, samples, sum);
  }

  template <class W>
  static HWY_INLINE Vec<T> first(const W& window, Vec<Index> indices, Bytes weights) {
    return add(splat<T>(0), window, indices, weights);
  }

  static HWY_INLINE Vec<T> value(Vec<T> sum) { return sum; }
};

#if HALFPIXEL_PICKS_BYTES
// One step, of two taps, over 8-bit samples.
template <bool kSigned>
struct ByteStep {
  using Index = std::uint8_t;
  using Sum = std::int32_t;
  using Value = float;
  static constexpr int kTaps = 2;
  static constexpr bool kIsCommon = true;
  static constexpr bool kMayFold = false;

  template <bool kDouble>
  static HWY_INLINE auto window(const ShuffleGroup& group, const std::byte* row) {
    return window_of<Index, kDouble>(group, row);
  }

  static HWY_INLINE Bytes advance(int bytes) {
    return bits_as<Index>(splat(static_cast<std::uint16_t>(bytes & 0xFF)));
  }

  template <class W>
  static HWY_INLINE Vec<Sum> add(Vec<Sum> sum, const W& window, Bytes indices, Bytes weights) {
    return add_pair_products(sum, pairs(window, indices), bits_as<std::int16_t>(weights));
  }

  template <class W>
  static HWY_INLINE Vec<Sum> first(const W& window, Bytes indices, Bytes weights) {
    return pair_products(pairs(window, indices), bits_as<std::int16_t>(weights));
  }

  template <class W>
  static HWY_INLINE Vec<std::int16_t> pairs(const W& window, Bytes indices) {
    const auto samples = bits_as<std::int16_t>(window.template pick<true>(indices));
    return kSigned ? hn::ShiftRight<8>(hn::ShiftLeft<8>(samples)) : samples;
  }

  static HWY_INLINE Vec<float> value(Vec<Sum> sum) { return hn::ConvertTo(Tag<float>(), sum); }
};
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();

#endif  // !HALFPIXEL_PLAIN
