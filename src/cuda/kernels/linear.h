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

HALFPIXEL_DEVICE void round_to_precision(ElementType precision, float (&values)[kGroup]) {
  if (precision == ElementType::float32 || precision == ElementType::float64) return;
  with_float_type(precision, [&]<ElementType kType>() {
    HALFPIXEL_UNROLLED
    for (float& value : values) value = float_value<kType>(nearest_code<kType>(value));
  });
}

// As quotient_in(), for values and scales that are already in the job's precision.
HALFPIXEL_DEVICE void divide_in_single(const QuantizeJob& job, float (&values)[kGroup],
                                       const float (&scales)[kGroup]) {
  if (job.exact_quotient) {
    // The scale is a power of two, so the quotient is exact unless it leaves float32's range.
    HALFPIXEL_UNROLLED
    for (std::uint32_t lane = 0; lane < kGroup; ++lane) {
      const float x = values[lane];
      const float scale = scales[lane];
      const bool in_range = !is_finite_and_not_zero(x) || scale != scale;
      values[lane] = in_range ? x / scale : within_range(x / scale, x < 0);
    }
    return;
  }
  HALFPIXEL_UNROLLED
  for (std::uint32_t lane = 0; lane < kGroup; ++lane) values[lane] /= scales[lane];
  round_to_precision(job.precision, values);
}

// Its type picks the overloads below.
template <bool kSmallFloat>
using ZeroPoint = std::conditional_t<kSmallFloat, float, std::int32_t>;

template <bool kSmallFloat>
HALFPIXEL_DEVICE ZeroPoint<kSmallFloat> zero_point_of(const Format& format, std::uint32_t code) {
  if constexpr (kSmallFloat) {
    return small_float_value(format, code);
  } else {
    return integer_value(format, code);
  }
}

HALFPIXEL_DEVICE std::uint32_t quantized_code(const QuantizeJob& job, float quotient,
                                              std::int32_t zero_point) {
  return integer_code(job.result.format, quotient, zero_point);
}

HALFPIXEL_DEVICE std::uint32_t quantized_code(const QuantizeJob& job, float quotient,
                                              float zero_point) {
  if (adds(job.result.format, zero_point)) {
    const float sum = quotient + zero_point;
    quotient = odd(sum, lost_in_sum(quotient, zero_point, sum));
  }
  return small_float_code(job.result.format, quotient, job.saturate);
}

HALFPIXEL_DEVICE float difference(const Format& format, std::uint32_t code,
                                  std::int32_t zero_point) {
  return static_cast<float>(integer_value(format, code) - zero_point);
}

HALFPIXEL_DEVICE float difference(const Format& format, std::uint32_t code, float zero_point) {
  return small_float_value(format, code) - zero_point;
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
