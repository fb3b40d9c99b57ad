// One output at a time, from the input itself: the path of every doubt, and of every Resize that no
// faster kernel takes.
#pragma once

#include "cuda/kernels/sums.h"
#include "cuda/kernels/warp.h"

namespace halfpixel::cuda {

// One whose column is past the end of the row is no output.
struct Output {
  std::uint32_t image = 0, row = 0, column = ~0U;
};

// The part of an output's sum that every step-th tap along x makes. Samples of no weight count as
// zero (R7), so they widen no bound, and IEEE arithmetic gives the right sum where it is not
// finite.
template <ElementType kInput>
HALFPIXEL_OUT_OF_LINE Sum<double> careful_sum(const ResizeJob& job, Output output, int first_tap,
                                              int step) {
  const Image image = image_at(job, output.image);
  const Column column = column_at(job, output.column);
  const std::byte* const corner =
      top_of(job, image, column) + start_of(job.y, output.row) * job.y.input_stride;
  const auto in_slice = [&](std::int64_t offset) {
    Sum<double> sum = Sum<double>::empty();
    HALFPIXEL_NOT_UNROLLED
    for (int tap = first_tap; tap < job.x.depth; tap += step) {
      const auto across = weight_at<double>(job.x, column.pixel, tap);
      std::int64_t place = offset + tap * job.x.input_stride;
      Sum<double> down = Sum<double>::empty();
      for_each_weight<double>(job.y, output.row, [&](double weight) {
        const std::uint32_t code = load<Code<kInput>>(corner + place);
        down.add(weight, Sum<double>::of<kInput>(job, weight != 0 ? code : 0));
        place += job.y.input_stride;
      });
      if (across != 0) sum.add(across, down);
    }
    return sum;
  };
  return job.has_slices ? sum_over_slices<double, true>(job, image, in_slice) : in_slice(0);
}

// Step 3, by the CPU's own code.
template <ElementType kInput>
HALFPIXEL_OUT_OF_LINE std::uint32_t settled_code(const ResizeJob& job, Output output) {
  HALFPIXEL_TALLY(settled);
  constexpr int kLimbs = exact_scratch_limbs(facts_of(kInput), kMostResizedAxes, kMostWeightBits);
  std::uint64_t scratch[kLimbs];
  const Image image = image_at(job, output.image);
  const Column column = column_at(job, output.column);
  ExactElement element = job.exact;
  element.first_sample =
      top_of(job, image, column) + start_of(job.y, output.row) * job.y.input_stride;
  const auto taps_of = [&](const ResizedAxis& axis, std::uint32_t index) {
    const Window window = load(axis.windows, index);
    element.first_sample += (window.first - start_of(axis, index)) * axis.input_stride;
    const std::int64_t entry = std::int64_t{index} * axis.limbs;
    return ExactTaps{axis.input_stride, window.count,
                     axis.limbs,        axis.numerators + entry * axis.stride,
                     axis.sums + entry, axis.weight_bits};
  };
  const ExactTaps axes[kMostResizedAxes] = {job.has_slices ? taps_of(job.z, image.z) : ExactTaps{},
                                            taps_of(job.y, output.row),
                                            taps_of(job.x, column.pixel)};
  element.axes = axes + (kMostResizedAxes - element.axis_count);
  element.scratch = scratch;
  return static_cast<std::uint32_t>(ExactEvaluator<kInput, kMostResizedAxes>(element).bits());
}

template <ElementType kInput, ElementType kOutput>
HALFPIXEL_DEVICE Rounded round_carefully(const ResizeJob& job, const Sum<double>& sum) {
  if (sum.is_finite()) return round_sum<kInput, kOutput>(job, sum);
  if constexpr (kOutput == ElementType::uint8) {
    return {output_code<kOutput>(job, sum.value), true};
  } else {
    return {result_code<kOutput>(sum.value), true};
  }
}

// All of a warp calls this. Where few of its threads have an output, the others share their taps.
template <ElementType kInput>
HALFPIXEL_OUT_OF_LINE void write_carefully(const ResizeJob& job, Output output) {
  const bool wanted = output.column < row_width(job);
  Sum<double> sum = Sum<double>::empty();
  if (2 * count_in_warp(wanted) < job.x.depth) {
    sum = summed_by_warp<Sum<double>>(wanted, output, [&](Output shared, int helper) {
      return careful_sum<kInput>(job, shared, helper, kWarpThreads);
    });
  } else if (wanted) {
    sum = careful_sum<kInput>(job, output, 0, 1);
  }
  if (!wanted) return;
  HALFPIXEL_TALLY(careful);
  sum.value += job.rounding.start;

  const int bits = job.exact.output.bits;
  Rounded rounded = bits == 8 ? round_carefully<kInput, ElementType::uint8>(job, sum)
                              : with_float_type(job.output_type, [&]<ElementType kOutput>() {
                                  return round_carefully<kInput, kOutput>(job, sum);
                                });
  if (!rounded.certain) {
    constexpr ElementType kSigned = kInput == ElementType::uint8 ? ElementType::int8 : kInput;
    rounded.code = job.input_type == kSigned ? settled_code<kSigned>(job, output)
                                             : settled_code<kInput>(job, output);
  }

  std::byte* const address =
      output_at(job, image_at(job, output.image), output.row, column_at(job, output.column));
  if (bits == 8) store(address, static_cast<std::uint8_t>(rounded.code));
  if (bits == 16) store(address, static_cast<std::uint16_t>(rounded.code));
  if (bits == 32) store(address, rounded.code);
}

template <class Kernel, ElementType kInput, int kLanes>
HALFPIXEL_OUT_OF_LINE void resolve_each(const ResizeJob& job, Thread thread,
                                        Doubts<kLanes> doubts) {
  for (;;) {
    Output output;
    bool found = false;
    HALFPIXEL_UNROLLED
    for (int lane = 0; lane < kLanes; ++lane) {
      std::uint32_t& steps = doubts.steps[lane];
      if (found || steps == 0) continue;
      output = Kernel::output_of(job, thread, lowest_set_bit(steps), lane);
      steps &= steps - 1;
      found = true;
    }
    if (count_in_warp(found) == 0) return;
    write_carefully<kInput == ElementType::int8 ? ElementType::uint8 : kInput>(job, output);
  }
}

// All of a warp calls this, last of all, so that nothing is kept across the call, and its doubts
// run side by side. Kernel::output_of(job, thread, step, lane) says where each is.
template <class Kernel, ElementType kInput, int kLanes>
HALFPIXEL_DEVICE void resolve(const ResizeJob& job, Thread thread, const Doubts<kLanes>& doubts) {
  std::uint32_t any = 0;
  HALFPIXEL_UNROLLED
  for (const std::uint32_t steps : doubts.steps) any |= steps;
  if (count_in_warp(any != 0) != 0) resolve_each<Kernel, kInput>(job, thread, doubts);
}

template <ElementType kInput>
struct Careful {
  static constexpr int kBlocksAtOnce = 3;

  HALFPIXEL_DEVICE static void run(const ResizeJob& job, Thread thread) {
    const Piece piece = piece_at(job, thread.index());
    write_carefully<kInput>(
        job, piece.rows != 0 ? Output{piece.image, piece.row, piece.across} : Output{});
  }
};

}  // namespace halfpixel::cuda
