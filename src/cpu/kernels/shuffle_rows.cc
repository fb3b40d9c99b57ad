// Filters along a row, where each lane reads its own samples through a shuffle.
#include <span>

#include "cpu/kernels/shuffle_steps.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

#if HALFPIXEL_PLAIN
void add_shuffle_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

// Adds the upper half of a group's lanes to the lower, and so on, until one pixel is left.
template <class T, std::size_t kRows>
HWY_INLINE void fold(Vecs<T, kRows>& sums, Vec<LaneIndex> in_order, const ShuffleRun& run) {
  for (int folds = 1; folds <= run.folds; ++folds) {
    const auto upper = hn::Add(
        in_order, splat(static_cast<LaneIndex>((run.step_bytes >> folds) / sizeof(LaneIndex))));
    HALFPIXEL_UNROLL
    for (auto& sum : sums) {
      const Bytes lanes = bits_as<std::uint8_t>(sum);
      sum = hn::Add(sum, bits_as<T>(Window<LaneIndex, false>(lanes, lanes).pick(upper)));
    }
  }
}

// Several rows at once share the loads of the table. kSteps is run.steps, or 0 for any number; and
// kShared is run.steps_per_load, or 0 likewise.
template <class Step, bool kDouble, std::size_t kRows, int kSteps, int kShared>
HWY_INLINE void filter_rows(const ShuffleRun& run, const SourceRows& source, int row, Rows target) {
  using Index = typename Step::Index;
  std::array<const std::byte*, kRows> from;
  HALFPIXEL_UNROLL
  for (std::size_t i = 0; i < kRows; ++i) from[i] = source[row + static_cast<int>(i)];
  const auto advance = Step::advance(run.step_bytes);
  const int steps = kSteps != 0 ? kSteps : run.steps;
  const int steps_per_load = kShared != 0 ? kShared : run.steps_per_load;
  const std::byte* record = run.records;
  std::byte* const to = target[row];
  for (const ShuffleGroup& listed :
       std::span(run.groups, static_cast<std::size_t>(run.group_count))) {
    const ShuffleGroup group = listed;
    Vecs<typename Step::Sum, kRows> sums;
    std::array<decltype(Step::template window<kDouble>(group, record)), kRows> windows;
    auto indices = load<Index>(record);
    const auto take = [&](int step, bool loads, bool is_first) HWY_ATTR
        __attribute__((always_inline)) {
          indices = loads ? load<Index>(record) : hn::Add(indices, advance);
          const Bytes weights = load<std::uint8_t>(record + (step + 1) * kRecordStep);
          HALFPIXEL_UNROLL
          for (std::size_t i = 0; i < kRows; ++i) {
            if (loads) {
              windows[i] = Step::template window<kDouble>(
                  group, from[i] + std::ptrdiff_t{step} * run.step_bytes);
            }
            sums[i] = is_first ? Step::first(windows[i], indices, weights)
                               : Step::add(sums[i], windows[i], indices, weights);
          }
        };
    take(0, true, true);
    if constexpr (kSteps != 0) {
      HALFPIXEL_UNROLL
      for (int step = 1; step < kSteps; ++step) take(step, step % kShared == 0, false);
    } else {
      for (int step = 1, shared = 1; step < steps; ++step, ++shared) {
        if (shared == steps_per_load) {
          shared = 0;
          take(step, true, false);
        } else {
          take(step, false, false);
        }
      }
    }
    Vecs<typename Step::Value, kRows> values;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kRows; ++i) values[i] = Step::value(sums[i]);
    if constexpr (Step::kTaps == 1 && !kDouble && (Step::kMayFold || kRows == 1))
      fold<typename Step::Value>(values, load<Index>(record), run);
    record += (steps + 1) * kRecordStep;
    if (Step::kTaps == 2 && run.scaled) {
      const auto scale = load<typename Step::Value>(record);
      record += kRecordStep;
      HALFPIXEL_UNROLL
      for (auto& value : values) value = hn::Mul(value, scale);
    }
    std::byte* place = to + group.target;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kRows; ++i, place += target.stride) {
      store<typename Step::Value>(values[i], place);
      asm("" : "+r"(place));  // Or GCC keeps a pointer for each row, and runs out of registers.
    }
  }
}

template <class Step, bool kDouble, int kSteps, int kShared>
void filter_all_rows(const ShuffleRun& job, const SourceRows& rows, Rows target) {
  const ShuffleRun run = job;  // Copies, which the stores can't alias.
  const SourceRows source = rows;
  for (int row = 0; row < source.count; row += 4) {
    // These rows are the input's own, and the hardware is slow to follow several at once.
    for (int i = row + 4; Step::kTaps == 2 && i < std::min(row + 8, source.count); ++i) {
      for (std::ptrdiff_t at = 0; at < source.width; at += 64) prefetch(source[i], at);
    }
    filter_rows<Step, kDouble, 4, kSteps, kShared>(run, source, std::min(row, source.count - 4),
                                                   target);
  }
}

