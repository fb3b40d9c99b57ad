// One output at a time, from the input itself: the path of every doubt, and of every Resize that no
// faster kernel takes.
#pragma once

#include "cuda/kernels/places.h"
#include "cuda/kernels/sums.h"

namespace halfpixel::cuda {

// Samples of no weight are not read (R7), so they widen no bound, and IEEE arithmetic gives the
// right sum where it is not finite.
template <class Term>
HALFPIXEL_DEVICE Sum<double> careful_sum(const ResizedAxis& axis, std::uint32_t output,
                                         const std::byte* origin, const Term& term) {
  const Window window = window_at(axis.careful.windows, output);
  Sum<double> sum = Sum<double>::empty();
  for (int tap = 0; tap < window.count; ++tap) {
    const auto weight = weight_at<double>(axis, axis.careful, output, tap);
    if (weight != 0) sum.add(weight, term(origin + (window.first + tap) * axis.input_stride));
  }
  return sum;
}

// Step 3, by the CPU's own code.
template <ElementType kInput>
HALFPIXEL_OUT_OF_LINE std::uint32_t settled_code(const ResizeJob& job, const std::byte* origin,
                                                 std::uint32_t z, std::uint32_t y,
                                                 std::uint32_t x) {
  HALFPIXEL_TALLY(settled);
  constexpr int kLimbs = exact_scratch_limbs(facts_of(kInput), kMostResizedAxes, kMostWeightBits);
  std::uint64_t scratch[kLimbs];
  ExactElement element = job.exact;
  element.first_sample = origin;
  const auto taps_of = [&](const ResizedAxis& axis, std::uint32_t output) {
    const Window window = window_at(axis.careful.windows, output);
    element.first_sample += window.first * axis.input_stride;
    const std::int64_t entry = std::int64_t{output} * axis.limbs;
    return ExactTaps{axis.input_stride, window.count,
                     axis.limbs,        axis.numerators + entry * axis.stride,
                     axis.sums + entry, axis.weight_bits};
  };
  const ExactTaps axes[kMostResizedAxes] = {taps_of(job.z, z), taps_of(job.y, y),
                                            taps_of(job.x, x)};
  element.axes = axes;
  element.scratch = scratch;
  return static_cast<std::uint32_t>(ExactEvaluator<kInput, kMostResizedAxes>(element).bits());
}

template <ElementType kOutput>
HALFPIXEL_DEVICE Rounded round_carefully(const ResizeJob& job, const Sum<double>& sum) {
  if (sum.is_finite()) return round_sum<kOutput>(job, sum);
  if constexpr (kOutput == ElementType::uint8) {
    return {output_code<kOutput>(job, sum.value), true};
  } else {
    return {result_code<kOutput>(sum.value), true};
  }
}

template <ElementType kInput>
HALFPIXEL_DEVICE void write_carefully(const ResizeJob& job, const Image& image, std::uint32_t row,
                                      std::uint32_t column_index) {
  HALFPIXEL_TALLY(careful);
  const Column column = column_at(job, column_index);
  const std::byte* const origin = image.input + input_offset(job, 0, column.channel);
  const Sum<double> sum = careful_sum(job.z, image.z, origin, [&](const std::byte* slice) {
    return careful_sum(job.y, row, slice, [&](const std::byte* line) {
      return careful_sum(job.x, column.pixel, line, [&](const std::byte* address) {
        return Sum<double>::of(sample_at<kInput>(job, address));
      });
    });
  });

  const int bits = job.exact.output.bits;
  Rounded rounded = bits == 8 ? round_carefully<ElementType::uint8>(job, sum)
                              : with_float_type(job.output_type, [&]<ElementType kOutput>() {
                                  return round_carefully<kOutput>(job, sum);
                                });
  if (!rounded.certain) {
    constexpr ElementType kSigned = kInput == ElementType::uint8 ? ElementType::int8 : kInput;
    rounded.code = job.input_type == kSigned
                       ? settled_code<kSigned>(job, origin, image.z, row, column.pixel)
                       : settled_code<kInput>(job, origin, image.z, row, column.pixel);
  }

  std::byte* const address = output_at(job, image, row, column);
  if (bits == 8) store(address, static_cast<std::uint8_t>(rounded.code));
  if (bits == 16) store(address, static_cast<std::uint16_t>(rounded.code));
  if (bits == 32) store(address, rounded.code);
}

// Bit i of `doubts` names the piece's output first + i · step, counted row by row. Kernels call
// this last, so they keep nothing across the call, and a warp's doubts run side by side.
template <ElementType kInput>
HALFPIXEL_OUT_OF_LINE void resolve(const ResizeJob& job, std::uint32_t piece_index,
                                   std::uint64_t doubts, std::uint32_t first, std::uint32_t step) {
  const Piece piece = piece_at(job, piece_index);
  for (; doubts != 0; doubts &= doubts - 1) {
    std::uint32_t row = first + lowest_set_bit(doubts) * step;
    const std::uint32_t column = piece.column + job.piece_columns.take_digit(row);
    if (column < row_width(job)) write_carefully<kInput>(job, piece.image, piece.row + row, column);
  }
}

template <ElementType kInput>
struct Careful {
  HALFPIXEL_DEVICE static void run(const ResizeJob& job, Thread thread) {
    if (thread.index() < job.pieces) resolve<kInput>(job, thread.index(), 1, 0, 1);
  }
};

}  // namespace halfpixel::cuda
