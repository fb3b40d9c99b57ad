#include "cuda/pieces.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cuda/kernels/resize_kernels.h"

namespace halfpixel::cuda {
namespace {

std::int64_t divide_up(std::int64_t length, std::int64_t part) {
  return (length + part - 1) / part;
}

// Whether each row of a tensor, of so many pixels, is a whole number of aligned vectors.
bool rows_are_vectors(const ResizeJob& job, const std::byte* data, std::int64_t Loop::* stride,
                      std::int64_t pixels, std::int64_t element_bytes, std::int64_t lanes) {
  const std::int64_t channels = job.channel.length.value();
  if ((channels > 1 && job.channel.*stride != element_bytes) ||
      (pixels > 1 && job.x.*stride != channels * element_bytes)) {
    return false;
  }
  std::int64_t steps = pixels * channels * element_bytes | job.y.*stride | job.z.*stride;
  for (int axis = 0; axis < job.batch_axes; ++axis) steps |= job.batch[axis].*stride;
  return steps % (lanes * element_bytes) == 0 && is_aligned(data, lanes * element_bytes);
}

void set_grid(std::int64_t across, std::int64_t rows, ResizeJob& job) {
  const std::int64_t down = divide_up(job.y.length.value(), rows);
  job.pieces_across = Divisor(across);
  job.pieces_down = Divisor(down);
  job.piece_rows = static_cast<std::uint32_t>(rows);
  job.pieces = static_cast<std::uint32_t>(across * down * job.images);
  job.blocks = job.method == ResizeMethod::tile
                   ? job.pieces
                   : static_cast<std::uint32_t>(divide_up(job.pieces, kBlockThreads));
}

// Tall strips repay their set-up, but there must be enough of them to fill the device.
void cut_into_strips(std::int64_t threads, ResizeJob& job) {
  const int bytes = facts_of(job.output_type).bytes();
  const int lanes = job.method == ResizeMethod::copy ? copy_lanes(bytes) : slide_lanes(bytes);
  const std::int64_t pixels = job.x.length.value();
  const std::int64_t height = job.y.length.value();
  job.in_vectors = rows_are_vectors(job, job.output, &Loop::output_stride, pixels, bytes, lanes);
  job.lane_pixels = static_cast<std::uint32_t>(divide_up(pixels, lanes));
  job.lane_stride = job.lane_pixels * job.x.output_stride;
  const std::int64_t across = job.in_vectors
                                  ? pixels * job.channel.length.value() / lanes
                                  : std::int64_t{job.lane_pixels} * job.channel.length.value();
  const std::int64_t tallest =
      std::clamp<std::int64_t>(across * height * job.images / threads, 1, kMostStripRows);
  set_grid(across, divide_up(height, divide_up(height, tallest)), job);
}

// The most samples that a tile of so many outputs reads.
std::int64_t most_samples(const Axis& axis, std::int64_t outputs) {
  std::int64_t most = 0;
  for (std::int64_t begin = 0; begin < axis.size(); begin += outputs) {
    const std::int64_t last = std::min(begin + outputs, axis.size()) - 1;
    most = std::max<std::int64_t>(
        most, std::abs(axis.start_of(last, axis.reach) - axis.start_of(begin, axis.reach)));
  }
  return most + axis.reach;
}

// A row of a tile's sums starts at a vector, which may be before its first pixel.
std::int64_t pixels_of_each_lane(std::int64_t samples, std::int64_t channels) {
  const std::int64_t before = channels % kTileLanes == 0 ? 0 : kTileLanes - 1;
  return divide_up(samples * channels + before, kTileLanes * channels);
}

}  // namespace

bool shape_tiles(Nest& nest, std::int64_t threads, ResizeJob& job) {
  const Axis& x = Nest::axis_of(nest.x);
  const bool into_bytes = nest.output_bytes() == 1;
  const std::int64_t group = tile_row_group(into_bytes);
  const std::int64_t room = group * kTileSums;
  // The windows of neighbouring tiles overlap, so a tile should be several windows wide.
  constexpr std::int64_t kUsualRows = 4;
  constexpr std::int64_t kWindowsAcross = 4;
  nest.limit_channels(std::max<std::int64_t>(room / (kUsualRows * kWindowsAcross * x.reach), 4));
  const std::int64_t channels = nest.channel.length;
  const auto pitch_for = [&](std::int64_t pixels) {
    return kTileLanes * channels * pixels_of_each_lane(most_samples(x, pixels), channels);
  };
  if (kTileLanes * channels * pixels_of_each_lane(x.reach, channels) > kTileSums) return false;

  // A small job takes small tiles, so that every multiprocessor has some.
  const std::int64_t all_sums =
      nest.images() * nest.y.length * channels * std::max(most_samples(x, x.size()), x.size());
  const std::int64_t sums = std::clamp<std::int64_t>(
      all_sums * 2 * kBlockThreads / threads, std::int64_t{kTileLanes} * kBlockThreads, room);
  const std::int64_t widest = std::min(
      std::max(sums / std::min(kUsualRows, nest.y.length), kWindowsAcross * x.reach * channels),
      std::int64_t{kTileSums});
  std::int64_t across = divide_up(all_sums / (nest.images() * nest.y.length), widest);
  std::int64_t pixels = divide_up(x.size(), across);
  while (pixels > 1 && (pitch_for(pixels) > widest || pixels * channels > kMostTileItems)) {
    across += 1 + across / 8;
    pixels = divide_up(x.size(), across);
  }

  const std::int64_t pitch = pitch_for(pixels);
  const std::int64_t groups = std::min(sums / group / pitch, kMostTileItems / (pixels * channels));
  const std::int64_t rows = std::min(std::max<std::int64_t>(groups, 1) * group, nest.y.length);
  job.lane_pixels = static_cast<std::uint32_t>(pitch / (kTileLanes * channels));
  job.lane_columns = Divisor(pitch / kTileLanes);
  job.tile_pixels = static_cast<std::uint32_t>(pixels);
  job.tile_columns = Divisor(pixels * channels);
  job.piece_rows = static_cast<std::uint32_t>(rows);
  return true;
}

void cut_into_pieces(std::int64_t threads, ResizeJob& job) {
  if (job.method == ResizeMethod::careful) return set_grid(row_width(job), 1, job);
  if (job.method != ResizeMethod::tile) return cut_into_strips(threads, job);
  job.in_vectors = rows_are_vectors(job, job.input, &Loop::input_stride, job.x.samples,
                                    facts_of(job.input_type).bytes(), kTileLanes);
  set_grid(divide_up(job.x.length.value(), job.tile_pixels), job.piece_rows, job);
}

}  // namespace halfpixel::cuda
