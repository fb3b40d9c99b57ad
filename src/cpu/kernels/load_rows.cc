// Reads the input: converts its rows to working values, and finds the range of its samples.
#include "cpu/kernels/extremes.h"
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

// How far to prefetch: the hardware is slow to follow the short rows of a strip. Rows may be
// skipped.
HWY_INLINE std::ptrdiff_t two_rows_on(const SourceRows& source, int row) {
  if (source.index == nullptr) return 2 * source.stride;
  return source[std::min(row + 2, source.count - 1)] - source[row];
}

template <class T, ElementType kType, Part kPart = Part::value>
void load_rows(const SourceRows& rows, Rows target) {
  const SourceRows source = rows;
  for (int row = 0; row < source.count; ++row) {
    const std::byte* from = source[row];
    std::byte* to = target[row];
    const std::ptrdiff_t ahead = two_rows_on(source, row);
    for (std::ptrdiff_t x = 0; x < source.width; x += kLanes<T>) {
      if (!HALFPIXEL_PLAIN) prefetch(from + x * kFactsOf<kType>.bytes(), ahead);
      store<T>(load_part<T, kType, kPart>(from + x * kFactsOf<kType>.bytes()), to + x * sizeof(T));
    }
  }
}

// False if it met a non-finite sample.
template <ElementType kType, bool kQuantum, bool kFiniteOnly>
bool widen_range(const SourceRows& source, SampleRange& range) {
  Extremes<kType, kQuantum, kFiniteOnly> extremes;
  extremes.add(source);
  return extremes.widen(range);
}

// Once some samples have turned out not to be.
template <ElementType kType>
void scan_finite(const SourceRows& source, SampleRange& range) {
  range.non_finite = true;
  widen_range<kType, true, true>(source, range);
}

template <ElementType kType>
void scan(const SourceRows& source, bool find_quantum, SampleRange& range) {
  auto* const kernel =
      find_quantum ? widen_range<kType, true, false> : widen_range<kType, false, false>;
  if (!kernel(source, range)) scan_finite<kType>(source, range);
}

// The stores set the pace, so the scan costs next to nothing. False as widen_range() is.
template <ElementType kType, bool kQuantum>
bool load_and_widen(const SourceRows& rows, Rows target, SampleRange& range) {
  using Bits = StorageOf<kType>;
  const SourceRows source = rows;
  const std::ptrdiff_t whole = source.width - source.width % kLanes<Bits>;
  const auto rest = hn::FirstN(Tag<Bits>(), static_cast<std::size_t>(source.width - whole));
  Extremes<kType, kQuantum, false> extremes;
  for (int row = 0; row < source.count; ++row) {
    const std::byte* from = source[row];
    std::byte* to = target[row];
    const std::ptrdiff_t ahead = two_rows_on(source, row);
    const auto convert = [&](std::ptrdiff_t x) HWY_ATTR {
      prefetch(from + x * sizeof(Bits), ahead);
      HALFPIXEL_UNROLL
      for (std::ptrdiff_t i = 0; i < kLanes<Bits>; i += kLanes<double>) {
        store<double>(load_elements<double, kType>(from + (x + i) * sizeof(Bits)),
                      to + (x + i) * sizeof(double));
      }
      return load<Bits>(from + x * sizeof(Bits));
    };
    for (std::ptrdiff_t x = 0; x < whole; x += kLanes<Bits>) extremes.add(convert(x));
    if (whole < source.width) extremes.add(hn::IfThenElseZero(rest, convert(whole)));
  }
  return extremes.widen(range);
}

template <ElementType kType>
void load_and_scan(const SourceRows& source, Rows target, bool find_quantum, SampleRange& range) {
  auto* const kernel = find_quantum ? load_and_widen<kType, true> : load_and_widen<kType, false>;
  if (!kernel(source, target, range)) scan_finite<kType>(source, range);
}

template <ElementType kType>
int find_fine(const SourceRows& source, double quantum, SamplePlace* places) {
  constexpr TypeFacts kFacts = kFactsOf<kType>;
  // The last place of any sample this large is at least the quantum. It is a power of two, so
  // float32 holds it, unless it is below every sample.
  const auto coarse = splat(static_cast<float>(std::ldexp(quantum, kFacts.precision - 1)));
  int count = 0;
  for (int row = 0; row < source.count; ++row) {
    const std::byte* from = source[row];
    for (int x = 0; x < source.width; x += kLanes<float>) {
      const auto size =
          hn::Abs(load_elements<float, kType>(from + std::ptrdiff_t{x} * kFacts.bytes()));
      const auto small = hn::And(hn::Lt(size, coarse), hn::Gt(size, splat(0.0F)));
      if (HWY_LIKELY(hn::AllFalse(Tag<float>(), small))) continue;
      std::array<float, kLanes<float>> sizes;
      hn::StoreU(size, Tag<float>(), sizes.data());
      for (std::uint64_t lanes = lane_bits<float>(small); lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        const double quanta = sizes[lane] / quantum;
        if (x + lane >= source.width || quanta == std::floor(quanta)) continue;
        if (count == kMostFineSamples) return count + 1;
        places[count++] = {row, x + lane};
      }
    }
  }
  return count;
}

template <ElementType kType>
void add_type(ResizeKernels& kernels) {
  constexpr TypeFacts kFacts = kFactsOf<kType>;
  kernels.wide.load[kType] = load_rows<double, kType>;
  if constexpr (kFacts.is_float()) kernels.scan[kType] = scan<kType>;
  if constexpr (kFacts.is_float() && kFacts.bits <= 32) {
    kernels.find_fine[kType] = find_fine<kType>;
    kernels.float64.load_and_scan[kType] = load_and_scan<kType>;
  }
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
