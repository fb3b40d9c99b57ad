// float32, float16 and bfloat16, to and from their codes.
#pragma once

#include "cuda/kernels/portable.h"

namespace halfpixel::cuda {

inline constexpr std::uint32_t kInfinityCode = 0x7F800000;  // Of float32.
inline constexpr std::uint32_t kNanCode = 0x7FC00000;

template <ElementType kType>
inline constexpr int kBytesOf = facts_of(kType).bytes();

template <ElementType kType>
using Code = Unsigned<kBytesOf<kType>>;

// NaN gives `low`.
template <class T>
HALFPIXEL_DEVICE T clamped(T value, T low, T high) {
  if constexpr (std::is_floating_point_v<T>) {
    // The host's fmax passes a signalling NaN on.
    return value > low ? std::fmin(value, high) : low;
  } else {
    return std::min(std::max(value, low), high);
  }
}

template <ElementType kType>
HALFPIXEL_DEVICE float float_value(std::uint32_t code) {
  if constexpr (kType == ElementType::float16) {
    return float16_value(static_cast<std::uint16_t>(code));
  } else {
    return bits_as<float>(kType == ElementType::bfloat16 ? code << 16 : code);
  }
}

// One rounding. NaN gives any NaN.
template <ElementType kType, class Real>
HALFPIXEL_DEVICE Code<kType> nearest_code(Real value) {
  if constexpr (kType == ElementType::float32) {
    return bits_as<std::uint32_t>(static_cast<float>(value));
  } else {
    return nearest_in_16_bits<kType>(value);
  }
}

template <ElementType kType>
inline constexpr auto kQuietNan = static_cast<Code<kType>>(
    round_to_float_bits(facts_of(kType), {.kind = BinaryNumber::Class::nan}));

// As nearest_code(), but NaN gives the positive quiet NaN.
template <ElementType kType, class Real>
HALFPIXEL_DEVICE Code<kType> result_code(Real value) {
  // NOLINTNEXTLINE(misc-redundant-expression): false for NaN.
  return value == value ? nearest_code<kType>(value) : kQuietNan<kType>;
}

// Gives visitor.operator()<type>(), for one of the three types.
template <class Visitor>
HALFPIXEL_DEVICE auto with_float_type(ElementType type, const Visitor& visitor) {
  if (type == ElementType::float16) return visitor.template operator()<ElementType::float16>();
  if (type == ElementType::bfloat16) return visitor.template operator()<ElementType::bfloat16>();
  return visitor.template operator()<ElementType::float32>();
}

}  // namespace halfpixel::cuda
