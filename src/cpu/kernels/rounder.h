// Rounds vectors of sums by one of the methods of Rounding, and tests whether that is certain.
//
// Two shortcuts to the brackets, and their cases. The symbols are those of docs/proofs.md.
//
// The guard spares float32 outputs those two roundings. Let ŷ be a float64 with |ŷ| ≥ m, where
// m is 2⁻¹²⁵, or in case 2 at least 2⁻¹³·M·G. Then e is under R units of ŷ's last place, with R
// = ⌈2⁵³·ε⌉ + 1, or 2¹³ times as many in case 2. float32 has its boundaries where the low 29
// bits of a float64 are 2²⁸. So if those of ŷ are more than R from that, ŷ rounds as y does.
// The boundary below a power of two is 2²⁷ units from it, so the guard is used only if R < 2²⁶.
// In case 1, ŷ = 0 is right too. One addition, mask and minimum on 32-bit lanes test both words
// of ŷ. What fails goes on to the bracket.
//
// In fixed point. From float32 into 8 bits, e is always that of case 2, and results are below
// 2¹⁴. Let r = ⌈2¹⁶·e⌉ + 1, and v be 2¹⁶·(ŷ + ½) + r rounded to a whole number. The 1 covers
// that rounding, and those that the constants add. So 2¹⁶·(y + ½) lies strictly between v − 2r
// and v. If v mod 2¹⁶ ≥ 2r, then y is no tie, and rounds to ⌊v / 2¹⁶⌋.
#pragma once

#include "cpu/kernels/doubt_lists.h"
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

// Bit i is set where the low 16 bits of code i are below `bound`, which is below 2^16.
HWY_INLINE std::uint64_t low_halves_below(const Codes<float>& codes, Vec<Code> bound) {
#if HALFPIXEL_AVX2
  Codes<float> shortfalls;
  HALFPIXEL_UNROLL
  for (std::size_t i = 0; i < 4; ++i) {
    shortfalls[i] = bits_as<Code>(
        hn::SaturatedSub(bits_as<std::uint16_t>(bound), bits_as<std::uint16_t>(codes[i])));
  }
  return lane_bits<std::int8_t>(hn::Gt(pack_bytes<std::int8_t>(shortfalls), splat<std::int8_t>(0)));
#else
  std::uint64_t bits = 0;
  HALFPIXEL_UNROLL
  for (std::size_t i = 0; i < 4; ++i) {
    bits |= lane_bits<Code>(hn::Lt(hn::And(codes[i], splat<Code>(0xFFFF)), bound))
            << (i * kLanes<Code>);
  }
  return bits;
#endif
}

HWY_INLINE Vec<Code> word_pairs(std::uint64_t both) {
#if HALFPIXEL_PLAIN
  return splat(static_cast<Code>(both));
#else
  return bits_as<Code>(splat(both));
#endif
}

// With kHeld, the kernel holds its weights in registers, and passes each through weight(); and no
// sum is NaN.
template <class T, ElementType kType, Method kMethod, bool kHeld>
class Rounder {
 public:
  HWY_INLINE Rounder(const Rounding& rounding, Rows target, int width)
      : scale_(splat(static_cast<T>(rounding.scale))),
        scale_low_(splat(static_cast<T>(rounding.scale_low))),
        offset_(splat(static_cast<T>(rounding.offset))),
        high_scale_(splat(static_cast<T>(rounding.high_scale))),
        high_offset_(splat(static_cast<T>(rounding.high_offset))),
        error_(splat(static_cast<T>(rounding.error))),
        error_floor_(splat(static_cast<T>(rounding.error_floor))),
        margin_(splat(static_cast<Code>(kMethod == Method::fixed_point ? rounding.error : 0))),
        guard_shift_(word_pairs(rounding.guard.shift)),
        guard_least_(word_pairs(rounding.guard.least)),
        magnitudes_(rounding.magnitudes),
        target_(target),
        width_(width),
        zero_point_(rounding.zero_point),
        non_finite_(rounding.non_finite) {}

  // What each sum must start from.
  [[nodiscard]] HWY_INLINE Vec<T> start() const {
    return kExact || (kScalesWeights && kMethod == Method::fixed_point) ? offset_ : splat<T>(0);
  }

