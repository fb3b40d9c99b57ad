// The last pass of a Resize, fused with the rounding and the test of whether it is certain.
#include "cpu/kernels/rounder.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

template <class T>
constexpr std::ptrdiff_t kGroup = 4 * kLanes<T>;

// Approximate weights leave about one output in two hundred in doubt.
template <Method kMethod>
HWY_INLINE auto list_for(Doubts& doubts, int width, [[maybe_unused]] CommonDoubts::Batch& batch) {
  if constexpr (kMethod == Method::fixed_point) {
    return CommonDoubts(doubts, width, batch);
  } else {
    return RareDoubts(doubts, width);
  }
}

// For any number of taps and any width, and for samples that may not be finite.
template <class T, ElementType kType, Method kMethod>
HWY_NOINLINE void round_any_rows(const RowFilter& job, const Rounding& rounding, Rows target,
                                 Doubts& doubts) {
  const RowFilter filter = job;  // A copy, which the stores can't alias.
  const Rounder<T, kType, kMethod, false> round(rounding, target, filter.width);
  CommonDoubts::Batch batch;
  auto list = list_for<kMethod>(doubts, filter.width, batch);
  for (int row = 0; row < filter.outputs; ++row) {
    const RowSum<T, 0> sum(RowTaps<T>(filter, row), round);
    for (std::ptrdiff_t x = 0; x < filter.width; x += kGroup<T>) {
      round.prefetch_outputs(row + 2, x);
      if (!round.write(sum(x), row, x, list)) return;
    }
  }
  list.finish();
}

// It saves an instruction for each vector, but adds no offset, and would keep a sample's −0. With
// no such sample the sum is not −0 either, since one of its weights is positive.
template <class T, ElementType kType>
constexpr bool kStartsFromProduct = sizeof(T) == 8 && kFactsOf<kType>.is_float();

// kTaps is filter.most_taps. The last group of a row overlaps the one before, so that all are
// whole.
template <class T, ElementType kType, Method kMethod, std::size_t kTaps>
HWY_NOINLINE void round_rows(const RowFilter& job, const Rounding& rounding, Rows target,
                             Doubts& doubts) {
  const RowFilter filter = job;
  const Rounder<T, kType, kMethod, true> round(rounding, target, filter.width);
  CommonDoubts::Batch batch;
  auto list = list_for<kMethod>(doubts, filter.width, batch);
  const std::ptrdiff_t last = filter.width - kGroup<T>;
  for (int row = 0; row < filter.outputs; ++row) {
    const RowSum<T, kTaps, kStartsFromProduct<T, kType>> sum(RowTaps<T>(filter, row), round);
    for (std::ptrdiff_t x = 0; x != filter.width;) {
      x = std::min(x, last);
      do {
        round.prefetch_outputs(row + 2, x);
        if (!round.write_whole(sum(x), row, x, list)) return;
        x += kGroup<T>;
      } while (x <= last);
    }
  }
  list.finish();
}

template <class T, ElementType kType>
void filter_and_round(const RowFilter& filter, const Rounding& rounding, Rows target,
                      Doubts& doubts) {
  with_method<T, kType>(rounding.method, [&]<Method kMethod>() HWY_ATTR {
    auto* kernel = round_any_rows<T, kType, kMethod>;
    // Copies, and linear and cubic filters without antialias, are worth their own loops.
    if constexpr (!HALFPIXEL_PLAIN) {
      const bool needs_start =
          filter.has_negative_zeros || (kMethod != Method::bracket && rounding.offset != 0);
      const bool is_plain = !rounding.non_finite && filter.width >= kGroup<T> &&
                            !(kStartsFromProduct<T, kType> && needs_start);
      const int taps = is_plain ? filter.most_taps : 0;
      if (taps == 1) kernel = round_rows<T, kType, kMethod, 1>;
      if (taps == 2) kernel = round_rows<T, kType, kMethod, 2>;
      if (taps == 4) kernel = round_rows<T, kType, kMethod, 4>;
      // So is a picture that shrinks a little, with antialias.
      if constexpr (kMethod == Method::fixed_point) {
        static constexpr std::array kKernels{
            round_rows<T, kType, kMethod, 3>, round_rows<T, kType, kMethod, 4>,
            round_rows<T, kType, kMethod, 5>, round_rows<T, kType, kMethod, 6>,
            round_rows<T, kType, kMethod, 7>, round_rows<T, kType, kMethod, 8>};
        if (taps >= 3 && taps <= 8) kernel = kKernels[taps - 3];
      }
    }
    kernel(filter, rounding, target, doubts);
  });
  if constexpr (std::is_same_v<T, double>) {
    if (rounding.method == Method::per_element) {
      round_any_rows<T, kType, Method::per_element>(filter, rounding, target, doubts);
    }
  }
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
