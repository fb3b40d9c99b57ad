#include "cuda/resize_jobs.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "cuda/arithmetic.h"
#include "cuda/checks.h"
#include "cuda/kernels/resize_kernels.h"

namespace halfpixel::cuda {
namespace {

std::int64_t divide_up(std::int64_t length, std::int64_t part) {
  return (length + part - 1) / part;
}

std::int64_t row_width(const cpu::Nest& nest) { return nest.x.length * nest.channel.length; }

Loop loop_of(const cpu::Dimension& dimension) {
  return {Divisor(dimension.length), dimension.input_stride, dimension.output_stride};
}

void describe_loops(const cpu::Nest& nest, ResizeJob& job) {
  job.input_type = nest.input_type;
  job.output_type = nest.output_type;
  job.channel = loop_of(nest.channel);
  static_cast<Loop&>(job.x) = loop_of(nest.x);
  static_cast<Loop&>(job.y) = loop_of(nest.y);
  static_cast<Loop&>(job.z) = loop_of(z_of(nest));
  for (const cpu::Dimension& each : nest.batch) job.batch[job.batch_axes++] = loop_of(each);
  job.contiguous_output_rows =
      (nest.channel.length == 1 || nest.channel.output_stride == nest.output_bytes()) &&
      (nest.x.length == 1 || nest.x.output_stride == nest.channel.length * nest.output_bytes());
}

void cut(const cpu::Nest& nest, ResizeMethod method, std::int64_t columns, std::int64_t rows,
         ResizeJob& job) {
  const std::int64_t across = divide_up(row_width(nest), columns);
  const std::int64_t down = divide_up(nest.y.length, rows);
  job.method = method;
  job.pieces_across = Divisor(across);
  job.pieces_down = Divisor(down);
  job.piece_columns = Divisor(columns);
  job.piece_rows = static_cast<std::uint32_t>(divide_up(nest.y.length, down));
  job.pieces = static_cast<std::uint32_t>(across * down * nest.images());
  job.blocks = method == ResizeMethod::tile
                   ? job.pieces
                   : static_cast<std::uint32_t>(divide_up(job.pieces, kBlockThreads));
}

// Tall strips repay their set-up, but there must be enough of them to fill the device.
void cut_into_strips(const cpu::Nest& nest, ResizeMethod method, int lanes, std::int64_t threads,
                     ResizeJob& job) {
  const std::int64_t strip_rows = divide_up(row_width(nest), lanes) * nest.y.length * nest.images();
  cut(nest, method, lanes, std::clamp<std::int64_t>(strip_rows / threads, 1, kMostStripRows), job);
}

// Zero if a slide does not suit.
int slide_depth(const cpu::Nest& nest) {
  const int widest = std::max(nest.x.width(), nest.y.width());
  const int depth = widest <= 2 ? 2 : 4;
  const auto has_room = [&](const cpu::Dimension& dimension) {
    return samples_reached(taps_of(dimension)) >= depth;
  };
  return widest <= depth && has_room(nest.x) && has_room(nest.y) ? depth : 0;
}

// Takes the widest tiles whose sums fit in shared memory. False if not even one pixel's do.
bool cut_into_tiles(const cpu::Nest& nest, ResizeJob& job, Tables& tables) {
  const std::int64_t channels = nest.channel.length;
  if (nest.x.width() * channels > kTileSums) return false;
  for (std::int64_t count = divide_up(nest.x.length, kTileOutputs / channels);;
       count += 1 + count / 8) {
    const std::int64_t pixels = divide_up(nest.x.length, count);
    std::vector<Window> sources;
    std::int64_t columns = 1;
    for (std::int64_t begin = 0; begin < nest.x.length; begin += pixels) {
      const cpu::Span span =
          nest.pixels(begin, static_cast<int>(std::min(pixels, nest.x.length - begin)));
      sources.push_back({static_cast<std::int32_t>(span.source_begin), span.source_count});
      columns = std::max(columns, span.source_count * channels);
    }
    if (columns > kTileSums) continue;
    cut(nest, ResizeMethod::tile, pixels * channels,
        std::min(kTileSums / columns, kTileOutputs / (pixels * channels)), job);
    job.tile_source_columns = Divisor(columns);
    tables.add(job.tile_sources, sources);
    return true;
  }
}

// False if no slide or tile suits.
bool plan_fast_kernel(const cpu::Nest& nest, const OutputMap& map, std::int64_t threads,
                      ResizeJob& job, Tables& tables) {
  if (!has_fast_kernels(nest.input_type, nest.output_type)) return false;
  const bool into_bytes = nest.output_bytes() == 1;
  const Arithmetic arithmetic(nest, map,
                              into_bytes ? cpu::WeightType::float32 : cpu::WeightType::float64);
  if (into_bytes) {
    const std::optional<SingleRounding> rounding = arithmetic.single_rounding();
    if (!rounding) return false;
    job.single = *rounding;
  }
  job.depth = slide_depth(nest);
  if (job.depth != 0) {
    cut_into_strips(nest, ResizeMethod::slide, slide_lanes(into_bytes), threads, job);
  } else if (!cut_into_tiles(nest, job, tables)) {
    return false;
  }
  arithmetic.add_filters(job, &ResizedAxis::fast, job.depth, tables);
  return true;
}

void add_exact_weights(const cpu::Dimension& dimension, ResizedAxis& axis, ResizeJob& job,
                       Tables& tables) {
  const AxisTaps& taps = taps_of(dimension);
  tables.add(axis.numerators, taps.numerators);
  tables.add(axis.sums, taps.sums);
  axis.stride = taps.stride;
  axis.limbs = taps.limbs;
  axis.weight_bits = taps.weight_bits;
  if (dimension.taps != nullptr) job.exact.weight_bits += taps.weight_bits;
}

}  // namespace

cpu::Nest make_nest(const TensorLayout& input, const TensorLayout& output,
                    std::span<const std::optional<AxisTaps>> taps) {
  const cpu::Nest merged = cpu::make_nest(input, output, taps);
  std::vector<cpu::Dimension> all{merged.channel, merged.x, merged.y};
  all.insert(all.end(), merged.outer.begin(), merged.outer.end());
  all.insert(all.end(), merged.batch.begin(), merged.batch.end());
  std::erase_if(all, [](const auto& each) { return each.taps == nullptr && each.length == 1; });
  // Neighbouring threads write neighbouring outputs. An axis of length 1 may have any stride.
  std::ranges::stable_sort(all, {}, [](const cpu::Dimension& each) {
    return std::pair{each.length == 1, std::abs(each.output_stride)};
  });

  cpu::Nest nest;
  nest.input_type = merged.input_type;
  nest.output_type = merged.output_type;
  nest.output_offset = merged.output_offset;
  for (const cpu::Dimension& each : all) {
    if (each.taps == nullptr) {
      (&each == all.data() ? nest.channel : nest.batch.emplace_back()) = each;
    } else if (nest.x.taps == nullptr) {
      nest.x = each;
    } else {
      (nest.y.taps == nullptr ? nest.y : nest.outer.emplace_back()) = each;
    }
  }
  if (nest.outer.size() > 1) {
    refuse_uncovered("resize", "more than " + std::to_string(kMostResizedAxes) + " resized axes");
  }
  if (std::ssize(nest.batch) > kMostBatchAxes) {
    refuse_uncovered("resize", "more than " + std::to_string(kMostBatchAxes) +
                                   " outer axes that are not contiguous with one another");
  }
  return nest;
}

void plan_copy(const cpu::Nest& nest, std::int64_t threads, ResizeJob& job, Tables& tables) {
  describe_loops(nest, job);
  cut_into_strips(nest, ResizeMethod::copy, copy_lanes(nest.input_bytes()), threads, job);
  tables.add(job.x.fast.windows, windows_of(taps_of(nest.x)));
  tables.add(job.y.fast.windows, windows_of(taps_of(nest.y)));
  tables.add(job.z.fast.windows, windows_of(taps_of(z_of(nest))));
}

void plan_filter(const cpu::Nest& nest, const OutputMap& map, std::int64_t threads, ResizeJob& job,
                 Tables& tables) {
  describe_loops(nest, job);
  const TypeFacts output = facts_of(nest.output_type);
  job.byte_bias = nest.input_type == ElementType::int8 ? 0x1p23F + 128 : 0x1p23F;
  job.lowest_output = output.is_signed_int() ? -128 : 0;
  job.highest_output = job.lowest_output + 255;

  job.exact = {.axis_count = kMostResizedAxes, .weight_bits = 1, .output = output, .map = map};
  add_exact_weights(nest.x, job.x, job, tables);
  add_exact_weights(nest.y, job.y, job, tables);
  add_exact_weights(z_of(nest), job.z, job, tables);
  if (job.exact.weight_bits > kMostWeightBits || !cpu::can_be_estimated(nest, map)) {
    refuse_uncovered("resize",
                     "weights, or a ratio of quantization scales, beyond float64's range");
  }

  const Arithmetic arithmetic(nest, map, cpu::WeightType::float64);
  job.rounding = arithmetic.double_rounding();
  arithmetic.add_filters(job, &ResizedAxis::careful, 0, tables);
  if (!plan_fast_kernel(nest, map, threads, job, tables)) {
    cut(nest, ResizeMethod::careful, 1, 1, job);
  }
}

}  // namespace halfpixel::cuda
