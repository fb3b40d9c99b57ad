// Rounds vectors of sums by one of the methods of Rounding, and tests whether that is certain.
#pragma once

#include "cpu/kernels/encode.h"
#include "cpu/kernels/weighted_sum.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

using Method = Rounding::Method;

// In the low 16 bits of each lane, the smaller of those of `a` and `b`.
HWY_INLINE Vec<Code> least_low_half(Vec<Code> a, Vec<Code> b) {
#if HALFPIXEL_PLAIN
  return splat<Code>(std::min(a.raw & 0xFFFF, b.raw & 0xFFFF));
#else
  return bits_as<Code>(hn::Min(bits_as<std::uint16_t>(a), bits_as<std::uint16_t>(b)));
#endif
}

// With kFinite, no sum is NaN.
template <class T, ElementType kType, Method kMethod, bool kFinite>
class Rounder {
 public:
  HWY_INLINE Rounder(const Rounding& rounding, Rows target, int width, Doubts& doubts)
      : scale_(splat(static_cast<T>(rounding.scale))),
        scale_low_(splat(static_cast<T>(rounding.scale_low))),
        offset_(splat(static_cast<T>(rounding.offset))),
        high_scale_(splat(static_cast<T>(rounding.high_scale))),
        high_offset_(splat(static_cast<T>(rounding.high_offset))),
        error_(splat(static_cast<T>(rounding.error))),
        error_floor_(splat(static_cast<T>(rounding.error_floor))),
        margin_(splat(static_cast<Code>(kMethod == Method::fixed_point ? rounding.error : 0))),
        magnitudes_(rounding.magnitudes),
        target_(target),
        width_(width),
        doubts_(doubts),
        zero_point_(rounding.zero_point),
        non_finite_(rounding.non_finite) {}

  // What each sum must start from.
  [[nodiscard]] HWY_INLINE Vec<T> start() const { return kExact ? offset_ : splat<T>(0); }

  // Writes a row's outputs from `column` on, as far as it goes. False once the doubts are too many.
  HWY_INLINE bool write(const Vecs<T, 4>& sums, int row, std::ptrdiff_t column) const {
    std::uint64_t doubtful = 0;
    Codes<T> codes;
    if constexpr (kMethod == Method::fixed_point) {
      codes = round_fixed_point(sums, doubtful);
    } else {
      codes = round(sums, row, column, doubtful);
    }
    constexpr std::ptrdiff_t kColumns = 4 * kLanes<T>;
    std::byte* const to = target_[row] + column * kBytes;
    if (HWY_LIKELY(column + kColumns <= width_)) {
      store_codes<kType>(finished(codes), to, kColumns * kBytes);
    } else {
      store_codes<kType>(finished(codes), to, (width_ - column) * kBytes);
    }
    if (HWY_LIKELY(doubtful == 0)) return true;
    note_doubts(doubts_, doubtful, row, column, width_);
    return !doubts_.too_many();
  }

 private:
  static constexpr bool kExact = kMethod == Method::as_is || kMethod == Method::divide;
  static constexpr std::ptrdiff_t kBytes = kFactsOf<kType>.bytes();

