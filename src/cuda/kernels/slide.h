// A Resize with at most kDepth taps along x and y. A thread walks down a strip of a few columns,
// with their weights and the last kDepth filtered rows in registers. Each window is padded to
// kDepth samples that exist.
#pragma once

#include "cuda/kernels/careful.h"

namespace halfpixel::cuda {

// A float64 sum takes four times the registers.
constexpr int slide_lanes(bool into_bytes) { return into_bytes ? 4 : 2; }

template <ElementType kInput, ElementType kOutput, int kDepth>
class Slide {
 public:
  static constexpr bool kNeedsManyRegisters = kDepth > 2;

  HALFPIXEL_DEVICE static void run(const ResizeJob& job, Thread thread) {
    if (thread.index() >= job.pieces) return;
    const Piece strip = piece_at(job, thread.index());
    const std::uint64_t doubts = Slide(job, strip).walk();
    if (doubts != 0) resolve<kInput>(job, thread.index(), doubts, 0, 1);
  }

 private:
  using Real = Working<kOutput>;
  static constexpr int kLanes = slide_lanes(kOutput == ElementType::uint8);
  static_assert(kLanes * kMostStripRows <= 64);

  HALFPIXEL_DEVICE Slide(const ResizeJob& job, const Piece& strip)
      : job_(job), strip_(strip), slices_(window_at(job.z.fast.windows, strip.image.z)) {
    HALFPIXEL_UNROLLED
    for (int lane = 0; lane < kLanes; ++lane) {
      const Column column = column_at(job, strip.column + lane);
      const Window window = window_at(job.x.fast.windows, column.pixel);
      tops_[lane] = strip.image.input + input_offset(job, window.first, column.channel);
      HALFPIXEL_UNROLLED
      for (int tap = 0; tap < kDepth; ++tap) {
        weights_[lane][tap] = weight_at<Real>(job.x, job.x.fast, column.pixel, tap);
      }
    }
  }

  // Gives a bit for each output that is in doubt.
  HALFPIXEL_DEVICE std::uint64_t walk() {
    std::uint64_t doubts = 0;
    std::int32_t held = -kDepth;  // The source row at the top of the ring.
    for (std::uint32_t step = 0; step < strip_.rows; ++step) {
      const std::int32_t first = window_at(job_.y.fast.windows, strip_.row + step).first;
      const bool overlaps = first >= held && first < held + kDepth;
      for (std::int32_t row = overlaps ? held + kDepth : first; row < first + kDepth; ++row) {
        push(row);
      }
      held = first;
      doubts |= std::uint64_t{write(strip_.row + step)} << (step * kLanes);
    }
    return doubts;
  }

  HALFPIXEL_DEVICE void push(std::int32_t source_row) {
    HALFPIXEL_UNROLLED
    for (int lane = 0; lane < kLanes; ++lane) {
      HALFPIXEL_UNROLLED
      for (int tap = 1; tap < kDepth; ++tap) ring_[lane][tap - 1] = ring_[lane][tap];
      ring_[lane][kDepth - 1] = Sum<Real>::empty();
    }
    std::int64_t offset = slices_.first * job_.z.input_stride + source_row * job_.y.input_stride;
    HALFPIXEL_NOT_UNROLLED
    for (int slice = 0; slice < slices_.count; ++slice, offset += job_.z.input_stride) {
      const auto weight = weight_at<Real>(job_.z, job_.z.fast, strip_.image.z, slice);
      HALFPIXEL_UNROLLED
      for (int lane = 0; lane < kLanes; ++lane) {
        Sum<Real> sum = Sum<Real>::empty();
        HALFPIXEL_UNROLLED
        for (int tap = 0; tap < kDepth; ++tap) {
          const std::byte* const address = tops_[lane] + offset + tap * job_.x.input_stride;
          sum.add(weights_[lane][tap], Sum<Real>::of(sample_at<kInput>(job_, address)));
        }
        ring_[lane][kDepth - 1].add(weight, sum);
      }
    }
  }

  // Gives a bit for each lane that is in doubt.
  [[nodiscard]] HALFPIXEL_DEVICE std::uint32_t write(std::uint32_t row) const {
    Real weights[kDepth];
    HALFPIXEL_UNROLLED
    for (int tap = 0; tap < kDepth; ++tap) {
      weights[tap] = weight_at<Real>(job_.y, job_.y.fast, row, tap);
    }
    Vector<Code<kOutput>, kLanes> codes;
    std::uint32_t doubts = 0;
    HALFPIXEL_UNROLLED
    for (int lane = 0; lane < kLanes; ++lane) {
      Sum<Real> sum = Sum<Real>::empty();
      HALFPIXEL_UNROLLED
      for (int tap = 0; tap < kDepth; ++tap) sum.add(weights[tap], ring_[lane][tap]);
      const Rounded rounded = round_fast<kOutput>(job_, sum);
      codes.lanes[lane] = static_cast<Code<kOutput>>(rounded.code);
      doubts |= rounded.certain ? 0 : 1U << lane;
    }
    store_columns(job_, strip_.image, row, strip_.column, codes);
    return doubts;
  }

  const ResizeJob& job_;
  const Piece& strip_;
  Window slices_;
  const std::byte* tops_[kLanes];  // Each lane's first sample, in row 0 of slice 0.
  Real weights_[kLanes][kDepth];
  Sum<Real> ring_[kLanes][kDepth]{};
};

}  // namespace halfpixel::cuda
