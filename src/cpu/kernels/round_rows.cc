// The last pass of a Resize, fused with the rounding and the test of whether it is certain.
#include "cpu/kernels/encode.h"
#include "cpu/kernels/table.h"
#include "cpu/kernels/weighted_sum.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

using Method = Rounding::Method;

template <class T, ElementType kType, Method kMethod>
class Rounder {
 public:
  HWY_INLINE explicit Rounder(const Rounding& rounding)
      : scale_(splat(static_cast<T>(rounding.scale))),
        scale_low_(splat(static_cast<T>(rounding.scale_low))),
        offset_(splat(static_cast<T>(rounding.offset))),
        high_scale_(splat(static_cast<T>(rounding.high_scale))),
        high_offset_(splat(static_cast<T>(rounding.high_offset))),
        error_(splat(static_cast<T>(rounding.error))),
        error_floor_(splat(static_cast<T>(rounding.error_floor))),
        zero_point_(rounding.zero_point),
        has_offset_(rounding.offset != 0),
        non_finite_(rounding.non_finite) {}

  // Bit i of `doubtful` is set where output i is not certain.
  HWY_INLINE Codes<T> operator()(Vecs<T, 4> sums, const std::byte* magnitudes,
                                 std::uint64_t& doubtful) const {
    Vecs<T, 4> upper;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      if constexpr (kMethod == Method::divide) {
        const auto sum = has_offset_ ? hn::Add(sums[i], offset_) : sums[i];
        sums[i] = fused(sum, scale_, hn::Mul(sum, scale_low_));
      } else if constexpr (kMethod == Method::bracket) {
        upper[i] = hn::MulAdd(sums[i], high_scale_, high_offset_);
        sums[i] = hn::MulAdd(sums[i], scale_, offset_);
      } else if constexpr (kMethod == Method::per_element) {
        // A magnitude is not finite only where the sum is not, and that sum is right as it is.
        auto size = load<T>(magnitudes + i * kVectorBytes<T>);
        if (non_finite_) size = hn::IfThenElseZero(hn::IsFinite(size), size);
        const auto error = hn::MulAdd(size, error_, error_floor_);
        const auto estimate = hn::MulAdd(sums[i], scale_, offset_);
        upper[i] = hn::Add(estimate, error);
        sums[i] = hn::Sub(estimate, error);
      }
    }
    Codes<T> codes = round_to_codes<kType>(sums, zero_point_);
    if constexpr (kMethod == Method::bracket || kMethod == Method::per_element) {
      doubtful = differences(codes, round_to_codes<kType>(upper, zero_point_));
    }
    if (kFactsOf<kType>.is_int() ? zero_point_ != 0 : non_finite_) {
      HALFPIXEL_UNROLL
      for (auto& code : codes) {
        code = kFactsOf<kType>.is_int() ? hn::Add(code, splat(zero_point_)) : with_plain_nans(code);
      }
    }
    return codes;
  }

 private:
  static HWY_INLINE std::uint64_t differences(const Codes<T>& a, const Codes<T>& b) {
    auto any = hn::Xor(a[0], b[0]);
    HALFPIXEL_UNROLL
    for (std::size_t i = 1; i < a.size(); ++i) any = hn::Or(any, hn::Xor(a[i], b[i]));
    if (HWY_LIKELY(hn::AllTrue(Tag<Code>(), hn::Eq(any, splat<Code>(0))))) return 0;
    std::uint64_t bits = 0;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < a.size(); ++i) {
      bits |= lane_bits<Code>(hn::Ne(a[i], b[i])) << (i * kLanes<Code>);
    }
    return bits;
  }

  Vec<T> scale_, scale_low_, offset_, high_scale_, high_offset_, error_, error_floor_;
  Code zero_point_;
  bool has_offset_;
  bool non_finite_;
};

