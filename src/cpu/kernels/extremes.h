// The range of some samples of a float type.
#pragma once

#include "cpu/kernels/elements.h"
#include "cpu/resize_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

template <ElementType kType>
HWY_INLINE double value_of(StorageOf<kType> bits) {
  return hn::GetLane(load_elements<double, kType>(
      reinterpret_cast<const std::byte*>(std::array<decltype(bits), kLanes<double>>{bits}.data())));
}

// Floats of one sign are ordered as their bits are, so a scan needs integers only.
template <ElementType kType, bool kQuantum, bool kFiniteOnly>
class Extremes {
 public:
  using Bits = StorageOf<kType>;
  using Signed = std::make_signed_t<Bits>;
  static constexpr Bits kSizeMask = std::numeric_limits<Signed>::max();
  static constexpr auto kInfinity = static_cast<Bits>(infinity_bits(kFactsOf<kType>));

  HWY_INLINE Extremes()
      : unsigned_max_(splat(Bits{0})),
        any_(unsigned_max_),
        below_min_(splat(std::numeric_limits<Bits>::max())),
        signed_max_(splat(Signed{0})) {}

  HWY_INLINE void add(Vec<Bits> bits) {
    if constexpr (kFiniteOnly) {
      const auto exponent = hn::And(bits, splat(kInfinity));
      bits = hn::IfThenZeroElse(hn::Eq(exponent, splat(kInfinity)), bits);
    }
    unsigned_max_ = hn::Max(unsigned_max_, bits);
    signed_max_ = hn::Max(signed_max_, bits_as<Signed>(bits));
    // Zero wraps around to the top, out of the way.
    if constexpr (kQuantum) {
      below_min_ = hn::Min(below_min_, hn::Sub(hn::And(bits, splat(kSizeMask)), splat(Bits{1})));
      any_ = hn::Or(any_, bits);
    }
  }

  HWY_INLINE void add(const SourceRows& source) {
    // Rows that follow each other are one long row.
    const bool joined =
        source.index == nullptr && source.stride == source.width * std::ptrdiff_t{sizeof(Bits)};
    const std::ptrdiff_t width = std::ptrdiff_t{source.width} * (joined ? source.count : 1);
    const std::ptrdiff_t whole = width - width % kLanes<Bits>;
    const auto rest = hn::FirstN(Tag<Bits>(), static_cast<std::size_t>(width - whole));
    for (int row = 0; row < (joined ? 1 : source.count); ++row) {
      const std::byte* from = source[row];
      for (std::ptrdiff_t x = 0; x < whole; x += kLanes<Bits>)
        add(load<Bits>(from + x * sizeof(Bits)));
      if (whole < width) add(hn::IfThenElseZero(rest, load<Bits>(from + whole * sizeof(Bits))));
    }
  }

  // False, with the range as it was, if a sample was not finite.
  HWY_INLINE bool widen(SampleRange& range) const {
    const Bits top = largest();
    if (top >= kInfinity) return false;
    range.largest = std::max(range.largest, value_of<kType>(top));
    range.negative = range.negative || most_negative() != 0;
    if (kQuantum && top != 0) {
      const double quantum = std::ldexp(1.0, quantum_exponent());
      range.quantum = range.quantum == 0 ? quantum : std::min(range.quantum, quantum);
    }
    return true;
  }

 private:
  [[nodiscard]] HWY_INLINE Bits most_negative() const {
    const Bits top = hn::GetLane(hn::MaxOfLanes(Tag<Bits>(), unsigned_max_));
    return top > kSizeMask ? static_cast<Bits>(top & kSizeMask) : Bits{0};
  }

  [[nodiscard]] HWY_INLINE Bits largest() const {
    const auto top = static_cast<Bits>(hn::GetLane(hn::MaxOfLanes(Tag<Signed>(), signed_max_)));
    return std::max(top, most_negative());
  }

  // The last place of the smallest nonzero sample, times the low zeros that all fractions share.
  [[nodiscard]] HWY_INLINE int quantum_exponent() const {
    constexpr TypeFacts kFacts = kFactsOf<kType>;
    const auto smallest = hn::GetLane(hn::MinOfLanes(Tag<Bits>(), below_min_)) + std::uint64_t{1};
    std::array<Bits, kLanes<Bits>> lanes;
    hn::StoreU(any_, Tag<Bits>(), lanes.data());
    std::uint64_t any = std::uint64_t{1} << (kFacts.precision - 1);
    for (const Bits lane : lanes) any |= lane;
    return decode_bits(kFacts, smallest).exponent + std::countr_zero(any);
  }

  Vec<Bits> unsigned_max_, any_, below_min_;
  Vec<Signed> signed_max_;
};

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
