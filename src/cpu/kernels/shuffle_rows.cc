// Filters and copies along a row, where each lane reads its own samples through a shuffle.
#include "cpu/kernels/shuffle_steps.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

#if HALFPIXEL_PLAIN
void add_shuffle_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

// Several rows at once share the loads of the table. kSteps is run.steps, or 0 for any number.
template <class Step, bool kDouble, std::size_t kRows, int kSteps>
HWY_INLINE void filter_rows(const ShuffleRun& run, const SourceRows& source, int row, Rows target) {
  using Index = typename Step::Index;
  std::array<const std::byte*, kRows> from;
  HALFPIXEL_UNROLL
  for (std::size_t i = 0; i < kRows; ++i) from[i] = source[row + static_cast<int>(i)];
  const auto advance = Step::advance(run.step_bytes);
  const int steps = kSteps != 0 ? kSteps : run.steps;
  const int steps_per_load = kSteps != 0 ? kSteps : run.steps_per_load;
  const std::byte* record = run.records;
  for (int g = 0; g < run.group_count; ++g, record += run.record_bytes) {
    const ShuffleGroup group = run.groups[g];
    Vecs<typename Step::Sum, kRows> sums;
    HALFPIXEL_UNROLL
    for (auto& sum : sums) sum = splat<typename Step::Sum>(0);
    if constexpr (Step::kTaps == 2) {
      // These rows are the input's own, and the hardware is slow to follow several at once.
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kRows; ++i) {
        prefetch(from[i] + group.source, kRows * source.stride);
        if constexpr (kDouble && HALFPIXEL_AVX512)
          prefetch(from[i] + group.source + 64, kRows * source.stride);
      }
    }
    int step = 0;
    do {
      std::array<Window<Index, kDouble>, kRows> windows;
      const std::ptrdiff_t offset = group.source + std::ptrdiff_t{step} * run.step_bytes;
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kRows; ++i) windows[i] = Window<Index, kDouble>(from[i] + offset);
      auto indices = load<Index>(record);
      const int end = std::min(steps, step + steps_per_load);
      do {
        const Bytes weights = load<std::uint8_t>(record + (step + 1) * kRecordStep);
        HALFPIXEL_UNROLL
        for (std::size_t i = 0; i < kRows; ++i) {
          sums[i] = Step::add(sums[i], windows[i], indices, weights);
        }
        indices = hn::Add(indices, advance);
      } while (++step < end);
    } while (step < steps);
    Vecs<typename Step::Value, kRows> values;
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kRows; ++i) values[i] = Step::value(sums[i]);
    if (Step::kTaps == 2 && run.scaled) {
      const auto scale = load<typename Step::Value>(record + (steps + 1) * kRecordStep);
      HALFPIXEL_UNROLL
      for (auto& value : values) value = hn::Mul(value, scale);
    }
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kRows; ++i) {
      store<typename Step::Value>(values[i], target[row + static_cast<int>(i)] + group.target);
    }
  }
}

template <class Step, bool kDouble, int kSteps>
void filter_all_rows(const ShuffleRun& job, const SourceRows& source, Rows target) {
  const ShuffleRun run = job;  // A copy, which the stores can't alias.
  if (source.count < 4) {
    for (int row = 0; row < source.count; ++row) {
      filter_rows<Step, kDouble, 1, 0>(run, source, row, target);
    }
    return;
  }
  for (int row = 0; row < source.count; row += 4) {
    filter_rows<Step, kDouble, 4, kSteps>(run, source, std::min(row, source.count - 4), target);
  }
}

template <class Step, bool kDouble>
HWY_INLINE void filter_by_steps(const ShuffleRun& run, const SourceRows& source, Rows target) {
  // Linear and cubic filters without antialias are worth their own unrolled loops.
  constexpr int kLinear = 2 / Step::kTaps;
  const int steps = run.steps_per_load >= run.steps ? run.steps : 0;
  if (steps == kLinear) {
    filter_all_rows<Step, kDouble, kLinear>(run, source, target);
  } else if (steps == 2 * kLinear) {
    filter_all_rows<Step, kDouble, 2 * kLinear>(run, source, target);
  } else {
    filter_all_rows<Step, kDouble, 0>(run, source, target);
  }
}

template <class Step>
void shuffle_filter(const ShuffleRun& run, const SourceRows& source, Rows target) {
  if (run.double_window) {
    filter_by_steps<Step, true>(run, source, target);
  } else {
    filter_by_steps<Step, false>(run, source, target);
  }
}

// Two rows at once share the loads of the table. An odd row out is paired with itself.
template <bool kDouble>
void copy_rows(const ShuffleRun& job, const SourceRows& source, Rows target, int width) {
  const ShuffleRun run = job;
  int whole = run.group_count;
  while (whole > 0 && run.groups[whole - 1].target + kRecordStep > width) --whole;
  for (int row = 0; row < source.count; row += 2) {
    const int other = std::min(row + 1, source.count - 1);
    const std::array from{source[row], source[other]};
    const std::array to{target[row], target[other]};
    const auto copy = [&](int g, bool is_whole) HWY_ATTR {
      const ShuffleGroup group = run.groups[g];
      const Bytes indices = load<std::uint8_t>(run.records + g * kRecordStep);
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < 2; ++i) {
        const Bytes picked = Window<std::uint8_t, kDouble>(from[i] + group.source).pick(indices);
        store_first(picked, Tag<std::uint8_t>(), to[i] + group.target,
                    is_whole ? kRecordStep : width - group.target);
      }
    };
    for (int g = 0; g < whole; ++g) copy(g, true);
    for (int g = whole; g < run.group_count; ++g) copy(g, false);
  }
}

void shuffle_copy(const ShuffleRun& run, const SourceRows& source, Rows target, int width) {
  (run.double_window ? copy_rows<true> : copy_rows<false>)(run, source, target, width);
}

}  // namespace

void add_shuffle_kernels(ResizeKernels& kernels) {
  kernels.byte_window = kByteWindow;
  kernels.lane_window = kLaneWindow;
  kernels.lane_index_unit = sizeof(LaneIndex);
  kernels.float32.shuffle_filter = shuffle_filter<LaneStep<float, Care::none> >;
  kernels.float64.shuffle_filter = shuffle_filter<LaneStep<double, Care::none> >;
  kernels.float64.shuffle_filter_non_finite = shuffle_filter<LaneStep<double, Care::skip_zeros> >;
  kernels.magnitudes.shuffle_filter = shuffle_filter<LaneStep<double, Care::sizes> >;
  kernels.magnitudes.shuffle_filter_non_finite = kernels.magnitudes.shuffle_filter;
  kernels.shuffle_filter_bytes[ElementType::uint8] = shuffle_filter<ByteStep<false> >;
  kernels.shuffle_filter_bytes[ElementType::int8] = shuffle_filter<ByteStep<true> >;
  kernels.shuffle_copy = shuffle_copy;
}
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
