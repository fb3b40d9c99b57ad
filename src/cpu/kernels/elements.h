// Elements of every type, read into working values without rounding.
#pragma once

#include "cpu/kernels/intrinsics.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

template <int kBits>
using UnsignedOf = hwy::UnsignedFromSize<kBits / 8>;

template <ElementType kType>
using StorageOf = std::conditional_t<kFactsOf<kType>.is_signed_int(),
                                     hwy::SignedFromSize<kFactsOf<kType>.bytes()>,
                                     UnsignedOf<kFactsOf<kType>.bits>>;

// Adding this to a double below 2^51 in size rounds it to a whole number, ties to even, and leaves
// that number's two's complement in the low bits.
inline constexpr double kWholeMagic = 0x1.8p52;

// For types of up to 16 bits, and float32.
template <ElementType kType, class D>
HWY_INLINE hn::Vec<D> load_floats(D floats, const std::byte* from) {
  const hn::Rebind<std::int32_t, D> ints;
  const hn::Rebind<StorageOf<kType>, D> stored;
  if constexpr (kType == ElementType::float32) {
    return load_lanes(floats, from);
  } else if constexpr (kType == ElementType::bfloat16) {
    return hn::BitCast(floats, hn::ShiftLeft<16>(hn::PromoteTo(ints, load_lanes(stored, from))));
  } else if constexpr (kType == ElementType::float16) {
#if HALFPIXEL_PLAIN
    // Highway's plain conversion knows no infinity or NaN.
    const std::uint32_t half = load_lanes(stored, from).raw;
    const std::uint32_t size = (half & 0x7FFFU) << 13U;
    const float value = size >= 0x0F800000U ? std::bit_cast<float>(size | 0x7F800000U)
                                            : std::bit_cast<float>(size) * 0x1p112F;
    return hn::Set(floats, half >= 0x8000U ? -value : value);
#else
    const hn::Rebind<hwy::float16_t, D> halves;
    return hn::PromoteTo(floats, hn::BitCast(halves, load_lanes(stored, from)));
#endif
  } else {
    return hn::ConvertTo(floats, hn::PromoteTo(ints, load_lanes(stored, from)));
  }
}

// Of the low 32 bits of each lane, unsigned.
HWY_INLINE Vec<double> low_word_value(Vec<std::uint64_t> words) {
  const auto magic = splat(0x1p52);
  const auto low = hn::And(words, splat<std::uint64_t>(0xFFFFFFFF));
  return hn::Sub(hn::Or(bits_as<double>(low), magic), magic);
}

// A 64-bit integer as two doubles: its multiple of 2^32, and the rest.
template <ElementType kType>
HWY_INLINE Vecs<double, 2> load_halves(const std::byte* from) {
  constexpr bool kSigned = kType == ElementType::int64;
  const auto words = load<std::uint64_t>(from);
  const auto top =
      hn::Xor(hn::ShiftRight<32>(words), splat<std::uint64_t>(kSigned ? 1U << 31U : 0));
  return {hn::Mul(hn::Sub(low_word_value(top), splat(kSigned ? 0x1p31 : 0.0)), splat(0x1p32)),
          low_word_value(words)};
}

// Exact, except that a 64-bit integer is rounded to the nearest double.
template <class T, ElementType kType>
HWY_INLINE Vec<T> load_elements(const std::byte* from) {
  const Tag<T> d;
  constexpr TypeFacts kFacts = kFactsOf<kType>;
  if constexpr (std::is_same_v<T, float>) {
    return load_floats<kType>(d, from);
  } else if constexpr (kType == ElementType::float64) {
    return load<double>(from);
  } else if constexpr (kFacts.bits == 64) {
    const Vecs<double, 2> halves = load_halves<kType>(from);
    return hn::Add(halves[0], halves[1]);
  } else if constexpr (kType == ElementType::uint32) {
    const auto words = load_lanes(hn::Rebind<std::uint32_t, Tag<T>>(), from);
    return low_word_value(hn::PromoteTo(Tag<std::uint64_t>(), words));
  } else if constexpr (kType == ElementType::int32) {
    return hn::PromoteTo(d, load_lanes(hn::Rebind<std::int32_t, Tag<T>>(), from));
  } else if constexpr (kFacts.is_int()) {
    const auto stored = load_lanes(hn::Rebind<StorageOf<kType>, Tag<T>>(), from);
    return hn::PromoteTo(d, hn::PromoteTo(hn::Rebind<std::int32_t, Tag<T>>(), stored));
  } else {
    return hn::PromoteTo(d, load_floats<kType>(hn::Rebind<float, Tag<T>>(), from));
  }
}

// Rounds to odd in float32's 24 bits: the dropped bits, if any is set, carry into the last one
// kept.
HWY_INLINE Vec<double> odd_float(Vec<double> value) {
  const auto dropped = splat<std::uint64_t>((1U << 29U) - 1);
  const auto bits = bits_as<std::uint64_t>(value);
  return bits_as<double>(
      hn::AndNot(dropped, hn::Or(bits, hn::Add(hn::And(bits, dropped), dropped))));
}

// To nearest, ties to even, in a float type of fewer bits whose exponent has no upper limit.
// Adding 1.5 · 2^52 units of the last place, and taking them away, leaves a multiple of that unit.
HWY_INLINE Vec<double> round_to_precision(Vec<double> value, const TypeFacts& type) {
  const auto least = std::bit_cast<double>(std::int64_t{1023 + type.min_exponent} << 52);
  const auto units = static_cast<double>(std::int64_t{3} << (52 - type.precision));
  auto binade = hn::And(value, splat(std::numeric_limits<double>::infinity()));
  binade = hn::Min(hn::Max(binade, splat(least)), splat(0x1p200));
  const auto magic = hn::Mul(binade, splat(units));
  return hn::CopySign(hn::Sub(hn::Add(value, magic), magic), value);
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
