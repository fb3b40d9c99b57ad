// A Resize with any number of taps, in two passes through a block's shared memory. The first goes
// down the columns, so that neighbouring threads read neighbouring samples.
#pragma once

#include "cuda/kernels/careful.h"

namespace halfpixel::cuda {

template <ElementType kInput, ElementType kOutput>
struct Tile {
  using Real = Working<kOutput>;
  struct Shared {
    Sum<Real> sums[kTileSums];  // Rows of tile_source_columns.
  };

  HALFPIXEL_DEVICE static void share(const ResizeJob& job, Thread thread, Shared& shared) {
    const Piece tile = piece_at(job, thread.block);
    const Window source = window_at(job.tile_sources, tile.across);
    const std::uint32_t count = tile.rows * job.tile_source_columns.value();
    for (std::uint32_t place = thread.in_block; place < count; place += kBlockThreads) {
      std::uint32_t row = place;
      std::uint32_t pixel = job.tile_source_columns.take_digit(row);
      const std::uint32_t channel = job.channel.length.take_digit(pixel);
      if (pixel >= static_cast<std::uint32_t>(source.count)) continue;
      const std::byte* const top =
          tile.image.input + input_offset(job, source.first + static_cast<int>(pixel), channel);
      shared.sums[place] = sum_along(job.z, tile.image.z, [&](std::int32_t slice) {
        const std::byte* const column = top + slice * job.z.input_stride;
        return sum_along(job.y, tile.row + row, [&](std::int32_t line) {
          return Sum<Real>::of(sample_at<kInput>(job, column + line * job.y.input_stride));
        });
      });
    }
  }

  HALFPIXEL_DEVICE static void run(const ResizeJob& job, Thread thread, const Shared& shared) {
    const Piece tile = piece_at(job, thread.block);
    const std::int32_t origin = window_at(job.tile_sources, tile.across).first;
    const std::uint32_t count = tile.rows * job.piece_columns.value();
    static_assert(kTileOutputs / kBlockThreads <= 32);
    std::uint32_t doubts = 0;
    for (std::uint32_t place = thread.in_block; place < count; place += kBlockThreads) {
      std::uint32_t row = place;
      const std::uint32_t index = tile.column + job.piece_columns.take_digit(row);
      if (index >= row_width(job)) continue;
      const Column column = column_at(job, index);
      const std::uint32_t start = row * job.tile_source_columns.value() + column.channel;
      const Rounded rounded = round_fast<kOutput>(
          job, sum_along(job.x, column.pixel, [&](std::int32_t pixel) {
            return shared.sums[start + (pixel - origin) * job.channel.length.value()];
          }));
      store(output_at(job, tile.image, tile.row + row, column),
            static_cast<Code<kOutput>>(rounded.code));
      if (!rounded.certain) doubts |= 1U << (place / kBlockThreads);
    }
    if (doubts != 0) resolve<kInput>(job, thread.block, doubts, thread.in_block, kBlockThreads);
  }

 private:
  template <class Term>
  HALFPIXEL_DEVICE static Sum<Real> sum_along(const ResizedAxis& axis, std::uint32_t output,
                                              const Term& term) {
    const Window window = window_at(axis.fast.windows, output);
    Sum<Real> sum = Sum<Real>::empty();
    for (int tap = 0; tap < window.count; ++tap) {
      sum.add(weight_at<Real>(axis, axis.fast, output, tap), term(window.first + tap));
    }
    return sum;
  }
};

}  // namespace halfpixel::cuda
