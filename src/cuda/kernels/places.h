// Where a thread's part of a Resize lies, and its entries in the tables.
#pragma once

#include "cuda/kernels/floats.h"
#include "cuda/kernels/resize_job.h"

namespace halfpixel::cuda {

struct Piece {
  std::uint32_t image;
  std::uint32_t across;     // Which piece of the row.
  std::uint32_t row, rows;  // A piece beyond the last has no rows, and lies where that does.
};

HALFPIXEL_DEVICE Piece piece_at(const ResizeJob& job, std::uint32_t index) {
  Piece piece;
  piece.image = std::min(index, job.pieces - 1);
  piece.across = job.pieces_across.take_digit(piece.image);
  piece.row = job.pieces_down.take_digit(piece.image) * job.piece_rows;
  piece.rows = index < job.pieces ? std::min(job.y.length.value() - piece.row, job.piece_rows) : 0;
  return piece;
}

HALFPIXEL_DEVICE std::int32_t start_of(const ResizedAxis& axis, std::uint32_t output) {
  return load(axis.starts, output);
}

struct Image {
  const std::byte* input;  // The first slice that it reads.
  std::byte* output;
  std::uint32_t z;
};

HALFPIXEL_DEVICE Image image_at(const ResizeJob& job, std::uint32_t index) {
  Image image{job.input, job.output, 0};
  if (job.has_slices) {
    image.z = job.z.length.take_digit(index);
    image.input += start_of(job.z, image.z) * job.z.input_stride;
    image.output += image.z * job.z.output_stride;
  }
  HALFPIXEL_NOT_UNROLLED
  for (int axis = 0; axis < job.batch_axes; ++axis) {
    const std::uint32_t place = job.batch[axis].length.take_digit(index);
    image.input += place * job.batch[axis].input_stride;
    image.output += place * job.batch[axis].output_stride;
  }
  return image;
}

HALFPIXEL_DEVICE std::uint32_t row_width(const ResizeJob& job) {
  return job.x.length.value() * job.channel.length.value();
}

struct Column {
  std::uint32_t pixel, channel;
};

HALFPIXEL_DEVICE Column column_at(const ResizeJob& job, std::uint32_t column) {
  const Divisor::Result result = job.channel.length.divide(column);
  return {result.quotient, result.remainder};
}

// The first sample that a column reads, in the input's first row.
HALFPIXEL_DEVICE const std::byte* top_of(const ResizeJob& job, const Image& image, Column column) {
  return image.input + start_of(job.x, column.pixel) * job.x.input_stride +
         column.channel * job.channel.input_stride;
}

HALFPIXEL_DEVICE std::byte* output_at(const ResizeJob& job, const Image& image, std::uint32_t row,
                                      Column column) {
  return image.output + row * job.y.output_stride + column.pixel * job.x.output_stride +
         column.channel * job.channel.output_stride;
}

// For the strides of x and y in a slide or a tile, which the plan has found to fit 32 bits.
HALFPIXEL_DEVICE const std::byte* moved(const std::byte* address, std::int32_t samples,
                                        const ResizedAxis& axis) {
  return moved(address, samples, static_cast<std::int32_t>(axis.input_stride));
}

// An output's weights for taps 0 and 1. Each further pair is the axis's length further on.
template <class Real>
HALFPIXEL_DEVICE const Vector<Real, 2>* weight_pairs(const ResizedAxis& axis,
                                                     std::uint32_t output) {
  if constexpr (std::is_same_v<Real, float>) {
    return reinterpret_cast<const Vector<float, 2>*>(axis.single_weights) + output;
  } else {
    return reinterpret_cast<const Vector<double, 2>*>(axis.double_weights) + output;
  }
}

template <class Real>
HALFPIXEL_DEVICE Real weight_at(const ResizedAxis& axis, std::uint32_t output, int tap) {
  return load(reinterpret_cast<const Real*>(weight_pairs<Real>(axis, 0)),
              weight_index(axis.length.value(), output, tap));
}

// Calls visit(weight) for each of an output's taps, in order.
template <class Real, class Visit>
HALFPIXEL_DEVICE void for_each_weight(const ResizedAxis& axis, std::uint32_t output,
                                      const Visit& visit) {
  const Vector<Real, 2>* pairs = weight_pairs<Real>(axis, output);
  HALFPIXEL_UNROLLED_TWICE
  for (int left = axis.depth >> 1; left != 0; --left, pairs += axis.length.value()) {
    const Vector<Real, 2> pair = load(pairs, 0);
    visit(pair.lanes[0]);
    visit(pair.lanes[1]);
  }
  if ((axis.depth & 1) != 0) visit(load(pairs, 0).lanes[0]);
}

}  // namespace halfpixel::cuda
