// Weighted sums, and the test of whether one rounds as the exact result does: steps 1 and 2.
// As a kernel's output, and as the input of float64 sums, uint8 stands for int8 too, and the job
// tells them apart.
#pragma once

#include "cuda/kernels/places.h"

namespace halfpixel::cuda {

// Bytes into bytes are summed in float32, and all else in float64.
template <ElementType kOutput>
using Working = std::conditional_t<kOutput == ElementType::uint8, float, double>;

// These have no constructors, since shared memory allows none.
template <class Real>
struct Sum;

template <>
struct Sum<float> {
  float value;

  HALFPIXEL_DEVICE static Sum empty() { return {0}; }
  HALFPIXEL_DEVICE static Sum last_pass(const ResizeJob& job) { return {job.single.start}; }

  // In units of 2^-149.
  template <ElementType kInput>
  HALFPIXEL_DEVICE static Sum of(const ResizeJob& /*job*/, std::uint32_t code) {
    if constexpr (kInput == ElementType::uint8) return {bits_as<float>(code)};
    return {bits_as<float>(code ^ 0x80U) - bits_as<float>(0x80U)};
  }

  HALFPIXEL_DEVICE void add(float weight, Sum term) { value = fused(weight, term.value, value); }
};

template <>
struct alignas(16) Sum<double> {
  double value;
  // The sizes of its samples: the largest, and just under the least that is not zero. Zero wraps
  // round to the top.
  std::uint32_t largest, least;

  // It starts from +0, so that a sum of exactly zero is +0 (R6).
  HALFPIXEL_DEVICE static Sum empty() { return {0, 0, ~0U}; }
  HALFPIXEL_DEVICE static Sum last_pass(const ResizeJob& job) {
    return {job.rounding.start, 0, ~0U};
  }

  template <ElementType kInput>
  HALFPIXEL_DEVICE static Sum of(const ResizeJob& job, std::uint32_t code) {
    double sample = 0;
    if constexpr (kBytesOf<kInput> == 1) {
      sample = (static_cast<std::int32_t>(code) ^ job.input_sign) - job.input_sign;
    } else {
      sample = float_value<kInput>(code);
    }
    const auto high = static_cast<std::uint32_t>(bits_as<std::uint64_t>(sample) >> 32);
    const std::uint32_t size = high & 0x7FFFFFFFU;
    return {sample, size, size - 1};
  }

  HALFPIXEL_DEVICE void add(double weight, const Sum& term) {
    value = fused(weight, term.value, value);
    largest = std::max(largest, term.largest);
    least = std::min(least, term.least);
  }

  HALFPIXEL_DEVICE void merge(const Sum& other) { add(1, other); }

  [[nodiscard]] HALFPIXEL_DEVICE bool is_finite() const { return largest < 0x7FF00000U; }
};

// The sums of several columns.
template <class Real, int kCount>
struct Sums {
  Sum<Real> lanes[kCount];

  HALFPIXEL_DEVICE static Sums all(Sum<Real> sum) {
    Sums sums;
    HALFPIXEL_UNROLLED
    for (Sum<Real>& each : sums.lanes) each = sum;
    return sums;
  }

  HALFPIXEL_DEVICE static Sums empty() { return all(Sum<Real>::empty()); }

