// A whole Resize of few taps. It slides down a few columns at a time, with the filtered rows in
// registers: in a buffer they would be several times the traffic of the output.
#include "cpu/kernels/rounder.h"
#include "cpu/kernels/shuffle_steps.h"
#include "cpu/kernels/table.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

// With narrower vectors or fewer registers, separate passes are faster.
#if !HALFPIXEL_AVX512 || !HALFPIXEL_PICKS_BYTES
void add_sliding_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

// A kernel whose rows and weights do not fit the registers is slower than separate passes.
template <class Step>
constexpr std::size_t kDeepest = 2 * Step::kTaps;

// The last kDepth input rows, filtered along the row, over a few groups of columns.
template <class Step, bool kDouble, std::size_t kDepth>
class RecentRows {
 public:
  using T = typename Step::Value;
  static constexpr std::size_t kCount = 4;

  // Groups past the end of the run repeat its last.
  HWY_INLINE RecentRows(const ShuffleRun& run, int first_group)
      : step_bytes_(run.step_bytes), scaled_(Step::kTaps == 2 && run.scaled) {
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) {
      const std::ptrdiff_t g = std::min(first_group + static_cast<int>(i), run.group_count - 1);
      const std::byte* const record = run.records + g * run.record_bytes;
      indices_[i] = load<Index>(record);
      HALFPIXEL_UNROLL
      for (std::size_t step = 0; step < kSteps; ++step) {
        weights_[step][i] = load<std::uint8_t>(record + (step + 1) * kRecordStep);
      }
      scales_[i] = scaled_ ? load<T>(record + (kSteps + 1) * kRecordStep) : splat<T>(1);
      groups_[i] = run.groups[g];
      HALFPIXEL_UNROLL
      for (auto& row : rows_) row[i] = splat<T>(0);
    }
  }

  HWY_INLINE void push(const std::byte* from) {
    if (Step::kTaps == 2) prefetch(from + groups_[kCount - 1].source, 128);
    Vecs<typename Step::Sum, kCount> sums;
    HALFPIXEL_UNROLL
    for (std::size_t step = 0; step < kSteps; ++step, from += step_bytes_) {
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kCount; ++i) {
        const auto window = window_of<Index, kDouble>(groups_[i], from);
        sums[i] = step == 0 ? Step::first(window, indices_[i], weights_[step][i])
                            : Step::add(sums[i], window, indices_[i], weights_[step][i]);
      }
    }
    HALFPIXEL_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) {
      HALFPIXEL_UNROLL
      for (std::size_t row = 1; row < kDepth; ++row) rows_[row - 1][i] = rows_[row][i];
      rows_[kDepth - 1][i] = Step::value(sums[i]);
    }
    if (HWY_UNLIKELY(scaled_)) {
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kCount; ++i) {
        rows_[kDepth - 1][i] = hn::Mul(rows_[kDepth - 1][i], scales_[i]);
      }
    }
  }

  template <class Round>
  [[nodiscard]] HWY_INLINE Vecs<T, kCount> sum(const T* weights, const Round& round) const {
    Vecs<T, kCount> sums;
    HALFPIXEL_UNROLL
    for (std::size_t row = 0; row < kDepth; ++row) {
      const auto weight = round.weight(weights[row]);
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < kCount; ++i) {
        sums[i] = hn::MulAdd(weight, rows_[row][i], row == 0 ? round.start() : sums[i]);
      }
    }
    return sums;
  }

 private:
  using Index = typename Step::Index;
  static constexpr std::size_t kSteps = kDepth / Step::kTaps;

  std::array<Vecs<T, kCount>, kDepth> rows_;
  Vecs<Index, kCount> indices_;
  std::array<Vecs<std::uint8_t, kCount>, kSteps> weights_;
  Vecs<T, kCount> scales_;
  std::array<ShuffleGroup, kCount> groups_;
  std::ptrdiff_t step_bytes_;
  bool scaled_;
};

template <class Step, bool kDouble, std::size_t kDepth, ElementType kType, Method kMethod>
HWY_NOINLINE void slide(const ShuffleRun& run, const RowStream& job, const SourceRows& rows,
                        const Rounding& rounding, Rows target, int width, Doubts& doubts) {
  using T = typename Step::Value;
  using Recent = RecentRows<Step, kDouble, kDepth>;
  const RowStream stream = job;  // A copy, which the stores can't alias.
  // Looked up once, since the loops below are short of registers.
  std::array<const std::byte*, kMostSlidingRows + kDepth> source;
  for (int row = 0; row <= stream.last[stream.outputs - 1] - stream.origin; ++row) {
    source[row] = rows[std::min(row, rows.count - 1)];
  }
  const Rounder<T, kType, kMethod, true> round(rounding, target, width);
  const RareDoubts list(doubts, width);
  for (int group = 0; group < run.group_count; group += Recent::kCount) {
    Recent recent(run, group);
    const std::ptrdiff_t x = group * kLanes<T>;
    const auto* weights = static_cast<const T*>(stream.weights);
    for (int output = 0, row = 0; output < stream.outputs; ++output, weights += kDepth) {
      for (const int last = stream.last[output] - stream.origin; row <= last; ++row) {
        recent.push(source[row]);
      }
      round.prefetch_outputs(output, x + 256);
      if (!round.write(recent.sum(weights, round), output, x, list)) return;
    }
  }
}

template <class Step, bool kDouble, ElementType kType>
SlidingKernel* choose(int depth, Method method) {
  SlidingKernel* kernel = nullptr;
  with_method<typename Step::Value, kType>(method, [&]<Method kMethod>() HWY_ATTR {
    kernel = depth == 2 ? slide<Step, kDouble, 2, kType, kMethod>
                        : slide<Step, kDouble, kDeepest<Step>, kType, kMethod>;
  });
  return kernel;
}

template <class Step, ElementType kType, class InOrderStep = Step>
void slide_rows(const ShuffleRun& run, const RowStream& stream, const SourceRows& source,
                const Rounding& rounding, Rows target, int width, Doubts& doubts) {
  auto* const chooser = run.double_window              ? choose<Step, true, kType>
                        : run.picks == Picks::in_order ? choose<InOrderStep, false, kType>
                                                       : choose<Step, false, kType>;
  chooser(stream.depth, rounding.method)(run, stream, source, rounding, target, width, doubts);
}

}  // namespace

void add_sliding_kernels(ResizeKernels& kernels) {
  using enum ElementType;
  kernels.slide_bytes[uint8] = slide_rows<ByteStep<false>, uint8>;
  kernels.slide_bytes[int8] = slide_rows<ByteStep<true>, int8>;
  using Picked = LaneStep<float, Care::none>;
  using InOrder = LaneStep<float, Care::none, Picks::in_order>;
  kernels.slide_floats[uint8] = slide_rows<Picked, uint8, InOrder>;
  kernels.slide_floats[int8] = slide_rows<Picked, int8, InOrder>;
}
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
