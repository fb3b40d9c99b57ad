// A Resize whose outputs are the bits of inputs (R4). A thread walks down a strip.
#pragma once

#include "cuda/kernels/strip.h"

namespace halfpixel::cuda {

constexpr int copy_lanes(int element_bytes) { return element_bytes == 8 ? 2 : 4; }

template <int kBytes>
struct Copy {
  static constexpr int kBlocksAtOnce = 4;
  static constexpr int kLanes = copy_lanes(kBytes);
  using Element = Unsigned<kBytes>;

  HALFPIXEL_DEVICE static void run(const ResizeJob& job, Thread thread) {
    Strip<kLanes> strip(job, thread);
    const std::byte* tops[kLanes];
    HALFPIXEL_UNROLLED
    for (int lane = 0; lane < kLanes; ++lane) {
      tops[lane] = held(top_of(job, strip.source(), strip.column(lane)));
    }

    // Several rows are read before any is written, so that their loads overlap.
    constexpr std::uint32_t kRows = 4;
    for (std::uint32_t done = 0; done < strip.rows; done += kRows) {
      Vector<Element, kLanes> elements[kRows];
      HALFPIXEL_UNROLLED
      for (std::uint32_t step = 0; step < kRows; ++step) {
        const std::uint32_t row = strip.row + std::min(done + step, strip.rows - 1);
        const std::int64_t offset = start_of(job.y, row) * job.y.input_stride;
        HALFPIXEL_UNROLLED
        for (int lane = 0; lane < kLanes; ++lane) {
          elements[step].lanes[lane] = load<Element>(tops[lane] + offset);
        }
      }
      HALFPIXEL_UNROLLED
      for (std::uint32_t step = 0; step < kRows; ++step) {
        if (done + step < strip.rows) strip.write(elements[step]);
      }
    }
  }
};

}  // namespace halfpixel::cuda
