// A Resize whose outputs are the bits of inputs (R4). A thread walks down a strip of a few columns.
#pragma once

#include "cuda/kernels/places.h"

namespace halfpixel::cuda {

constexpr int copy_lanes(int element_bytes) { return element_bytes == 8 ? 2 : 4; }

template <int kBytes>
struct Copy {
  using Element = Unsigned<kBytes>;
  static constexpr int kLanes = copy_lanes(kBytes);

  HALFPIXEL_DEVICE static void run(const ResizeJob& job, Thread thread) {
    if (thread.index() >= job.pieces) return;
    const Piece strip = piece_at(job, thread.index());
    const std::byte* const slice =
        strip.image.input + window_at(job.z.fast.windows, strip.image.z).first * job.z.input_stride;
    const std::byte* tops[kLanes];
    HALFPIXEL_UNROLLED
    for (int lane = 0; lane < kLanes; ++lane) {
      const Column column = column_at(job, strip.column + lane);
      tops[lane] = slice + input_offset(job, window_at(job.x.fast.windows, column.pixel).first,
                                        column.channel);
    }

    Vector<Element, kLanes> elements{};
    std::int32_t held = -1;
    for (std::uint32_t row = strip.row; row < strip.row + strip.rows; ++row) {
      const std::int32_t source = window_at(job.y.fast.windows, row).first;
      if (source != held) {
        held = source;
        HALFPIXEL_UNROLLED
        for (int lane = 0; lane < kLanes; ++lane) {
          elements.lanes[lane] = load<Element>(tops[lane] + source * job.y.input_stride);
        }
      }
      store_columns(job, strip.image, row, strip.column, elements);
    }
  }
};

}  // namespace halfpixel::cuda