  // Bit i of `doubtful` is set where output i is not certain.
  HWY_INLINE Codes<T> round(Vecs<T, 4> sums, int row, std::ptrdiff_t column,
                            std::uint64_t& doubtful) const {
    Vecs<T, 4> upper;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      if constexpr (kMethod == Method::divide) {
        sums[i] = fused(sums[i], scale_, hn::Mul(sums[i], scale_low_));
      } else if constexpr (kMethod == Method::bracket) {
        upper[i] = hn::MulAdd(sums[i], high_scale_, high_offset_);
        sums[i] = hn::MulAdd(sums[i], scale_, offset_);
      } else if constexpr (kMethod == Method::per_element) {
        // A magnitude is not finite only where the sum is not, and that sum is right as it is.
        auto size = load<T>(magnitudes_[row] + (column + i * kLanes<T>)*sizeof(T));
        if (non_finite_) size = hn::IfThenElseZero(hn::IsFinite(size), size);
        const auto error = hn::MulAdd(size, error_, error_floor_);
        const auto estimate = hn::MulAdd(sums[i], scale_, offset_);
        upper[i] = hn::Add(estimate, error);
        sums[i] = hn::Sub(estimate, error);
      }
    }
    const auto codes = round_to_codes<kType, !kExact>(sums, zero_point_);
    if constexpr (!kExact) {
      if (HWY_UNLIKELY(!round_alike(sums, upper))) {
        doubtful = differences(codes, round_to_codes<kType>(upper, zero_point_));
      }
    }
    return codes;
  }

  // The whole part is the output, unless the fraction is within the margin.
  HWY_INLINE Codes<T> round_fixed_point(const Vecs<T, 4>& sums, std::uint64_t& doubtful) const {
    Codes<T> fixed;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      fixed[i] = nearest_int(hn::MulAdd(sums[i], scale_, offset_));
    }
    const auto is_near = [&](Vec<Code> value) HWY_ATTR {
      return hn::Lt(hn::And(value, splat<Code>(0xFFFF)), margin_);
    };
    auto least = fixed[0];
    HALFPIXEL_UNROLL
    for (std::size_t i = 1; i < 4; ++i) least = least_low_half(least, fixed[i]);
    if (HWY_UNLIKELY(!hn::AllFalse(Tag<Code>(), is_near(least)))) {
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < 4; ++i) {
        doubtful |= lane_bits<Code>(is_near(fixed[i])) << (i * kLanes<Code>);
      }
    }
    HALFPIXEL_UNROLL
    for (auto& value : fixed) value = hn::ShiftRight<16>(value);
    return fixed;
  }

  [[nodiscard]] HWY_INLINE Codes<T> finished(Codes<T> codes) const {
    if (kFactsOf<kType>.is_int() ? zero_point_ != 0 : !kFinite && non_finite_) {
      HALFPIXEL_UNROLL
      for (auto& code : codes) {
        code = kFactsOf<kType>.is_int() ? hn::Add(code, splat(zero_point_)) : with_plain_nans(code);
      }
    }
    return codes;
  }

  [[nodiscard]] HWY_INLINE bool round_alike(const Vecs<T, 4>& lower,
                                            const Vecs<T, 4>& upper) const {
    // Half vectors of float32 are compared as they are, which saves joining the upper ones.
    constexpr bool kHalves = sizeof(T) == 8 && kType == ElementType::float32 && !HALFPIXEL_PLAIN;
    const hn::Rebind<Code, Tag<std::conditional_t<kHalves, T, Code>>> tag;
    auto any = hn::Zero(tag);
    if constexpr (kHalves) {
      const hn::Rebind<float, Tag<T>> floats;
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < 4; ++i) {
        any = hn::Or(any, hn::Xor(hn::BitCast(tag, hn::DemoteTo(floats, lower[i])),
                                  hn::BitCast(tag, hn::DemoteTo(floats, upper[i]))));
      }
    } else {
      const auto a = round_to_codes<kType>(lower, zero_point_);
      const auto b = round_to_codes<kType>(upper, zero_point_);
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < a.size(); ++i) any = hn::Or(any, hn::Xor(a[i], b[i]));
    }
    return hn::AllTrue(tag, hn::Eq(any, hn::Zero(tag)));
  }

  // Bit i is set where code i differs.
  static HWY_INLINE std::uint64_t differences(const Codes<T>& a, const Codes<T>& b) {
    std::uint64_t bits = 0;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < a.size(); ++i) {
      bits |= lane_bits<Code>(hn::Ne(a[i], b[i])) << (i * kLanes<Code>);
    }
    return bits;
  }

  Vec<T> scale_, scale_low_, offset_, high_scale_, high_offset_, error_, error_floor_;
  Vec<Code> margin_;
  Rows magnitudes_, target_;
  std::ptrdiff_t width_;
  Doubts& doubts_;
  Code zero_point_;
  bool non_finite_;
};

// Calls visitor.operator()<kMethod>(), for any method but per_element.
template <class T, ElementType kType, class Visitor>
HWY_INLINE void with_method(Method method, const Visitor& visitor) {
  if (method == Method::as_is) visitor.template operator()<Method::as_is>();
  if (method == Method::divide) visitor.template operator()<Method::divide>();
  constexpr bool kFixed = std::is_same_v<T, float> && kFactsOf<kType>.bits == 8;
  constexpr Method kEstimate = kFixed ? Method::fixed_point : Method::bracket;
  if (method == kEstimate) visitor.template operator()<kEstimate>();
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
