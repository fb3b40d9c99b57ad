// Reads the input: converts its rows to working values, and finds the range of its samples.
#include "cpu/kernels/elements.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

enum class Part : std::uint8_t { value, size, low };

template <class T, ElementType kType, Part kPart>
HWY_INLINE Vec<T> load_part(const std::byte* from) {
  const auto value = load_elements<T, kType>(from);
  if constexpr (kPart == Part::low) {
    const Vecs<double, 2> halves = load_halves<kType>(from);
    return hn::Add(hn::Sub(halves[0], value), halves[1]);
  }
  return kPart == Part::size ? hn::Abs(value) : value;
}

template <class T, ElementType kType, Part kPart = Part::value>
void load_rows(const SourceRows& rows, Rows target) {
  const SourceRows source = rows;
  for (int row = 0; row < source.count; ++row) {
    const std::byte* from = source[row];
    std::byte* to = target[row];
    for (std::ptrdiff_t x = 0; x < source.width; x += kLanes<T>) {
      // The hardware is slow to follow the short rows of a strip.
      if (!HALFPIXEL_PLAIN) prefetch(from + x * kFactsOf<kType>.bytes(), 2 * source.stride);
      store<T>(load_part<T, kType, kPart>(from + x * kFactsOf<kType>.bytes()), to + x * sizeof(T));
    }
  }
}

// Floats of one sign are ordered as their bits are, so a scan needs integers only.
template <ElementType kType, bool kQuantum, bool kFiniteOnly>
class Extremes {
 public:
  using Bits = StorageOf<kType>;
  using Signed = std::make_signed_t<Bits>;
  static constexpr Bits kSizeMask = std::numeric_limits<Signed>::max();
  static constexpr auto kInfinity = static_cast<Bits>(infinity_bits(kFactsOf<kType>));

  HWY_INLINE explicit Extremes(const SourceRows& source) {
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

 private:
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

  Vec<Bits> unsigned_max_ = splat(Bits{0});
  Vec<Bits> any_ = splat(Bits{0});
  Vec<Signed> signed_max_ = splat(Signed{0});
  Vec<Bits> below_min_ = splat(std::numeric_limits<Bits>::max());
};

template <ElementType kType>
HWY_INLINE double value_of(StorageOf<kType> bits) {
  return hn::GetLane(load_elements<double, kType>(
      reinterpret_cast<const std::byte*>(std::array<decltype(bits), kLanes<double>>{bits}.data())));
}

// False if it met a non-finite sample.
template <ElementType kType, bool kQuantum, bool kFiniteOnly>
bool widen_range(const SourceRows& source, SampleRange& range) {
  const Extremes<kType, kQuantum, kFiniteOnly> extremes(source);
  const auto largest = extremes.largest();
  if (largest >= extremes.kInfinity) return false;
  range.largest = std::max(range.largest, value_of<kType>(largest));
  range.negative = range.negative || extremes.most_negative() != 0;
  if (kQuantum && largest != 0) {
    const double quantum = std::ldexp(1.0, extremes.quantum_exponent());
    range.quantum = range.quantum == 0 ? quantum : std::min(range.quantum, quantum);
  }
  return true;
}

template <ElementType kType>
void scan(const SourceRows& source, bool find_quantum, SampleRange& range) {
  if (find_quantum ? widen_range<kType, true, false>(source, range)
                   : widen_range<kType, false, false>(source, range)) {
    return;
  }
  range.non_finite = true;
  widen_range<kType, true, true>(source, range);
}

template <ElementType kType>
void add_type(ResizeKernels& kernels) {
  constexpr TypeFacts kFacts = kFactsOf<kType>;
  kernels.wide.load[kType] = load_rows<double, kType>;
  if constexpr (kFacts.is_float()) kernels.scan[kType] = scan<kType>;
  if constexpr (kFacts.is_int() && kFacts.bits <= 16) {
    kernels.float32.load[kType] = load_rows<float, kType>;
  }
  if constexpr (kFacts.bits <= 32) {
    kernels.float64.load[kType] = load_rows<double, kType>;
    kernels.magnitudes.load[kType] = load_rows<double, kType, Part::size>;
  } else if constexpr (kFacts.is_int()) {
    kernels.load_low[kType] = load_rows<double, kType, Part::low>;
  }
}

}  // namespace

void add_load_kernels(ResizeKernels& kernels) {
  for_each_real_type([&]<ElementType kType>() HWY_ATTR { add_type<kType>(kernels); });
}

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
