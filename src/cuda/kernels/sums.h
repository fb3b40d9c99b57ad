// Weighted sums, and the test of whether one rounds as the exact result does: steps 1 and 2.
// In a kernel's types, uint8 stands for int8 too, and the job tells them apart.
#pragma once

#include "cuda/kernels/floats.h"
#include "cuda/kernels/resize_job.h"

namespace halfpixel::cuda {

// Bytes into bytes are summed in float32, and all else in float64.
template <ElementType kOutput>
using Working = std::conditional_t<kOutput == ElementType::uint8, float, double>;

template <ElementType kInput>
HALFPIXEL_DEVICE float sample_at(const ResizeJob& job, const std::byte* address) {
  const std::uint32_t code = load<Code<kInput>>(address);
  if constexpr (kInput == ElementType::uint8) {
    // The bias's bits make the byte a float, and flip the sign bit of an int8.
    return bits_as<float>(code ^ bits_as<std::uint32_t>(job.byte_bias)) - job.byte_bias;
  } else {
    return float_value<kInput>(code);
  }
}

// These have no constructors, since shared memory allows none.
template <class Real>
struct Sum;

template <>
struct Sum<float> {
  float value;

  HALFPIXEL_DEVICE static Sum empty() { return {0}; }
  HALFPIXEL_DEVICE static Sum of(float sample) { return {sample}; }
  HALFPIXEL_DEVICE void add(float weight, Sum term) { value = fused(weight, term.value, value); }
};

template <>
struct alignas(16) Sum<double> {
  double value;
  // The sizes of its samples, as float32 codes: the largest, and just under the least that is not
  // zero. Zero wraps round to the top.
  std::uint32_t largest, least;

  // It starts from +0, so that a sum of exactly zero is +0 (R6).
  HALFPIXEL_DEVICE static Sum empty() { return {0, 0, ~0U}; }

  HALFPIXEL_DEVICE static Sum of(float sample) {
    const std::uint32_t size = bits_as<std::uint32_t>(sample) & 0x7FFFFFFFU;
    return {sample, size, size - 1};
  }

  HALFPIXEL_DEVICE void add(double weight, const Sum& term) {
    value = fused(weight, term.value, value);
    largest = term.largest > largest ? term.largest : largest;
    least = term.least < least ? term.least : least;
  }

  [[nodiscard]] HALFPIXEL_DEVICE bool is_finite() const { return largest < kInfinityCode; }
};

struct Rounded {
  std::uint32_t code;
  bool certain;
};

HALFPIXEL_DEVICE std::uint32_t byte_code(const ResizeJob& job, std::int32_t whole) {
  const std::int32_t sum = whole + static_cast<std::int32_t>(job.exact.map.output_zero);
  return static_cast<std::uint32_t>(clamped(sum, job.lowest_output, job.highest_output)) & 0xFFU;
}

// NaN gives any NaN, or the lowest integer (Q2).
template <ElementType kOutput>
HALFPIXEL_DEVICE std::uint32_t output_code(const ResizeJob& job, double value) {
  if constexpr (kOutput == ElementType::uint8) {
    return byte_code(job, nearest_int(clamped(value, -0x1p10, 0x1p10)));
  } else {
    return nearest_code<kOutput>(value);
  }
}

template <ElementType kOutput>
HALFPIXEL_DEVICE Rounded round_sum(const ResizeJob& job, const Sum<double>& sum) {
  const DoubleRounding& rounding = job.rounding;
  const double total = sum.value + rounding.start;
  const double estimate =
      fused(total, rounding.scale, fused(total, rounding.scale_low, rounding.offset));
  const int spread = static_cast<int>(sum.largest >> 23) - static_cast<int>(sum.least >> 23);
  const double bound = fused(double{bits_as<float>(sum.largest)}, rounding.slope, rounding.floor);
  const double error = spread <= rounding.exact_spread ? 0 : bound;
  const std::uint32_t code = output_code<kOutput>(job, estimate - error);
  return {code, code == output_code<kOutput>(job, estimate + error) && sum.is_finite()};
}

template <ElementType kOutput>
HALFPIXEL_DEVICE Rounded round_fast(const ResizeJob& job, const Sum<Working<kOutput>>& sum) {
  if constexpr (kOutput == ElementType::uint8) {
    const SingleRounding& rounding = job.single;
    const float total = sum.value + rounding.start;
    const std::int32_t whole = nearest_int(
        fused(total, rounding.scale, fused(total, rounding.scale_low, rounding.offset)));
    return {byte_code(job, rounding.margin == 0 ? whole : whole >> 16),
            (whole & 0xFFFF) >= rounding.margin};
  } else {
    return round_sum<kOutput>(job, sum);
  }
}

}  // namespace halfpixel::cuda
