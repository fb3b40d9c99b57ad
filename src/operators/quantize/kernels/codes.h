// Quantized types, to and from float32. One routine serves each family, with its format in
// registers.
#pragma once

#include "cpu/kernels/narrow.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

// Adding this to a float below 2^22 in size rounds it to a whole number, ties to even, and leaves
// that number's two's complement in the low bits. Larger floats keep their order.
inline constexpr float kRounder = 0x1.8p23F;

inline constexpr Code kExponentField = 0x7F800000;

// The layout of a signed float of at most 8 bits.
struct SmallFloat {
  HWY_INLINE explicit SmallFloat(const TypeFacts& type)
      : sign(1 << (type.bits - 1)),
        highest(sign - 1),
        nan(sign - 1),
        dropped_bits(24 - type.precision),
        least_normal((127 + type.min_exponent) << 23) {
    if (type.specials == Specials::nan_on_top) --highest;
    if (type.specials == Specials::nan_for_minus_zero) nan = sign;
    if (type.specials == Specials::ieee) {
      highest -= 1 << (type.precision - 1);
      nan = highest + 1 + (1 << (type.precision - 2));
    }
  }

  // What to add to a normal code, moved up by dropped_bits, to make it a float32.
  [[nodiscard]] HWY_INLINE Code rebias() const { return least_normal - (1 << 23); }

  Code sign;
  Code highest;  // The greatest finite code.
  Code nan;      // What NaN gives: the highest code, in a type that has none (Q3).
  int dropped_bits;
  Code least_normal;  // As a float32.
};

// Decoders give a vector of exact values.

template <ElementType kType>
struct NativeDecoder {
  static constexpr int kBytes = kFactsOf<kType>.bytes();

  HWY_INLINE explicit NativeDecoder(const TypeFacts& /*type*/) {}
  HWY_INLINE Vec<float> operator()(const std::byte* from) const {
    if constexpr (kType == ElementType::int32) {
      return hn::ConvertTo(Tag<float>(), load<std::int32_t>(from));  // The one that rounds.
    } else {
      return load_floats<kType>(Tag<float>(), from);
    }
  }
};

HWY_INLINE Vec<Code> load_bytes(const std::byte* from) {
  return hn::PromoteTo(Tag<Code>(), load_lanes(hn::Rebind<std::uint8_t, Tag<Code>>(), from));
}

class SmallIntDecoder {
 public:
  static constexpr int kBytes = 1;

  HWY_INLINE explicit SmallIntDecoder(const TypeFacts& type) {
    const Code sign = type.is_signed_int() ? 1 << (type.bits - 1) : 0;
    mask_ = splat<Code>((1 << type.bits) - 1);
    bias_ = splat(kRounder + static_cast<float>(sign));
  }

  // Flipping the sign bit adds the bias, and the rounder's bits make the sum a float.
  HWY_INLINE Vec<float> operator()(const std::byte* from) const {
    return hn::Sub(hn::Xor(bits_as<float>(hn::And(load_bytes(from), mask_)), bias_), bias_);
  }

 private:
  Vec<Code> mask_;
  Vec<float> bias_;
};

class SmallFloatDecoder {
 public:
  static constexpr int kBytes = 1;

  HWY_INLINE explicit SmallFloatDecoder(const TypeFacts& type) {
    const SmallFloat format(type);
    dropped_bits_ = format.dropped_bits;
    sign_shift_ = 32 - type.bits;
    size_mask_ = splat<Code>(format.sign - 1);
    rebias_ = splat<Code>(format.rebias());
    highest_ = splat<Code>(format.highest);
    lone_nan_ = splat<Code>(type.specials == Specials::nan_for_minus_zero ? format.nan : -1);
    least_normal_ = bits_as<float>(splat<Code>(format.least_normal));
  }

  HWY_INLINE Vec<float> operator()(const std::byte* from) const {
    const Tag<Code> d;
    const auto code = load_bytes(from);
    const auto size = hn::And(code, size_mask_);
    // A subnormal code, read as a normal one, gives half of (its value + the least normal).
    const auto normal = bits_as<float>(hn::Add(hn::ShiftLeftSame(size, dropped_bits_), rebias_));
    auto bits = bits_as<Code>(hn::Min(normal, hn::MulSub(normal, splat(2.0F), least_normal_)));
    // Above the highest code, a fraction of zero is infinity and any other is NaN, as in float32.
    bits = hn::Or(bits, hn::IfThenElseZero(hn::Gt(size, highest_), splat(kExponentField)));
    bits = hn::Or(bits, hn::VecFromMask(d, hn::Eq(code, lone_nan_)));
    const auto sign = hn::And(hn::ShiftLeftSame(code, sign_shift_), hn::SignBit(d));
    return bits_as<float>(hn::Or(bits, sign));
  }

 private:
  int dropped_bits_, sign_shift_;
  Vec<Code> size_mask_, rebias_, highest_, lone_nan_;
  Vec<float> least_normal_;
};

struct PowerOfTwoDecoder {
  static constexpr int kBytes = 1;

  HWY_INLINE explicit PowerOfTwoDecoder(const TypeFacts& /*type*/) {}

  // The top bit of the fraction turns 0 into 2^-127, and infinity into NaN.
  HWY_INLINE Vec<float> operator()(const std::byte* from) const {
    const auto code = load_bytes(from);
    const auto at_an_end = hn::Or(hn::Eq(code, splat<Code>(0)), hn::Eq(code, splat<Code>(255)));
    return bits_as<float>(
        hn::Or(hn::ShiftLeft<23>(code), hn::IfThenElseZero(at_an_end, splat<Code>(1 << 22))));
  }
};

