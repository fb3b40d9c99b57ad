// Roundings to fewer bits, and the means to make two of them act as one.
#pragma once

#include "cpu/kernels/encode.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

// What store_codes() takes for a float type: rounded to nearest, and any NaN the positive quiet
// one.
template <ElementType kType>
HWY_INLINE Vec<Code> float_code(Vec<float> value) {
  const Vec<Code> code = with_plain_nans(bits_as<Code>(value));
  if constexpr (kType != ElementType::bfloat16) return code;
  const auto odd = hn::And(hn::ShiftRight<16>(code), splat<Code>(1));
  return hn::And(hn::Add(code, hn::Add(odd, splat<Code>(0x7FFF))), splat<Code>(-0x10000));
}

// The nearest value of a 16-bit float type.
template <ElementType kType>
HWY_INLINE Vec<float> nearest_in(Vec<float> value) {
  if constexpr (kType == ElementType::bfloat16) return bits_as<float>(float_code<kType>(value));
  std::array<std::byte, 2 * kLanes<float>> halves;
  store_codes<kType>(Vecs<Code, 1>{bits_as<Code>(value)}, halves.data(), halves.size());
  return load_floats<kType>(Tag<float>(), halves.data());
}

// Rounds value + rest to odd, where `value` is that sum to nearest; only the sign of `rest` counts,
// and a NaN counts as 0. Rounding the result to at least two fewer bits is then as rounding the
// sum.
template <class T>
HWY_INLINE Vec<T> round_to_odd(Vec<T> value, Vec<T> rest) {
  using Bits = hwy::MakeUnsigned<T>;
  const auto overshot = hn::ShiftRight<8 * sizeof(T) - 1>(bits_as<Bits>(hn::Xor(value, rest)));
  const auto odd = hn::Or(hn::Sub(bits_as<Bits>(value), overshot), splat<Bits>(1));
  return hn::IfThenElse(hn::Gt(hn::Abs(rest), splat<T>(0)), bits_as<T>(odd), value);
}

// a + b − sum, exactly, where `sum` is a + b as rounded (Knuth).
template <class V>
HWY_INLINE V lost_in_sum(V a, V b, V sum) {
  const V part = hn::Sub(sum, a);
  return hn::Add(hn::Sub(a, hn::Sub(sum, part)), hn::Sub(b, part));
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
