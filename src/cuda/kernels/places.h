// Where a thread's part of a Resize lies.
#pragma once

#include "cuda/kernels/floats.h"
#include "cuda/kernels/resize_job.h"

namespace halfpixel::cuda {

struct Image {
  const std::byte* input;  // Of slice 0.
  std::byte* output;
  std::uint32_t z;
};

struct Piece {
  Image image;
  std::uint32_t across;  // Which piece of the row.
  std::uint32_t row, rows, column;
};

HALFPIXEL_DEVICE Piece piece_at(const ResizeJob& job, std::uint32_t index) {
  Piece piece;
  piece.across = job.pieces_across.take_digit(index);
  piece.column = piece.across * job.piece_columns.value();
  piece.row = job.pieces_down.take_digit(index) * job.piece_rows;
  piece.rows = clamped(job.y.length.value() - piece.row, 0U, job.piece_rows);
  const std::uint32_t z = job.z.length.take_digit(index);
  piece.image = {job.input, job.output + z * job.z.output_stride, z};
  for (int axis = 0; axis < job.batch_axes; ++axis) {
    const std::uint32_t place = job.batch[axis].length.take_digit(index);
    piece.image.input += place * job.batch[axis].input_stride;
    piece.image.output += place * job.batch[axis].output_stride;
  }
  return piece;
}

HALFPIXEL_DEVICE std::uint32_t row_width(const ResizeJob& job) {
  return job.x.length.value() * job.channel.length.value();
}

struct Column {
  std::uint32_t pixel, channel;
};

// Lanes past the end of a row repeat its last column, and store nothing.
HALFPIXEL_DEVICE Column column_at(const ResizeJob& job, std::uint32_t column) {
  const Divisor::Result result = job.channel.length.divide(clamped(column, 0U, row_width(job) - 1));
  return {result.quotient, result.remainder};
}

HALFPIXEL_DEVICE std::int64_t input_offset(const ResizeJob& job, std::int32_t source_pixel,
                                           std::uint32_t channel) {
  return source_pixel * job.x.input_stride + channel * job.channel.input_stride;
}

HALFPIXEL_DEVICE std::byte* output_at(const ResizeJob& job, const Image& image, std::uint32_t row,
                                      Column column) {
  return image.output + row * job.y.output_stride + column.pixel * job.x.output_stride +
         column.channel * job.channel.output_stride;
}

HALFPIXEL_DEVICE Window window_at(const Window* windows, std::uint32_t index) {
  const auto pair =
      load<Vector<std::int32_t, 2>>(reinterpret_cast<const std::byte*>(windows + index));
  return {pair.lanes[0], pair.lanes[1]};
}

template <class Weight>
HALFPIXEL_DEVICE Weight weight_at(const ResizedAxis& axis, const Filter& filter,
                                  std::uint32_t output, int tap) {
  const std::int64_t index = std::int64_t{tap} * axis.length.value() + output;
  return load<Weight>(static_cast<const std::byte*>(filter.weights) + index * sizeof(Weight));
}

// Consecutive columns of a row: in one store, where they are all there and aligned.
template <class T, int kLanes>
HALFPIXEL_DEVICE void store_columns(const ResizeJob& job, const Image& image, std::uint32_t row,
                                    std::uint32_t column, const Vector<T, kLanes>& codes) {
  std::byte* const address = image.output + row * job.y.output_stride + column * sizeof(T);
  const std::uint32_t left = row_width(job) - column;
  if (job.contiguous_output_rows && left >= kLanes && is_aligned(address, sizeof codes)) {
    store(address, codes);
    return;
  }
  HALFPIXEL_UNROLLED
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    if (lane >= left) break;
    store(job.contiguous_output_rows ? address + lane * sizeof(T)
                                     : output_at(job, image, row, column_at(job, column + lane)),
          codes.lanes[lane]);
  }
}

}  // namespace halfpixel::cuda
