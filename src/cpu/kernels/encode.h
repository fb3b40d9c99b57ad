// Working values to output elements, with one rounding (R6). They pass through 32-bit "codes": an
// integer's value, or a float's value as float32 bits. Equal codes give equal elements.
#pragma once

#include "cpu/kernels/elements.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

using Code = std::int32_t;

// Four vectors of working values are rounded at a time.
template <class T>
using Codes = Vecs<Code, 4 * kLanes<T> / kLanes<Code>>;

// Sums in float32 come from integers, so they are finite, and they are below 2^30 in size.
template <ElementType kType, bool kComparable = true>
HWY_INLINE Codes<float> round_to_codes(const Vecs<float, 4>& values, Code /*zero_point*/) {
  Codes<float> codes;
  HALFPIXEL_UNROLL
  for (std::size_t i = 0; i < 4; ++i) {
    codes[i] = kFactsOf<kType>.is_int() ? nearest_int(values[i]) : bits_as<Code>(values[i]);
  }
  return codes;
}

// An integer's code is yet to have the zero point added. With kComparable, equal elements have
// equal codes too. Without, the rounding to float16 is left to the store, which does it in one
// step.
template <ElementType kType, bool kComparable = true>
HWY_INLINE Codes<double> round_to_codes(Vecs<double, 4> values, Code zero_point) {
  constexpr TypeFacts kFacts = kFactsOf<kType>;
  HALFPIXEL_UNROLL
  for (auto& value : values) {
    if constexpr (kFacts.is_int()) {
      // A uint32 zero point wraps in a code.
      const double zero = static_cast<StorageOf<kType>>(zero_point);
      const double lowest = static_cast<double>(lowest_integer(kFacts)) - zero;
      const double highest = static_cast<double>(highest_integer(kFacts)) - zero;
      value = hn::Min(at_least(value, splat(lowest)), splat(highest));
      value = hn::Add(value, splat(kWholeMagic));
    } else if constexpr (kType == ElementType::float16 && !kComparable) {
      value = odd_float(value);
    } else if constexpr (kFacts.bits == 16) {
      value = round_to_precision(value, kFacts);
    }
  }
  Codes<double> codes;
  HALFPIXEL_UNROLL
  for (std::size_t i = 0; i < codes.size(); ++i) {
#if HALFPIXEL_PLAIN
    // Highway's plain DemoteTo saturates, where IEEE overflows to infinity.
    codes[i] = splat(kFacts.is_int() ? static_cast<Code>(std::bit_cast<std::int64_t>(values[i].raw))
                                     : std::bit_cast<Code>(static_cast<float>(values[i].raw)));
#else
    const auto low = values[2 * i];
    const auto high = values[2 * i + 1];
    if constexpr (kFacts.is_int()) {
      codes[i] = hn::ConcatEven(Tag<Code>(), bits_as<Code>(high), bits_as<Code>(low));
    } else {
      codes[i] = bits_as<Code>(to_floats(low, high));
    }
#endif
  }
  return codes;
}

HWY_INLINE Vec<Code> with_plain_nans(Vec<Code> code) {
  return bits_as<Code>(unless_nan(bits_as<float>(code), bits_as<float>(splat<Code>(0x7FC00000))));
}

template <ElementType kType>
HWY_INLINE auto to_elements(Vec<Code> code) {
  const hn::Rebind<StorageOf<kType>, Tag<Code>> stored;
  if constexpr (kFactsOf<kType>.bits == 32) {
    return hn::BitCast(stored, code);
  } else if constexpr (kType == ElementType::bfloat16) {
    return hn::DemoteTo(stored, bits_as<Code>(hn::ShiftRight<16>(bits_as<std::uint32_t>(code))));
  } else if constexpr (kType == ElementType::float16) {
#if HALFPIXEL_PLAIN
    const auto bits = static_cast<std::uint32_t>(code.raw);
    const std::uint64_t size =
        round_to_float_bits(kFactsOf<kType>, decode_bits(kFactsOf<ElementType::float32>, bits));
    return hn::Set(stored, static_cast<std::uint16_t>(size | (bits >> 31U << 15U)));
#else
    const hn::Rebind<hwy::float16_t, Tag<Code>> halves;
    return hn::BitCast(stored, hn::DemoteTo(halves, bits_as<float>(code)));
#endif
  } else {
    return hn::DemoteTo(stored, code);
  }
}

// Writes no more than `room` bytes.
template <ElementType kType, std::size_t kCount>
HWY_INLINE void store_codes(const Vecs<Code, kCount>& codes, std::byte* to, std::ptrdiff_t room) {
  using Stored = StorageOf<kType>;
#if !HALFPIXEL_PLAIN
  if constexpr (sizeof(Stored) == 1 && kCount == 4) {
    store_first(pack_bytes<Stored>(codes), Tag<Stored>(), to, room);
    return;
  }
#endif
  constexpr std::ptrdiff_t kStep = kLanes<Code> * sizeof(Stored);
  HALFPIXEL_UNROLL
  for (std::size_t i = 0; i < kCount; ++i, to += kStep, room -= kStep) {
    store_first(to_elements<kType>(codes[i]), hn::Rebind<Stored, Tag<Code>>(), to, room);
  }
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
