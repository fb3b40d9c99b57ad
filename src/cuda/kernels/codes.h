// The types of quantization, to and from float32.
#pragma once

#include "cuda/kernels/floats.h"
#include "cuda/kernels/quantize_job.h"

namespace halfpixel::cuda {

// `rounded` is the nearest to a value that is `lost` more. This gives the value rounded to odd,
// which rounds to two fewer bits as the value does. `lost` is NaN where `rounded` is not finite.
template <class Real>
HALFPIXEL_DEVICE Real odd(Real rounded, Real lost) {
  const auto bits = bits_as<Unsigned<sizeof(Real)>>(rounded);
  if (!(lost < 0 || lost > 0) || (bits & 1) != 0) return rounded;
  return bits_as<Real>((lost < 0) == (rounded < 0) ? bits + 1 : bits - 1);
}

// Knuth's two-sum.
template <class Real>
HALFPIXEL_DEVICE Real lost_in_sum(Real a, Real b, Real sum) {
  const Real b_part = sum - a;
  return (a - (sum - b_part)) + (b - b_part);
}

HALFPIXEL_DEVICE std::int32_t integer_value(const Format& format, std::uint32_t code) {
  return static_cast<std::int32_t>(((code & format.mask) ^ format.sign) - format.sign);
}

HALFPIXEL_DEVICE float small_float_value(const Format& format, std::uint32_t code) {
  const std::uint32_t size = code & (format.sign - 1);
  const bool negative = (code & format.sign) != 0;
  // A subnormal code, read as a normal one, gives half of (its value + the least normal).
  auto value = bits_as<float>((size << format.dropped_bits) + format.rebias);
  if (value < format.least_normal) value = 2 * value - format.least_normal;
  if (const auto beyond = static_cast<std::int32_t>(size) - format.highest; beyond > 0) {
    value =
        bits_as<float>(format.specials == Specials::ieee && beyond == 1 ? kInfinityCode : kNanCode);
  }
  if (format.specials == Specials::nan_for_minus_zero && negative && size == 0) {
    value = bits_as<float>(kNanCode);
  }
  return negative ? -value : value;
}

// Exact, but for an int32.
HALFPIXEL_DEVICE float value_of(const Format& format, std::uint32_t code) {
  using enum Format::Family;
  if (format.family == integer) return static_cast<float>(integer_value(format, code));
  if (format.family == small_float) return small_float_value(format, code);
  if (format.family == power_of_two) {
    // The top bit of the fraction turns 0 into 2^-127, and infinity into NaN.
    return bits_as<float>((code << 23) | (code == 0 || code == 0xFF ? 1U << 22 : 0));
  }
  return with_float_type(format.type,
                         [&]<ElementType kType>() { return float_value<kType>(code); });
}

HALFPIXEL_DEVICE double exact_value_of(const Format& format, std::uint32_t code) {
  if (format.family == Format::Family::integer) return integer_value(format, code);
  return value_of(format, code);
}

// Q2. The quotient is exact, or rounded to odd.
HALFPIXEL_DEVICE std::uint32_t integer_code(const Format& format, float quotient,
                                            std::int32_t zero_point) {
  const std::int32_t sum = nearest_int(clamped(quotient, -0x1p20F, 0x1p20F)) + zero_point;
  return static_cast<std::uint32_t>(clamped(sum, format.lowest, format.highest)) & format.mask;
}

// Q3. The value is exact, or rounded to odd.
HALFPIXEL_DEVICE std::uint32_t small_float_code(const Format& format, float value, bool saturate) {
  const auto bits = bits_as<std::uint32_t>(value);
  const std::uint32_t size = bits & 0x7FFFFFFFU;
  if (size > kInfinityCode) return format.nan;
  const std::uint32_t sign = size == bits ? 0 : format.sign;
  const std::uint32_t below_half = (1U << (format.dropped_bits - 1)) - 1;
  const std::uint32_t parity = (size >> format.dropped_bits) & 1;
  const std::uint32_t code =
      bits_as<float>(size) < format.least_normal
          ? nearest_int(bits_as<float>(size) * format.inverse_unit)
          : (size - format.rebias + below_half + parity) >> format.dropped_bits;
  const auto highest = static_cast<std::uint32_t>(format.highest);
  if (code == 0 && format.specials == Specials::nan_for_minus_zero) return 0;
  if (code <= highest) return sign | code;
  if (saturate || format.specials == Specials::none) return sign | highest;
  return format.specials == Specials::ieee ? sign | (highest + 1) : format.nan;
}

}  // namespace halfpixel::cuda
