// A Resize with at most kDepth taps along x and y. A thread walks down a strip, with its columns'
// weights and the last kDepth filtered rows in registers.
#pragma once

#include "cuda/kernels/careful.h"
#include "cuda/kernels/strip.h"

namespace halfpixel::cuda {

// A float64 sum takes four times the registers.
constexpr int slide_lanes(int output_bytes) { return output_bytes == 1 ? 4 : 2; }

template <ElementType kInput, ElementType kOutput, int kDepth, bool kHasSlices>
class Slide {
 public:
  static constexpr int kBlocksAtOnce = kDepth == 2 ? 4 : 3;

  HALFPIXEL_DEVICE static void run(const ResizeJob& job, Thread thread) {
    resolve<Slide, kInput>(job, thread, Slide(job, thread).walk());
  }

  HALFPIXEL_DEVICE static Output output_of(const ResizeJob& job, Thread thread, std::uint32_t step,
                                           std::uint32_t lane) {
    const OwnStrip strip(job, thread);
    return {strip.image, strip.row + step, strip.column_index(lane)};
  }

 private:
  static constexpr int kLanes = slide_lanes(kBytesOf<kOutput>);
  using Real = Working<kOutput>;
  using OwnStrip = Strip<kLanes>;
  using Row = Sums<Real, kLanes>;

  struct Weights {
    HALFPIXEL_DEVICE static Weights of(const ResizedAxis& axis, std::uint32_t output) {
      Weights weights;
      HALFPIXEL_UNROLLED
      for (std::uint32_t pair = 0; pair < kDepth / 2; ++pair) {
        weights.pairs[pair] = load(weight_pairs<Real>(axis, output), pair * axis.length.value());
      }
      return weights;
    }

    HALFPIXEL_DEVICE Real operator[](int tap) const { return pairs[tap / 2].lanes[tap % 2]; }

    Vector<Real, 2> pairs[kDepth / 2];
  };

  HALFPIXEL_DEVICE Slide(const ResizeJob& job, Thread thread) : job_(job), strip_(job, thread) {
    HALFPIXEL_UNROLLED
    for (int lane = 0; lane < kLanes; ++lane) {
      const Column column = strip_.column(lane);
      tops_[lane] = held(top_of(job, strip_.source(), column));
      weights_[lane] = Weights::of(job.x, column.pixel);
    }
  }

  HALFPIXEL_DEVICE Doubts<kLanes> walk() {
    Doubts<kLanes> doubts;
    std::int32_t top = -kDepth;  // The source row at the top of the ring.
    std::uint32_t step_bit = 1;
    const std::uint32_t end = held(strip_.row + strip_.rows);
    HALFPIXEL_NOT_UNROLLED
    for (std::uint32_t row = strip_.row; row != end; ++row, step_bit *= 2) {
      const std::int32_t start = start_of(job_.y, row);
      const Weights weights = Weights::of(job_.y, row);
      const auto fresh = static_cast<std::int32_t>(
          std::min(static_cast<std::uint32_t>(start - top), std::uint32_t{kDepth}));
      top = start;
      HALFPIXEL_NOT_UNROLLED
      for (std::int32_t line = start + kDepth - fresh; line != start + kDepth; ++line) {
        push(line);
      }

      Row sums = Row::all(Sum<Real>::last_pass(job_));
      HALFPIXEL_UNROLLED
      for (int tap = 0; tap < kDepth; ++tap) sums.add(weights[tap], ring_[tap]);
      strip_.write(round_lanes<kInput, kOutput>(job_, sums, step_bit, doubts));
    }
    return doubts;
  }

  HALFPIXEL_DEVICE void push(std::int32_t line) {
    HALFPIXEL_UNROLLED
    for (int tap = 1; tap < kDepth; ++tap) ring_[tap - 1] = ring_[tap];
    ring_[kDepth - 1] =
        sum_over_slices<Real, kHasSlices>(job_, strip_.source(), [&](std::int64_t offset) {
          Row sums = Row::empty();
          HALFPIXEL_UNROLLED
          for (int lane = 0; lane < kLanes; ++lane) {
            const std::byte* const address = moved(tops_[lane] + offset, line, job_.y);
            HALFPIXEL_UNROLLED
            for (int tap = 0; tap < kDepth; ++tap) {
              const auto code =
                  load<Code<kInput>>(tap == 0 ? address : moved(address, tap, job_.x));
              sums.lanes[lane].add(weights_[lane][tap], Sum<Real>::template of<kInput>(job_, code));
            }
          }
          return sums;
        });
  }

  const ResizeJob& job_;
  OwnStrip strip_;
  const std::byte* tops_[kLanes];
  Weights weights_[kLanes];
  Row ring_[kDepth]{};
};

}  // namespace halfpixel::cuda
