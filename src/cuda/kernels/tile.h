// A Resize with any number of taps, in two passes through a block's shared memory. The first goes
// down the columns, so that neighbouring threads read neighbouring samples.
#pragma once

#include "cuda/kernels/careful.h"

namespace halfpixel::cuda {

inline constexpr int kTileLanes = 4;
// In the second pass, an item is one column of a group of rows, which share its weights.
inline constexpr int kMostTileItems = 32 * kBlockThreads;

constexpr int tile_row_group(bool into_bytes) { return into_bytes ? 4 : 1; }
// For each row of a group. That is 32 KiB in all, of either type of sum.
inline constexpr int kTileSums = 2048;

template <ElementType kInput, ElementType kOutput, bool kHasSlices>
class Tile {
  using Real = Working<kOutput>;
  static constexpr bool kIntoBytes = kOutput == ElementType::uint8;
  static constexpr int kRowGroup = tile_row_group(kIntoBytes);

 public:
  static constexpr int kBlocksAtOnce = 4;

  struct alignas(16) Shared {
    Sum<Real> sums[kRowGroup][kTileSums];  // Each group takes kTileLanes · lane_columns.
  };

  HALFPIXEL_DEVICE static void share(const ResizeJob& job, Thread thread, Shared& shared) {
    const Tile tile(job, thread);
    if (job.in_vectors) {
      tile.template sum_down_columns<true>(shared);
    } else {
      tile.template sum_down_columns<false>(shared);
    }
  }

  HALFPIXEL_DEVICE static void run(const ResizeJob& job, Thread thread, const Shared& shared) {
    resolve<Tile, kInput>(job, thread, Tile(job, thread).sum_along_rows(shared));
  }

  HALFPIXEL_DEVICE static Output output_of(const ResizeJob& job, Thread thread, std::uint32_t step,
                                           std::uint32_t lane) {
    const Piece piece = piece_at(job, thread.block);
    const auto [group, column] = job.tile_columns.divide(thread.in_block + step * kBlockThreads);
    const std::uint32_t row = group * kRowGroup + lane;
    if (row >= piece.rows) return {};
    return {piece.image, piece.row + row, piece.across * job.tile_columns.value() + column};
  }

 private:
  HALFPIXEL_DEVICE Tile(const ResizeJob& job, Thread thread)
      : job_(job),
        thread_(thread.in_block),
        piece_(piece_at(job, thread.block)),
        image_(image_at(job, piece_.image)),
        pitch_(kTileLanes * job.lane_columns.value()) {
    const std::uint32_t pixel = piece_.across * job.tile_pixels;
    const std::int32_t one_end = start_of(job.x, pixel);
    const std::int32_t other_end =
        start_of(job.x, std::min(pixel + job.tile_pixels, job.x.length.value()) - 1);
    first_pixel_ = std::min(one_end, other_end);
    pixels_ = std::max(one_end, other_end) + job.x.depth - first_pixel_;
    // Only the low bits of the product matter.
    skipped_ = job.in_vectors ? first_pixel_ * job.channel.length.value() % kTileLanes : 0;
  }

  template <bool kInVectors>
  HALFPIXEL_DEVICE void sum_down_columns(Shared& shared) const {
    const std::uint32_t lane_columns = job_.lane_columns.value();
    const std::uint32_t columns = skipped_ + pixels_ * job_.channel.length.value();
    const std::byte* const origin = moved(image_.input, first_pixel_, job_.x);
    HALFPIXEL_NOT_UNROLLED
    for (std::uint32_t item = thread_; item < piece_.rows * lane_columns; item += kBlockThreads) {
      const auto [row, place] = job_.lane_columns.divide(item);
      const std::uint32_t column = kInVectors ? place * kTileLanes : place;
      if (column >= columns) continue;

      // A lane past the last pixel repeats the first lane.
      const std::byte* tops[kTileLanes];
      if constexpr (kInVectors) {
        tops[0] = moved(origin, column - skipped_, kBytesOf<kInput>);
      } else {
        const Column own = column_at(job_, column);
        HALFPIXEL_UNROLLED
        for (std::uint32_t lane = 0; lane < kTileLanes; ++lane) {
          const std::uint32_t pixel = own.pixel + lane * job_.lane_pixels;
          tops[lane] = moved(origin + own.channel * job_.channel.input_stride,
                             pixel < pixels_ ? pixel : own.pixel, job_.x);
        }
      }
      const auto sums = sum_over_slices<Real, kHasSlices>(job_, image_, [&](std::int64_t offset) {
        return sum_of_lines<kInVectors>(tops, offset, piece_.row + row);
      });
      Sum<Real>* const line = shared.sums[row % kRowGroup] + row / kRowGroup * pitch_;
      HALFPIXEL_UNROLLED
      for (std::uint32_t lane = 0; lane < kTileLanes; ++lane) {
        line[column + lane * (kInVectors ? 1 : lane_columns)] = sums.lanes[lane];
      }
    }
  }