// Calls visitor.operator()<Decoder>() with the decoder of a quantized type.
template <class Visitor>
HWY_INLINE auto with_decoder(ElementType type, const Visitor& visitor) {
  using enum ElementType;
  if (type == uint8) return visitor.template operator()<NativeDecoder<uint8>>();
  if (type == int8) return visitor.template operator()<NativeDecoder<int8>>();
  if (type == uint16) return visitor.template operator()<NativeDecoder<uint16>>();
  if (type == int16) return visitor.template operator()<NativeDecoder<int16>>();
  if (type == int32) return visitor.template operator()<NativeDecoder<int32>>();
  if (facts_of(type).is_int()) return visitor.template operator()<SmallIntDecoder>();
  return visitor.template operator()<SmallFloatDecoder>();
}

// Encoders give a vector of unsigned codes, to be stored as kStored.

template <ElementType kType>
class IntEncoder {
 public:
  static constexpr ElementType kStored = kType;
  static constexpr bool kFloat = false;

  HWY_INLINE IntEncoder(const TypeFacts& type, bool /*saturate*/) {
    const Code mask = (1 << type.bits) - 1;
    const float lowest = kRounder - static_cast<float>(type.is_signed_int() ? mask / 2 + 1 : 0);
    lowest_ = splat(lowest);
    highest_ = splat(lowest + static_cast<float>(mask));
    mask_ = splat(mask);
  }

  // Given a whole number plus kRounder.
  [[nodiscard]] HWY_INLINE Vec<Code> saturate(Vec<float> value) const {
    return hn::And(bits_as<Code>(hn::Min(at_least(value, lowest_), highest_)), mask_);
  }

  HWY_INLINE Vec<Code> operator()(Vec<float> quotient, Vec<float> zero) const {
    return saturate(hn::Add(hn::Add(quotient, splat(kRounder)), zero));
  }

 private:
  Vec<float> lowest_, highest_;
  Vec<Code> mask_;
};

class SmallFloatEncoder {
 public:
  static constexpr ElementType kStored = ElementType::uint8;
  static constexpr bool kFloat = true;

  HWY_INLINE SmallFloatEncoder(const TypeFacts& type, bool saturate) {
    const SmallFloat format(type);
    // The code after the highest is infinity or NaN, whichever an overflow gives.
    const Code top = format.highest + (saturate || type.specials == Specials::none ? 0 : 1);
    dropped_bits_ = format.dropped_bits;
    top_ = bits_as<float>(splat<Code>((top << dropped_bits_) + format.rebias()));
    least_normal_ = splat(format.least_normal);
    // Its low byte, which is even, takes the least normal's exponent off the code.
    unit_ = splat<Code>((dropped_bits_ << 23) + (-(format.least_normal >> dropped_bits_) & 0xFF));
    sign_ = splat(format.sign);
    nan_ = splat(format.nan);
    const Code signless = type.specials == Specials::nan_on_top ? format.nan : -1;
    signless_ = splat<Code>(type.specials == Specials::nan_for_minus_zero ? 0 : signless);
    adds_zeros_ = type.bits < 8;
  }

  // Q3: float8 adds no zero point of 0, and adding −0 changes nothing.
  template <class V>
  [[nodiscard]] HWY_INLINE V addend(V zero) const {
    const hn::DFromV<V> d;
    return adds_zeros_ ? zero : hn::IfThenElse(hn::Eq(zero, hn::Zero(d)), hn::SignBit(d), zero);
  }

  HWY_INLINE Vec<Code> operator()(Vec<float> quotient, Vec<float> zero) const {
    if (hn::AllTrue(Tag<float>(), hn::Eq(zero, splat(0.0F)))) return with_no_zero(quotient, zero);
    const auto sum = hn::Add(quotient, addend(zero));
    return round(round_to_odd<float>(sum, lost_in_sum(quotient, zero, sum)));
  }

  // For a zero point of +0 or −0.
  [[nodiscard]] HWY_INLINE Vec<Code> with_no_zero(Vec<float> quotient, Vec<float> zero) const {
    return round(adds_zeros_ ? hn::Add(quotient, zero) : quotient);
  }

  // Adding a power of two whose last place is the type's leaves the significand in the low bits.
  [[nodiscard]] HWY_INLINE Vec<Code> round(Vec<float> value) const {
    const auto size = hn::Min(bits_as<Code>(hn::Abs(value)), bits_as<Code>(top_));
    const auto binade = hn::Max(hn::And(size, splat(kExponentField)), least_normal_);
    const auto power = hn::Add(binade, unit_);
    const auto sum = hn::Add(bits_as<float>(size), bits_as<float>(power));
    const auto code = hn::And(
        hn::Add(bits_as<Code>(sum), hn::ShiftRightSame(binade, dropped_bits_)), splat<Code>(0xFF));
    const auto sign = hn::BroadcastSignBit(bits_as<Code>(value));
    const auto with_sign =
        hn::IfThenElse(hn::Eq(code, signless_), code, hn::OrAnd(code, sign, sign_));
    return bits_as<Code>(
        hn::IfThenElse(hn::Eq(value, value), bits_as<float>(with_sign), bits_as<float>(nan_)));
  }

 private:
  int dropped_bits_;
  bool adds_zeros_;
  Vec<float> top_;
  Vec<Code> least_normal_, unit_, sign_, nan_;
  Vec<Code> signless_;  // The one size that takes no sign: a lone zero, or a NaN.
};

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
