#include "cpu/resize/passes.h"

namespace halfpixel::cpu {
namespace {

WeightType type_of(const Strategy& strategy, bool is_first_pass) {
  return strategy.from_bytes && is_first_pass ? WeightType::int16 : strategy.precision;
}

SourceRows as_source(Rows rows, int count) {
  return {.data = rows.data, .stride = rows.stride, .count = count};
}

}  // namespace

Passes::Passes(const Nest& nest, const ResizeKernels& kernels, const Staging& staging,
               Strategy strategy, const Tiling& tiling, const TileExtent& extent, double factor)
    : nest_(nest),
      kernels_(kernels),
      strategy_(std::move(strategy)),
      x_(nest.x.taps, type_of(strategy_, !strategy_.vertical_first), strategy_.denominators.x, 1),
      y_(nest.y.taps, type_of(strategy_, strategy_.vertical_first), strategy_.denominators.y,
         strategy_.vertical_first ? 1 : factor),
      copy_(nullptr, strategy_.precision, 1, factor),
      planes_(strategy_.precision == WeightType::wide ? 3 : 1),
      slices_(nest, kernels, staging, strategy_, extent, layout_) {
  if (strategy_.horizontal == Horizontal::shuffled) {
    const bool scaled = strategy_.shuffle.taps_per_step == 2 && strategy_.denominators.x == 0;
    shuffles_ = ShuffleTable(nest, tiling, strategy_.shuffle, &x_, scaled);
  }
  const Arithmetic& arithmetic = arithmetic_of(kernels, strategy_.precision);
  const std::ptrdiff_t source_bytes = std::ptrdiff_t{extent.source_width} * arithmetic.bytes;
  const std::ptrdiff_t row_bytes = std::ptrdiff_t{extent.width} * arithmetic.bytes;
  if (strategy_.vertical != Vertical::gathered) {
    stream_ = StreamTable(nest, strategy_.vertical, strategy_.depth, y_, arithmetic.bytes);
  }
  if (strategy_.vertical_first) {
    // A scattering kernel writes several vectors past the end of a row, after the rows below it.
    columns_ = layout_.add_rows(extent.rows, round_up(source_bytes, kOverrun));
  }
  if (strategy_.horizontal != Horizontal::none) {
    rows_ =
        layout_.add_rows(strategy_.vertical_first ? extent.rows : extent.source_rows, row_bytes);
  }
  if (strategy_.horizontal == Horizontal::transposed) {
    vectors_in_ = layout_.add(round_up(source_bytes, kCacheLine) * arithmetic.lanes);
    vectors_out_ = layout_.add(round_up(row_bytes, kCacheLine) * arithmetic.lanes);
  }
}

std::size_t Passes::table_bytes() const {
  return x_.bytes() + y_.bytes() + copy_.bytes() + shuffles_.bytes() + stream_.bytes();
}

RowFilter Passes::run(const PassRun& run) const {
  const Tile& tile = run.tile;
  const int width = tile.pixels.count * nest_.channels();
  if (strategy_.vertical_first) {
    const Rows columns = columns_.in(run.buffers);
    first_down_columns(run, columns);
    RowFilter last =
        copy_.filter(0, tile.rows.count).over(along_rows(run, columns, tile.rows.count), width);
    last.plane = plane();
    return last;
  }
  if (strategy_.from_bytes) {
    const Rows rows = rows_.in(run.buffers);
    kernels_.shuffle_filter_bytes[nest_.input_type](shuffles_.run(tile.strip), slices_.read(run),
                                                    rows);
    return down_columns(tile, rows, width);
  }
  return down_columns(tile, along_rows(run, slices_.load(run), tile.rows.source_count), width);
}

std::optional<SourceRows> Passes::start_sliding(const PassRun& run) const {
  if (strategy_.vertical != Vertical::sliding || !shuffles_.slides(run.tile.strip) ||
      run.tile.rows.source_count > kMostSlidingRows) {
    return std::nullopt;
  }
  if (strategy_.from_bytes) return slices_.read(run);
  const Rows values = slices_.load(run);
  if (run.range->non_finite) return std::nullopt;
  return as_source(values, run.tile.rows.source_count);
}

void Passes::slide(const PassRun& run, const SourceRows& source, const Rounding& rounding,
                   Rows target, Doubts& doubts) const {
  const Tile& tile = run.tile;
  const auto& kernels = strategy_.from_bytes ? kernels_.slide_bytes : run.arithmetic.slide;
  kernels[nest_.output_type](shuffles_.run(tile.strip), stream_.stream(tile.rows), source, rounding,
                             target, tile.pixels.count * nest_.channels(), doubts);
}

void Passes::first_down_columns(const PassRun& run, Rows target) const {
  const int source_width = run.tile.pixels.source_count * nest_.channels();
  if (!nest_.outer.empty()) {
    run.arithmetic.filter(down_columns(run.tile, slices_.load(run), source_width), target);
    return;
  }
  const SourceRows source = slices_.read(run);
  ScatterKernel* scatter = run.arithmetic.scatter_source[nest_.input_type];
  const bool scatters = strategy_.vertical == Vertical::scattered && scatter != nullptr;
  const auto gather = [&] {
    slices_.filter(run, source, down_columns(run.tile, {}, source_width), target);
  };
  // The arithmetic comes before the scan, since it can hide the wait for memory.
  scatters ? scatter(stream_.stream(run.tile.rows), source, target) : gather();
  slices_.scan(run, source);
  if (scatters && run.range->non_finite) gather();
}

RowFilter Passes::down_columns(const Tile& tile, Rows rows, int width) const {
  RowFilter filter = y_.filter(tile.rows.begin, tile.rows.count).over(rows, width);
  if (nest_.y.taps != nullptr) {
    filter.first = nest_.first_rows() + tile.rows.begin;
    filter.origin = static_cast<std::int32_t>(tile.rows.source_begin);
  }
  filter.plane = plane();
  return filter;
}

Rows Passes::along_rows(const PassRun& run, Rows rows, int count) const {
  if (strategy_.horizontal == Horizontal::none) return rows;
  const Arithmetic& arithmetic = run.arithmetic;
  const Rows target = rows_.in(run.buffers);
  if (strategy_.horizontal == Horizontal::shuffled) {
    const bool finite = run.range != nullptr && !run.range->non_finite;
    (finite ? arithmetic.shuffle_filter : arithmetic.shuffle_filter_non_finite)(
        shuffles_.run(run.tile.strip), as_source(rows, count), target);
    return target;
  }
  RowFilter filter = x_.filter(run.tile.pixels.begin, run.tile.pixels.count);
  filter.origin = static_cast<std::int32_t>(run.tile.pixels.source_begin);
  filter.plane = plane();
  if (strategy_.horizontal == Horizontal::transposed) {
    for (int row = 0; row < count; row += arithmetic.lanes) {
      transposed(run, filter, {rows[row], rows.stride}, std::min(arithmetic.lanes, count - row),
                 {target[row], target.stride});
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

void Passes::transposed(const PassRun& run, RowFilter filter, Rows rows, int count,
                        Rows target) const {
  const Arithmetic& arithmetic = run.arithmetic;
  const int channels = nest_.channels();
  const std::ptrdiff_t pixel_bytes = nest_.channel.length * arithmetic.lanes * arithmetic.bytes;
  std::byte* const in = run.buffers + vectors_in_;
  std::byte* const out = run.buffers + vectors_out_;
  for (std::ptrdiff_t at = 0; at < buffer_bytes(); at += plane()) {
    arithmetic.to_vectors({rows.data + at, rows.stride}, count,
                          run.tile.pixels.source_count * channels, in + at);
  }
  arithmetic.filter(filter.over({in, pixel_bytes}, channels * arithmetic.lanes),
                    {out, pixel_bytes});
  for (std::ptrdiff_t at = 0; at < buffer_bytes(); at += plane()) {
    arithmetic.from_vectors({target.data + at, target.stride}, count,
                            run.tile.pixels.count * channels, out + at);
  }
}

}  // namespace halfpixel::cpu