  template <bool kInVectors>
  HALFPIXEL_DEVICE Sums<Real, kTileLanes> sum_of_lines(const std::byte* const* tops,
                                                       std::int64_t offset,
                                                       std::uint32_t row) const {
    auto sums = Sums<Real, kTileLanes>::empty();
    std::int32_t line = start_of(job_.y, row);
    for_each_weight<Real>(job_.y, row, [&](Real weight) {
      const auto address = [&](int lane) { return moved(tops[lane] + offset, line, job_.y); };
      Packed<Code<kInput>, kTileLanes> codes{};
      if constexpr (kInVectors) codes = load<decltype(codes)>(address(0));
      HALFPIXEL_UNROLLED
      for (int lane = 0; lane < kTileLanes; ++lane) {
        const auto code = kInVectors ? codes[lane] : load<Code<kInput>>(address(lane));
        sums.lanes[lane].add(weight, Sum<Real>::template of<kInput>(job_, code));
      }
      ++line;
    });
    return sums;
  }

  HALFPIXEL_DEVICE Doubts<kRowGroup> sum_along_rows(const Shared& shared) const {
    Doubts<kRowGroup> doubts;
    const std::uint32_t channels = job_.channel.length.value();
    const std::uint32_t items =
        (piece_.rows + kRowGroup - 1) / kRowGroup * job_.tile_columns.value();
    HALFPIXEL_NOT_UNROLLED
    for (std::uint32_t item = thread_; item < items; item += kBlockThreads) {
      const auto [group, place] = job_.tile_columns.divide(item);
      const std::uint32_t index = piece_.across * job_.tile_columns.value() + place;
      if (index >= row_width(job_)) continue;
      const Column column = column_at(job_, index);
      const std::uint32_t row = group * kRowGroup;

      // A lane past the last row sums whatever the memory holds, and stores nothing.
      std::uint32_t offset = group * pitch_ + skipped_ + column.channel +
                             (start_of(job_.x, column.pixel) - first_pixel_) * channels;
      auto sums = Sums<Real, kRowGroup>::all(Sum<Real>::last_pass(job_));
      for_each_weight<Real>(job_.x, column.pixel, [&](Real weight) {
        HALFPIXEL_UNROLLED
        for (int lane = 0; lane < kRowGroup; ++lane) {
          sums.lanes[lane].add(weight, shared.sums[lane][offset]);
        }
        offset += channels;
      });

      const auto codes =
          round_lanes<kInput, kOutput>(job_, sums, 1U << item / kBlockThreads, doubts);
      std::byte* const output = output_at(job_, image_, piece_.row + row, column);
      HALFPIXEL_UNROLLED
      for (std::uint32_t lane = 0; lane < kRowGroup; ++lane) {
        if (row + lane < piece_.rows) store(output + lane * job_.y.output_stride, codes[lane]);
      }
    }
    return doubts;
  }

  const ResizeJob& job_;
  std::uint32_t thread_;
  Piece piece_;
  Image image_;
  std::uint32_t pitch_;
  // The input's pixels that it reads, and the columns before them in their first vector.
  std::uint32_t first_pixel_, pixels_, skipped_;
};

}  // namespace halfpixel::cuda