template <class Step, bool kDouble>
void filter_few_rows(const ShuffleRun& run, const SourceRows& source, Rows target) {
  for (int row = 0; row < source.count; ++row) {
    filter_rows<Step, kDouble, 1, 0, 0>(run, source, row, target);
  }
}

// Filters of few steps are worth their own unrolled loops.
template <class Step, bool kDouble>
ShuffleKernel* kernel_for(const ShuffleRun& run) {
  const int shared = std::min(run.steps_per_load, run.steps);
  const auto is = [&](int steps, int steps_per_load) {
    return run.steps == steps && shared == steps_per_load;
  };
  if constexpr (Step::kIsCommon) {
    if (is(2, 2)) return filter_all_rows<Step, kDouble, 2, 2>;
    if (is(2, 1)) return filter_all_rows<Step, kDouble, 2, 1>;
    if (is(4, 4)) return filter_all_rows<Step, kDouble, 4, 4>;
    if (is(4, 2)) return filter_all_rows<Step, kDouble, 4, 2>;
    if (is(4, 1)) return filter_all_rows<Step, kDouble, 4, 1>;
    if constexpr (Step::kTaps == 2) {
      if (is(1, 1)) return filter_all_rows<Step, kDouble, 1, 1>;
      if (is(3, 3)) return filter_all_rows<Step, kDouble, 3, 3>;
      if (is(3, 2)) return filter_all_rows<Step, kDouble, 3, 2>;
      if (is(3, 1)) return filter_all_rows<Step, kDouble, 3, 1>;
    }
    if (shared == 1) return filter_all_rows<Step, kDouble, 0, 1>;
  }
  return filter_all_rows<Step, kDouble, 0, 0>;
}

template <class Step>
void shuffle_filter(const ShuffleRun& run, const SourceRows& source, Rows target) {
  auto* const chooser = run.double_window ? kernel_for<Step, true> : kernel_for<Step, false>;
  auto* const few = run.double_window ? filter_few_rows<Step, true> : filter_few_rows<Step, false>;
  (source.count < 4 ? few : chooser(run))(run, source, target);
}

template <class T, Picks kPicks>
ShuffleKernel* kernel_without_shuffles(int steps) {
  using Step = LaneStep<T, Care::none, kPicks>;
  static constexpr std::array kKernels{
      filter_all_rows<Step, false, 0, 1>, filter_all_rows<Step, false, 1, 1>,
      filter_all_rows<Step, false, 2, 1>, filter_all_rows<Step, false, 3, 1>,
      filter_all_rows<Step, false, 4, 1>, filter_all_rows<Step, false, 5, 1>,
      filter_all_rows<Step, false, 6, 1>};
  return kKernels[steps < std::ssize(kKernels) ? steps : 0];
}

template <class T>
void filter_lanes(const ShuffleRun& run, const SourceRows& source, Rows target) {
  ShuffleKernel* kernel = shuffle_filter<LaneStep<T, Care::none> >;
  if (source.count >= 4 && run.picks == Picks::in_order)
    kernel = kernel_without_shuffles<T, Picks::in_order>(run.steps);
  if (source.count >= 4 && run.picks == Picks::first)
    kernel = kernel_without_shuffles<T, Picks::first>(run.steps);
  kernel(run, source, target);
}

}  // namespace

void add_shuffle_kernels(ResizeKernels& kernels) {
  kernels.lane_window = kLaneWindow;
  kernels.lane_index_unit = sizeof(LaneIndex);
  kernels.float32.shuffle_filter = filter_lanes<float>;
  kernels.float64.shuffle_filter = filter_lanes<double>;
  kernels.float64.shuffle_filter_non_finite = shuffle_filter<LaneStep<double, Care::skip_zeros> >;
  kernels.magnitudes.shuffle_filter = shuffle_filter<LaneStep<double, Care::sizes> >;
  kernels.magnitudes.shuffle_filter_non_finite = kernels.magnitudes.shuffle_filter;
#if HALFPIXEL_PICKS_BYTES
  kernels.byte_window = kByteWindow;
  kernels.splits_byte_windows = kSplitsByteWindows;
  kernels.shuffle_filter_bytes[ElementType::uint8] = shuffle_filter<ByteStep<false> >;
  kernels.shuffle_filter_bytes[ElementType::int8] = shuffle_filter<ByteStep<true> >;
#endif
}
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