  HALFPIXEL_DEVICE void add(Real weight, const Sums& terms) {
    HALFPIXEL_UNROLLED
    for (int lane = 0; lane < kCount; ++lane) lanes[lane].add(weight, terms.lanes[lane]);
  }
};

// The weighted sum of in_slice(a slice's offset from the image's first) over those that it reads.
// Slices of no weight are not read (R7).
template <class Real, bool kHasSlices, class InSlice>
HALFPIXEL_DEVICE auto sum_over_slices(const ResizeJob& job, const Image& image,
                                      const InSlice& in_slice) {
  if constexpr (kHasSlices) {
    auto sum = decltype(in_slice(0))::empty();
    HALFPIXEL_NOT_UNROLLED
    for (int slice = 0; slice < job.z.depth; ++slice) {
      const Real weight = weight_at<Real>(job.z, image.z, slice);
      if (weight != 0) sum.add(weight, in_slice(slice * job.z.input_stride));
    }
    return sum;
  } else {
    return in_slice(0);
  }
}

struct Rounded {
  std::uint32_t code;
  bool certain;
};

// NaN gives any NaN, or the lowest integer (Q2).
template <ElementType kOutput>
HALFPIXEL_DEVICE std::uint32_t output_code(const ResizeJob& job, double value) {
  if constexpr (kOutput == ElementType::uint8) {
    const std::int32_t sum = nearest_int(clamped(value, -0x1p10, 0x1p10)) +
                             static_cast<std::int32_t>(job.exact.map.output_zero);
    return static_cast<std::uint32_t>(clamped(sum, job.lowest_output, job.lowest_output + 255)) &
           0xFFU;
  } else {
    return nearest_code<kOutput>(value);
  }
}

// The sum includes the rounding's start. Floats have no zero point, so no offset and no floor.
template <ElementType kInput, ElementType kOutput>
HALFPIXEL_DEVICE Rounded round_sum(const ResizeJob& job, const Sum<double>& sum) {
  constexpr bool kShifted = kBytesOf<kInput> == 1;
  const DoubleRounding& rounding = job.rounding;
  const double estimate =
      fused(sum.value, rounding.scale,
            fused(sum.value, rounding.scale_low, kShifted ? rounding.offset : 0));
  const bool exact = static_cast<std::int32_t>(sum.largest - sum.least) <= rounding.exact_spread;
  const auto largest = bits_as<double>(std::uint64_t{exact ? 0 : sum.largest} << 32);
  const auto code_towards = [&](double sign) {
    return output_code<kOutput>(
        job, kShifted ? estimate + sign * fused(largest, rounding.slope, rounding.floor)
                      : fused(largest, sign * rounding.slope, estimate));
  };
  const std::uint32_t code = code_towards(-1);
  return {code, code == code_towards(1) && sum.is_finite()};
}

// For each lane, a bit for each of a thread's steps at which its output is in doubt.
template <int kLanes>
struct Doubts {
  std::uint32_t steps[kLanes]{};
};

template <ElementType kInput, ElementType kOutput, int kCount>
HALFPIXEL_DEVICE Vector<Code<kOutput>, kCount> round_lanes(const ResizeJob& job,
                                                           const Sums<double, kCount>& sums,
                                                           std::uint32_t step_bit,
                                                           Doubts<kCount>& doubts) {
  Vector<Code<kOutput>, kCount> codes;
  HALFPIXEL_UNROLLED
  for (int lane = 0; lane < kCount; ++lane) {
    const Rounded rounded = round_sum<kInput, kOutput>(job, sums.lanes[lane]);
    codes.lanes[lane] = static_cast<Code<kOutput>>(rounded.code);
    if (!rounded.certain) doubts.steps[lane] |= step_bit;
  }
  return codes;
}

template <ElementType kInput, ElementType kOutput>
HALFPIXEL_DEVICE FourBytes round_lanes(const ResizeJob& job, const Sums<float, 4>& sums,
                                       std::uint32_t step_bit, Doubts<4>& doubts) {
  const SingleRounding& rounding = job.single;
  std::int32_t wholes[4];
  HALFPIXEL_UNROLLED
  for (int lane = 0; lane < 4; ++lane) {
    const float total = sums.lanes[lane].value;
    wholes[lane] = nearest_int(
        fused(total, rounding.scale, fused(total, rounding.scale_low, rounding.offset)));
  }
  if (rounding.margin != 0) {
    HALFPIXEL_UNROLLED
    for (int lane = 0; lane < 4; ++lane) {
      if ((wholes[lane] & 0xFFFF) < rounding.margin) doubts.steps[lane] |= step_bit;
      wholes[lane] >>= 16;
    }
  }
  const auto level = [&](int lane) { return wholes[lane] + rounding.zero_point; };
  return {packed_bytes(level(0), level(1), level(2), level(3)).word ^ rounding.sign_bits};
}

}  // namespace halfpixel::cuda