// Rounds whole groups of four vectors until one has a doubt, and returns the column where it
// stopped.
template <class T, ElementType kType, std::size_t kTaps, class Round>
HWY_INLINE std::ptrdiff_t round_while_certain(const RowTaps<T>& taps, const Round& round,
                                              std::ptrdiff_t x, std::ptrdiff_t width,
                                              std::byte* row) {
  constexpr std::ptrdiff_t kBytes = kFactsOf<kType>.bytes();
  constexpr std::ptrdiff_t kGroup = 4 * kLanes<T>;
  for (const FixedSum<T, kTaps> sum(taps); x + kGroup <= width; x += kGroup) {
    std::uint64_t doubtful = 0;
    const Codes<T> codes = round(sum(x), nullptr, doubtful);
    if (HWY_UNLIKELY(doubtful != 0)) break;
    store_codes<kType>(codes, row + x * kBytes, kGroup * kBytes);
  }
  return x;
}

template <class T, ElementType kType, Method kMethod>
void round_rows(const RowFilter& job, const Rounding& rounding, Rows target, Doubts& doubts) {
  constexpr std::ptrdiff_t kBytes = kFactsOf<kType>.bytes();
  const RowFilter filter = job;  // A copy, which the stores can't alias.
  const Rounder<T, kType, kMethod> round(rounding);
  const Rows magnitudes = rounding.magnitudes;
  const bool finite = !rounding.non_finite;
  for (int row = 0; row < filter.outputs; ++row) {
    const RowTaps<T> taps(filter, row);
    for (std::ptrdiff_t x = 0; x < filter.width; x += 4 * kLanes<T>) {
      // Linear and cubic filters without antialias are worth their own loops.
      if constexpr (kMethod != Method::per_element && !HALFPIXEL_PLAIN) {
        if (finite && taps.count == 2) {
          x = round_while_certain<T, kType, 2>(taps, round, x, filter.width, target[row]);
        } else if (finite && taps.count == 4) {
          x = round_while_certain<T, kType, 4>(taps, round, x, filter.width, target[row]);
        }
        if (x == filter.width) break;
      }
      std::uint64_t doubtful = 0;
      const std::byte* sizes =
          kMethod == Method::per_element ? magnitudes[row] + x * sizeof(T) : nullptr;
      const Codes<T> codes = round(weighted_sum<T, 4>(taps, x), sizes, doubtful);
      store_codes<kType>(codes, target[row] + x * kBytes, (filter.width - x) * kBytes);
      if (HWY_UNLIKELY(doubtful != 0)) {
        note_doubts(doubts, doubtful, row, x, filter.width);
        if (doubts.too_many()) return;
      }
    }
  }
}

template <class T, ElementType kType>
void filter_and_round(const RowFilter& filter, const Rounding& rounding, Rows target,
                      Doubts& doubts) {
  auto* kernel = round_rows<T, kType, Method::as_is>;
  if (rounding.method == Method::divide) kernel = round_rows<T, kType, Method::divide>;
  if (rounding.method == Method::bracket) kernel = round_rows<T, kType, Method::bracket>;
  if constexpr (std::is_same_v<T, double>) {
    if (rounding.method == Method::per_element) kernel = round_rows<T, kType, Method::per_element>;
  }
  kernel(filter, rounding, target, doubts);
}

template <ElementType kType>
void add_type(ResizeKernels& kernels) {
  constexpr TypeFacts kFacts = kFactsOf<kType>;
  if constexpr (kFacts.bits <= 32) {
    kernels.float64.filter_and_round[kType] = filter_and_round<double, kType>;
  }
  if constexpr (kType == ElementType::float32 || (kFacts.is_int() && kFacts.bits <= 16)) {
    kernels.float32.filter_and_round[kType] = filter_and_round<float, kType>;
  }
}

}  // namespace

void add_rounding_kernels(ResizeKernels& kernels) {
  for_each_real_type([&]<ElementType kType>() HWY_ATTR { add_type<kType>(kernels); });
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
