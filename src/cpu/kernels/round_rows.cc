// The last pass of a Resize, fused with the rounding and the test of whether it is certain.
#include "cpu/kernels/rounder.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {
namespace {

// kTaps is filter.most_taps, or 0 for any number and for samples that may not be finite.
template <class T, ElementType kType, Method kMethod, std::size_t kTaps>
HWY_NOINLINE void round_rows(const RowFilter& job, const Rounding& rounding, Rows target,
                             Doubts& doubts) {
  constexpr std::ptrdiff_t kGroup = 4 * kLanes<T>;
  constexpr std::ptrdiff_t kBytes = kFactsOf<kType>.bytes();
  const RowFilter filter = job;  // A copy, which the stores can't alias.
  const Rounder<T, kType, kMethod, kTaps != 0> round(rounding, target, filter.width, doubts);
  for (int row = 0; row < filter.outputs; ++row) {
    const RowSum<T, kTaps> sum(RowTaps<T>(filter, row), round.start());
    for (std::ptrdiff_t x = 0; x < filter.width; x += kGroup) {
      HALFPIXEL_UNROLL
      for (std::ptrdiff_t at = 0; at < kGroup * kBytes && !HALFPIXEL_PLAIN; at += 64) {
        prefetch(target[row] + x * kBytes + at, 2 * target.stride);
      }
      if (!round.write(sum(x), row, x)) return;
    }
  }
}

template <class T, ElementType kType>
void filter_and_round(const RowFilter& filter, const Rounding& rounding, Rows target,
                      Doubts& doubts) {
  with_method<T, kType>(rounding.method, [&]<Method kMethod>() HWY_ATTR {
    auto* kernel = round_rows<T, kType, kMethod, 0>;
    // Copies, and linear and cubic filters without antialias, are worth their own loops.
    if constexpr (!HALFPIXEL_PLAIN) {
      const int taps = rounding.non_finite ? 0 : filter.most_taps;
      if (taps == 1) kernel = round_rows<T, kType, kMethod, 1>;
      if (taps == 2) kernel = round_rows<T, kType, kMethod, 2>;
      if (taps == 4) kernel = round_rows<T, kType, kMethod, 4>;
    }
    kernel(filter, rounding, target, doubts);
  });
  if constexpr (std::is_same_v<T, double>) {
    if (rounding.method == Method::per_element) {
      round_rows<T, kType, Method::per_element, 0>(filter, rounding, target, doubts);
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
