#include "operators/resize/cpu/row_pass.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace halfpixel::cpu {
namespace {

using Kind = RowWay::Kind;

bool takes_bytes(const RowWay& way) {
  return way.kind == Kind::shuffled && way.shuffle.taps_per_step == 2;
}

}  // namespace

std::string_view RowWay::name() const {
  constexpr std::array kNames{"plain", "shuffled", "broadcast", "transposed"};
  if (shuffle.folds != 0) return "folded";
  if (shuffle.picks != Picks::any) return shuffle.picks == Picks::in_order ? "in order" : "spread";
  return takes_bytes(*this) ? "shuffled bytes" : kNames.at(static_cast<std::size_t>(kind));
}

Work RowWay::planning(const Job& job) const {
  return job.once(Step::table_entry,
                  kind == Kind::shuffled ? job.width * (job.nest.x.width() + 4) : 0);
}

ShuffleShape shuffle_shape(const Job& job, bool bytes) {
  const ResizeKernels& kernels = job.kernels;
  return {.channels = job.nest.channels(),
          .sample_bytes = bytes ? 1 : job.arithmetic.bytes,
          .lane_bytes = job.arithmetic.bytes,
          .index_bytes = bytes ? 1 : kernels.lane_index_unit,
          .vector_bytes = kernels.vector_bytes,
          .taps_per_step = bytes ? 2 : 1,
          .window_bytes = bytes ? kernels.byte_window : kernels.lane_window,
          .splits = bytes && kernels.splits_byte_windows};
}

std::vector<RowWay> row_ways(const Job& job) {
  const Nest& nest = job.nest;
  if (nest.x.taps == nullptr) return {RowWay{}};
  const auto pixels = static_cast<double>(nest.x.length);
  const double taps = pixels * nest.x.width();
  const auto tap = [&](Step own) { return job.is_wide() ? Step::wide_tap : own; };
  std::vector<RowWay> ways;
  ways.reserve(3);
  const double pixel_vectors = job.vectors(nest.channels());
  ways.push_back({Kind::broadcast,
                  {{Step::broadcast_pixel, pixels},
                   {Step::column_sum, pixels * pixel_vectors},
                   {tap(Step::broadcast_tap), taps * std::max(pixel_vectors, 2.0)}}});
  const int lanes = job.arithmetic.lanes;
  if (nest.channels() < 2 * lanes) {
    const Work block{{Step::transpose, (job.source_width + job.width) * (job.is_wide() ? 3 : 1)},
                     {Step::transposed_pixel, job.width},
                     {tap(Step::transposed_tap), taps * nest.channels()}};
    const auto rows = static_cast<double>(std::min<std::int64_t>(lanes, nest.y.length));
    ways.push_back({Kind::transposed, 1 / rows * block});
  }
  if (job.arithmetic.shuffle_filter != nullptr) {
    if (const auto shape = choose_shuffle(nest.x, shuffle_shape(job, false))) {
      ways.push_back({Kind::shuffled, shape->work, *shape});
    }
  }
  return ways;
}

RowPass::RowPass(const PassContext& context, const RowWay& way, int rows, WorkspaceLayout& layout)
    : nest_(context.nest),
      kernels_(context.kernels),
      layout_(layout),
      kind_(way.kind),
      weights_(nest_.x.taps, takes_bytes(way) ? WeightType::int16 : context.sums.precision,
               context.sums.denominators.x, 1, nest_.outputs()) {
  if (kind_ == Kind::none) return;
  if (kind_ == Kind::shuffled) {
    const bool scaled = takes_bytes(way) && context.sums.denominators.x == 0;
    shuffles_ = ShuffleTable(nest_, context.tiling, way.shuffle, &weights_, scaled);
  }
  const Arithmetic& arithmetic = arithmetic_of(kernels_, context.sums.precision);
  const std::ptrdiff_t row_bytes = std::ptrdiff_t{context.extent.width} * arithmetic.bytes;
  rows_ = layout.add_rows(rows, row_bytes);
  if (kind_ == Kind::transposed) {
    // Room for the taps of weight zero that follow the last sample.
    const std::ptrdiff_t samples = context.extent.source_width + nest_.x.width() * nest_.channels();
    vectors_in_ = layout.add(round_up(samples * arithmetic.bytes, kCacheLine) * arithmetic.lanes);
    vectors_out_ = layout.add(round_up(row_bytes, kCacheLine) * arithmetic.lanes);
  }
}

Rows RowPass::run_on_bytes(const PassRun& run, const SourceRows& source) const {
  const Rows target = rows_.in(run.buffers);
  kernels_.shuffle_filter_bytes[nest_.input_type](shuffles_.run(run.tile.strip), source, target);
  return target;
}

Rows RowPass::run(const PassRun& run, Rows rows, int count, int planes) const {
  if (kind_ == Kind::none) return rows;
  const Arithmetic& arithmetic = run.arithmetic;
  const Rows target = rows_.in(run.buffers);
  if (kind_ == Kind::shuffled) {
    (run.is_finite() ? arithmetic.shuffle_filter : arithmetic.shuffle_filter_non_finite)(
        shuffles_.run(run.tile.strip), {.data = rows.data, .stride = rows.stride, .count = count},
        target);
    return target;
  }
  RowFilter filter = weights_.filter(run.tile.pixels.begin, run.tile.pixels.count);
  filter.origin = static_cast<std::int32_t>(run.tile.pixels.source_begin);
  filter.plane = layout_.size();
  if (kind_ == Kind::transposed) {
    for (int row = 0; row < count; row += arithmetic.lanes) {
      transposed(run, filter, {rows[row], rows.stride}, std::min(arithmetic.lanes, count - row),
                 planes, {target[row], target.stride});
    }
    return target;
  }
  const std::ptrdiff_t pixel_bytes = nest_.channel.length * arithmetic.bytes;
  for (int row = 0; row < count; ++row) {
    arithmetic.filter(filter.over({rows[row], pixel_bytes}, nest_.channels()),
                      {target[row], pixel_bytes});
  }
  return target;
}

void RowPass::transposed(const PassRun& run, RowFilter filter, Rows rows, int count, int planes,
                         Rows target) const {
  const Arithmetic& arithmetic = run.arithmetic;
  const int channels = nest_.channels();
  const std::ptrdiff_t pixel_bytes = nest_.channel.length * arithmetic.lanes * arithmetic.bytes;
  const std::ptrdiff_t plane = layout_.size();
  std::byte* const in = run.buffers + vectors_in_;
  std::byte* const out = run.buffers + vectors_out_;
  for (std::ptrdiff_t at = 0; at < plane * planes; at += plane) {
    arithmetic.to_vectors({rows.data + at, rows.stride}, count,
                          run.tile.pixels.source_count * channels, in + at);
  }
  FilterKernel* kernel = arithmetic.filter;
  if (run.is_finite() && channels <= kMostNarrowVectors && arithmetic.filter_narrow != nullptr) {
    std::memset(in + run.tile.pixels.source_count * pixel_bytes, 0,
                static_cast<std::size_t>((filter.most_taps - 1) * pixel_bytes));
    kernel = arithmetic.filter_narrow;
  }
  kernel(filter.over({in, pixel_bytes}, channels * arithmetic.lanes), {out, pixel_bytes});
  for (std::ptrdiff_t at = 0; at < plane * planes; at += plane) {
    arithmetic.from_vectors({target.data + at, target.stride}, count,
                            run.tile.pixels.count * channels, out + at);
  }
}

}  // namespace halfpixel::cpu