  [[nodiscard]] HWY_INLINE Vec<T> weight(T value) const {
    return kScalesWeights ? hn::Mul(splat(value), scale_) : splat(value);
  }

  // Asks for the lines that write() would fill. The row need not exist.
  HWY_INLINE void prefetch_outputs(std::ptrdiff_t row, std::ptrdiff_t column) const {
    HALFPIXEL_UNROLL
    for (std::ptrdiff_t at = 0; at < 4 * kLanes<T> * kBytes && !HALFPIXEL_PLAIN; at += 64) {
      prefetch_to_write(target_.data, row * target_.stride + column * kBytes + at);
    }
  }

  // Writes a row's outputs from `column` on, as far as it goes. False once the doubts are too many.
  template <class List>
  HWY_INLINE bool write(const Vecs<T, 4>& sums, std::ptrdiff_t row, std::ptrdiff_t column,
                        List& doubts) const {
    return doubts.note(write_some<List>(sums, row, column, std::min(kColumns, width_ - column)),
                       row, column);
  }

  // Likewise, where the row has room for them all.
  template <class List>
  HWY_INLINE bool write_whole(const Vecs<T, 4>& sums, std::ptrdiff_t row, std::ptrdiff_t column,
                              List& doubts) const {
    return doubts.note(write_some<List>(sums, row, column, kColumns), row, column);
  }

 private:
  static constexpr std::ptrdiff_t kColumns = 4 * kLanes<T>;
  static constexpr bool kExact =
      kMethod == Method::as_is || kMethod == Method::multiply || kMethod == Method::divide;
  static constexpr bool kScalesWeights =
      kHeld && (kMethod == Method::fixed_point || kMethod == Method::guarded);
  static constexpr std::ptrdiff_t kBytes = kFactsOf<kType>.bytes();

  // Bit i of the result is set where output i is not certain.
  template <class List>
  HWY_INLINE std::uint64_t write_some(Vecs<T, 4> sums, std::ptrdiff_t row, std::ptrdiff_t column,
                                      std::ptrdiff_t count) const {
    std::byte* const to = target_[row] + column * kBytes;
    HALFPIXEL_UNROLL
    for (auto& sum : sums) sum = estimate(sum);
    const bool is_certain = kExact || (kMethod == Method::guarded && passes_guard(sums));
    if constexpr (HALFPIXEL_AVX2 && kHeld && sizeof(T) == 8 && kType == ElementType::float32) {
      // Joining half vectors would take the unit that converts them.
      if (HWY_LIKELY(is_certain && count == kColumns)) {
        const hn::Rebind<float, Tag<T>> floats;
        HALFPIXEL_UNROLL
        for (std::ptrdiff_t i = 0; i < 4; ++i)
          store_lanes(hn::DemoteTo(floats, sums[i]), floats, to + i * kLanes<T> * kBytes);
        return 0;
      }
    }
    std::uint64_t doubtful = 0;
    Codes<T> codes;
    if constexpr (kMethod == Method::fixed_point) {
      codes = round_fixed_point<List::kBranches>(sums, doubtful);
    } else if (HWY_LIKELY(is_certain)) {
      codes = round_to_codes<kType, false>(sums, zero_point_);
    } else {
      codes = round_between_bounds(sums, row, column, doubtful);
    }
    if (HWY_LIKELY(count == kColumns)) {
      store_codes<kType>(finished(codes), to, kColumns * kBytes);
    } else {
      store_codes<kType>(finished(codes), to, count * kBytes);
    }
    return doubtful;
  }

  // A bracket has two, which are left to round_between_bounds().
  [[nodiscard]] HWY_INLINE Vec<T> estimate(Vec<T> sum) const {
    if (kScalesWeights || kMethod == Method::as_is || kMethod == Method::bracket) return sum;
    if (kMethod == Method::divide) return fused(sum, scale_, hn::Mul(sum, scale_low_));
    if (kMethod == Method::multiply || kMethod == Method::guarded) return hn::Mul(sum, scale_);
    return hn::MulAdd(sum, scale_, offset_);
  }

