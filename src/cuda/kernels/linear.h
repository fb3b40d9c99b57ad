// QuantizeLinear and DequantizeLinear of one element (Q1 to Q4): in float32 where that gives the
// answer, and in float64 for any types. The arguments are those of docs/proofs.md.
#pragma once

#include "cuda/kernels/codes.h"

namespace halfpixel::cuda {

template <class Real>
HALFPIXEL_DEVICE Real in_precision(ElementType precision, Real value) {
  if (precision == ElementType::float64) return value;
  return with_float_type(precision, [&]<ElementType kType>() {
    return float_value<kType>(nearest_code<kType>(value));
  });
}

// Real has over twice the bits of any narrower precision, so rounding its quotient again is safe.
template <class Real>
HALFPIXEL_DEVICE Real quotient_in(ElementType precision, Real x, Real scale) {
  return in_precision(precision, in_precision(precision, x) / in_precision(precision, scale));
}

// Q3: float8 adds no zero point of 0.
template <class Real>
HALFPIXEL_DEVICE bool adds(const Format& format, Real zero_point) {
  return format.bits < 8 || zero_point != 0;
}

// Every output type treats these two sizes as it treats all beyond them.
template <class Real>
HALFPIXEL_DEVICE Real within_range(Real value, bool negative) {
  const Real size = clamped<Real>(negative ? -value : value, 0x1p-100, 0x1p100);
  return negative ? -size : size;
}

template <class Real>
HALFPIXEL_DEVICE bool is_finite_and_not_zero(Real value) {
  return value != 0 && value - value == 0;  // NOLINT(misc-redundant-expression): NaN if infinite.
}

HALFPIXEL_DEVICE float single_quotient(const QuantizeJob& job, float x, float scale) {
  if (job.precision == ElementType::float32) return x / scale;
  if (!job.exact_quotient) return quotient_in(job.precision, x, scale);
  // The scale is a power of two, so the quotient is exact unless it leaves float32's range.
  const float quotient = x / scale;
  return is_finite_and_not_zero(x) && scale == scale ? within_range(quotient, x < 0) : quotient;
}

template <bool kSmallFloat>
HALFPIXEL_DEVICE std::uint32_t quantize_single(const QuantizeJob& job, float x, float scale,
                                               std::uint32_t zero_code) {
  const Format& format = job.result.format;
  float value = single_quotient(job, x, scale);
  if constexpr (!kSmallFloat) return integer_code(format, value, integer_value(format, zero_code));
  const float zero_point = zero_code == 0 ? 0 : small_float_value(format, zero_code);
  if (adds(format, zero_point)) {
    const float sum = value + zero_point;
    value = odd(sum, lost_in_sum(value, zero_point, sum));
  }
  return small_float_code(format, value, job.saturate);
}

HALFPIXEL_DEVICE std::uint32_t quantize_double(const QuantizeJob& job, double x, double scale,
                                               std::uint32_t zero_code) {
  const Format& format = job.result.format;
  double value = job.exact_quotient ? x / scale : quotient_in(job.precision, x, scale);
  // Only its sign matters, and anything lost from the sum outweighs it.
  double lost = job.exact_quotient ? fused(-value, scale, x) * scale : 0;
  const bool small_float = format.family == Format::Family::small_float;
  if (const double zero_point = value_of(format, zero_code);
      small_float && adds(format, zero_point)) {
    const double sum = value + zero_point;
    const double rest = lost_in_sum(value, zero_point, sum);
    value = sum;
    if (rest != 0) lost = rest;
  }
  value = odd(value, lost);
  if (is_finite_and_not_zero(value)) value = within_range(value, value < 0);
  const auto nearest = static_cast<float>(value);
  const float rest = value > nearest ? 1.0F : (value < nearest ? -1.0F : 0.0F);
  return small_float ? small_float_code(format, odd(nearest, rest), job.saturate)
                     : integer_code(format, odd(nearest, rest), integer_value(format, zero_code));
}

// For types whose difference is exact in float32, and whose product is too or is the output.
template <ElementType kOutput, bool kSmallFloat>
HALFPIXEL_DEVICE Code<kOutput> dequantize_single(const QuantizeJob& job, std::uint32_t code,
                                                 float scale, std::uint32_t zero_code) {
  const Format& format = job.input.format;
  if constexpr (kSmallFloat) {
    const float zero_point = zero_code == 0 ? 0 : small_float_value(format, zero_code);
    return result_code<kOutput>((small_float_value(format, code) - zero_point) * scale);
  } else {
    const std::int32_t steps = integer_value(format, code) - integer_value(format, zero_code);
    return result_code<kOutput>(static_cast<float>(steps) * scale);
  }
}

// The difference has at most 35 bits, and the product is rounded to odd, so it rounds but once.
HALFPIXEL_DEVICE std::uint32_t dequantize_double(const QuantizeJob& job, double x, double scale,
                                                 std::uint32_t zero_code) {
  const double difference = x - exact_value_of(job.input.format, zero_code);
  const double product = difference * scale;
  const double value = odd(product, fused(difference, scale, -product));
  return with_float_type(job.result.format.type, [&]<ElementType kType>() -> std::uint32_t {
    return result_code<kType>(value);
  });
}

}  // namespace halfpixel::cuda