  HWY_INLINE Codes<T> round_between_bounds(const Vecs<T, 4>& values, std::ptrdiff_t row,
                                           std::ptrdiff_t column, std::uint64_t& doubtful) const {
    Vecs<T, 4> lower, upper;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      if constexpr (kMethod == Method::bracket) {
        upper[i] = hn::MulAdd(values[i], high_scale_, high_offset_);
        lower[i] = hn::MulAdd(values[i], scale_, offset_);
      } else {
        auto size = kMethod == Method::guarded
                        ? hn::Abs(values[i])
                        : load<T>(magnitudes_[row] + (column + i * kLanes<T>)*sizeof(T));
        // A size is not finite only where the sum is not, and that sum is right as it is.
        if (!kHeld && non_finite_) size = hn::IfThenElseZero(hn::IsFinite(size), size);
        const auto error = hn::MulAdd(size, error_, error_floor_);
        upper[i] = hn::Add(values[i], error);
        lower[i] = hn::Sub(values[i], error);
      }
    }
    const auto codes = round_to_codes<kType>(lower, zero_point_);
    doubtful = differences(codes, round_to_codes<kType>(upper, zero_point_));
    return codes;
  }

  [[nodiscard]] HWY_INLINE bool passes_guard([[maybe_unused]] const Vecs<T, 4>& estimates) const {
#if HALFPIXEL_PLAIN
    return false;  // A lane is not two words there.
#else
    Vecs<Code, 4> keys;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      keys[i] = hn::And(hn::Add(bits_as<Code>(estimates[i]), guard_shift_),
                        word_pairs(Rounding::Guard::kMask));
    }
    const auto least = hn::Min(hn::Min(keys[0], keys[1]), hn::Min(keys[2], keys[3]));
    return hn::AllFalse(Tag<Code>(), hn::Lt(least, guard_least_));
#endif
  }

  // The whole part is the output, unless the fraction is within the margin.
  template <bool kBranches>
  HWY_INLINE Codes<T> round_fixed_point(const Vecs<T, 4>& estimates,
                                        std::uint64_t& doubtful) const {
    Codes<T> fixed;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) fixed[i] = nearest_int(estimates[i]);
    const auto any_is_near = [&]() HWY_ATTR {
      const auto least =
          least_low_half(least_low_half(fixed[0], fixed[1]), least_low_half(fixed[2], fixed[3]));
      return !hn::AllFalse(Tag<Code>(), hn::Lt(hn::And(least, splat<Code>(0xFFFF)), margin_));
    };
    if (!kBranches || HWY_UNLIKELY(any_is_near())) doubtful = low_halves_below(fixed, margin_);
    HALFPIXEL_UNROLL
    for (auto& value : fixed) value = hn::ShiftRight<16>(value);
    return fixed;
  }

  [[nodiscard]] HWY_INLINE Codes<T> finished(Codes<T> codes) const {
    if (kFactsOf<kType>.is_int() ? zero_point_ != 0 : !kHeld && non_finite_) {
      HALFPIXEL_UNROLL
      for (auto& code : codes) {
        code = kFactsOf<kType>.is_int() ? hn::Add(code, splat(zero_point_)) : with_plain_nans(code);
      }
    }
    return codes;
  }

  // Bit i is set where code i differs.
  static HWY_INLINE std::uint64_t differences(const Codes<T>& a, const Codes<T>& b) {
    auto any = splat<Code>(0);
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < a.size(); ++i) any = hn::Or(any, hn::Xor(a[i], b[i]));
    if (HWY_LIKELY(hn::AllTrue(Tag<Code>(), hn::Eq(any, splat<Code>(0))))) return 0;
    std::uint64_t bits = 0;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < a.size(); ++i) {
      bits |= lane_bits<Code>(hn::Ne(a[i], b[i])) << (i * kLanes<Code>);
    }
    return bits;
  }

  Vec<T> scale_, scale_low_, offset_, high_scale_, high_offset_, error_, error_floor_;
  Vec<Code> margin_, guard_shift_, guard_least_;
  Rows magnitudes_, target_;
  std::ptrdiff_t width_;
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
  constexpr bool kIntoFloat32 = std::is_same_v<T, double> && kType == ElementType::float32;
  if (method == kEstimate) visitor.template operator()<kEstimate>();
  if constexpr (kIntoFloat32) {
    if (method == Method::multiply) visitor.template operator()<Method::multiply>();
    if (method == Method::guarded) visitor.template operator()<Method::guarded>();
  }
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
