#include "cpu/resize/passes.h"

#include <array>
#include <cmath>
#include <utility>

namespace halfpixel::cpu {
namespace {

struct DoublePair {
  double high = 1, low = 0;
};

DoublePair product(DoublePair a, DoublePair b) {
  const double high = a.high * b.high;
  const double low = std::fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high);
  const double sum = high + low;
  return {sum, low - (sum - high)};
}

WeightType type_of(const Strategy& strategy, bool is_first_pass) {
  return strategy.from_bytes && is_first_pass ? WeightType::int16 : strategy.precision;
}

RowFilter over(RowFilter filter, Rows rows, int width) {
  filter.data = rows.data;
  filter.stride = rows.stride;
  filter.width = width;
  return filter;
}

}  // namespace

// An image of the input, with the product of its weights in the outer dimensions.
struct Passes::Slice {
  const std::byte* data = nullptr;
  DoublePair weight;
};

Passes::Passes(const Nest& nest, const ResizeKernels& kernels, const Staging& staging,
               Strategy strategy, const Tiling& tiling, const TileExtent& extent, double factor)
    : nest_(nest),
      kernels_(kernels),
      staging_(staging),
      strategy_(std::move(strategy)),
      x_(nest.x.taps, type_of(strategy_, !strategy_.vertical_first), strategy_.denominators.x, 1,
         0),
      y_(nest.y.taps, type_of(strategy_, strategy_.vertical_first), strategy_.denominators.y,
         strategy_.vertical_first ? 1 : factor, extent.rows),
      copy_(nullptr, strategy_.precision, 1, factor, std::max(extent.rows, extent.source_rows)),
      planes_(strategy_.precision == WeightType::wide ? 3 : 1) {
  if (strategy_.horizontal == Horizontal::shuffled) {
    const bool scaled = strategy_.shuffle.taps_per_step == 2 && strategy_.denominators.x == 0;
    shuffles_ = ShuffleTable(nest, tiling, strategy_.shuffle, &x_, scaled);
  }
  const Arithmetic& arithmetic = arithmetic_of(kernels, strategy_.precision);
  const std::ptrdiff_t source_bytes = std::ptrdiff_t{extent.source_width} * arithmetic.bytes;
  const std::ptrdiff_t row_bytes = std::ptrdiff_t{extent.width} * arithmetic.bytes;
  WorkspaceLayout layout;
  if (strategy_.vertical_first) columns_ = layout.add_rows(extent.rows, source_bytes);
  if (strategy_.horizontal != Horizontal::none) {
    rows_ = layout.add_rows(strategy_.vertical_first ? extent.rows : extent.source_rows, row_bytes);
  }
  if (strategy_.horizontal == Horizontal::transposed) {
    vectors_in_ = layout.add(round_up(source_bytes, kCacheLine) * arithmetic.lanes);
    vectors_out_ = layout.add(round_up(row_bytes, kCacheLine) * arithmetic.lanes);
  }
  if (!nest.outer.empty()) {
    slices_ = layout.add_rows(extent.source_rows, source_bytes);
    term_ = layout.add_rows(extent.source_rows, source_bytes);
  }
  if (!strategy_.from_bytes) loaded_ = layout.add_rows(extent.source_rows, source_bytes);
  plane_ = layout.size();
}

std::size_t Passes::table_bytes() const {
  return x_.bytes() + y_.bytes() + copy_.bytes() + shuffles_.bytes();
}

RowFilter Passes::run(const PassRun& run) const {
  const Tile& tile = run.tile;
  const int width = tile.pixels.count * nest_.channels();
  const int source_width = tile.pixels.source_count * nest_.channels();
  SourceRows source;
  if (nest_.outer.empty()) {
    source = read(run, tile.input);
  } else {
    bool is_first = true;
    add_slices(run, 0, tile.outer_index, {tile.input, {}}, is_first);
  }

  if (strategy_.vertical_first) {
    const Rows columns = columns_.in(run.buffers);
    const RowFilter vertical = down_columns(tile, slices_.in(run.buffers), source_width);
    if (nest_.outer.empty()) {
      filter_source(run, source, vertical, columns);
    } else {
      run.arithmetic.filter(vertical, columns);
    }
    RowFilter last =
        over(copy_.filter(0, tile.rows.count), along_rows(run, columns, tile.rows.count), width);
    last.plane = plane_;
    return last;
  }
  if (strategy_.from_bytes) {
    const Rows rows = rows_.in(run.buffers);
    kernels_.shuffle_filter_bytes[nest_.input_type](shuffles_.run(tile.strip), source, rows);
    return down_columns(tile, rows, width);
  }
  const Rows values = (nest_.outer.empty() ? loaded_ : slices_).in(run.buffers);
  if (nest_.outer.empty()) run.arithmetic.load[nest_.input_type](source, values);
  return down_columns(tile, along_rows(run, values, tile.rows.source_count), width);
}

SourceRows Passes::read(const PassRun& run, const std::byte* slice) const {
  const SourceRows source = staging_.read(run.worker, run.tile, slice);
  auto* scan = kernels_.scan[nest_.input_type];
  if (scan != nullptr && run.range != nullptr) scan(source, run.find_quantum, *run.range);
  return source;
}

RowFilter Passes::down_columns(const Tile& tile, Rows rows, int width) const {
  RowFilter filter = over(y_.filter(tile.rows.begin, tile.rows.count), rows, width);
  if (nest_.y.taps != nullptr) {
    filter.first = nest_.first_rows() + tile.rows.begin;
    filter.origin = static_cast<std::int32_t>(tile.rows.source_begin);
  }
  filter.plane = plane_;
  return filter;
}

// The filter counts the source's rows as they are listed.
void Passes::filter_source(const PassRun& run, const SourceRows& source, RowFilter filter,
                           Rows target) const {
  const ElementType type = nest_.input_type;
  FilterKernel* kernel =
      strategy_.from_bytes ? kernels_.filter_bytes[type] : run.arithmetic.filter_source[type];
  if (kernel != nullptr) {
    filter.data = source.data;
    filter.stride = source.stride;
    filter.width = source.width;
    filter.row_index = source.index;
    filter.ahead = run.tile.ahead;
    kernel(filter, target);
    return;
  }
  const Rows loaded = loaded_.in(run.buffers);
  run.arithmetic.load[type](source, loaded);
  LoadKernel* load_low = kernels_.load_low[type];
  if (load_low != nullptr) load_low(source, {loaded.data + plane_, loaded.stride});
  filter.input_planes = load_low != nullptr ? 2 : 1;
  run.arithmetic.filter(over(filter, loaded, source.width), target);
}

void Passes::add_slices(const PassRun& run, std::size_t axis, std::int64_t index,
                        const Slice& slice, bool& is_first) const {
  if (axis == nest_.outer.size()) {
    add_slice(run, slice, std::exchange(is_first, false));
    return;
  }
  const Dimension& dimension = nest_.outer[axis];
  const AxisTaps& taps = *dimension.taps;
  const auto j = static_cast<std::size_t>(index % dimension.length);
  const auto denominator = static_cast<double>(strategy_.denominators.outer[axis]);
  for (int tap = 0; tap < taps.count[j]; ++tap) {
    const std::size_t at =
        j * static_cast<std::size_t>(taps.stride) + static_cast<std::size_t>(tap);
    if (taps.high[at] == 0) continue;  // R7
    DoublePair weight = product({taps.high[at], taps.low.empty() ? 0 : taps.low[at]},
                                {taps.inverse_high[j], taps.inverse_low[j]});
    if (denominator != 0) weight = {nearest_whole(weight.high * denominator), 0};
    add_slices(run, axis + 1, index / dimension.length,
               {slice.data + (taps.first[j] + tap) * dimension.input_stride,
                product(slice.weight, weight)},
               is_first);
  }
}

void Passes::add_slice(const PassRun& run, const Slice& slice, bool is_first) const {
  const bool single = strategy_.precision == WeightType::float32;
  const Rows sum = slices_.in(run.buffers);
  const Rows term = term_.in(run.buffers);
  const SourceRows source = read(run, slice.data);

  const auto single_weight = static_cast<float>(single ? slice.weight.high : 0);
  RowFilter weigh = copy_.filter(0, source.count);
  weigh.weights = single ? static_cast<const void*>(&single_weight) : &slice.weight.high;
  weigh.weights_low = &slice.weight.low;
  weigh.plane = plane_;
  filter_source(run, source, weigh, is_first ? sum : term);
  if (is_first) return;

  // The two buffers, each taken as one long row.
  static constexpr std::array<float, 2> kSingleOnes{1, 1};
  static constexpr std::array<double, 2> kDoubleOnes{1, 1};
  static constexpr std::int32_t kFirst = 0;
  static constexpr std::int32_t kCount = 2;
  run.arithmetic.filter(
      {.data = sum.data,
       .stride = term.data - sum.data,
       .width =
           static_cast<int>((source.count - 1) * sum.stride / run.arithmetic.bytes) + source.width,
       .outputs = 1,
       .first = &kFirst,
       .count = &kCount,
       .weights = single ? static_cast<const void*>(kSingleOnes.data()) : kDoubleOnes.data(),
       .plane = plane_},
      sum);
}

Rows Passes::along_rows(const PassRun& run, Rows rows, int count) const {
  if (strategy_.horizontal == Horizontal::none) return rows;
  const Arithmetic& arithmetic = run.arithmetic;
  const Rows target = rows_.in(run.buffers);
  if (strategy_.horizontal == Horizontal::shuffled) {
    const bool finite = run.range != nullptr && !run.range->non_finite;
    (finite ? arithmetic.shuffle_filter : arithmetic.shuffle_filter_non_finite)(
        shuffles_.run(run.tile.strip), {.data = rows.data, .stride = rows.stride, .count = count},
        target);
    return target;
  }
  RowFilter filter = x_.filter(run.tile.pixels.begin, run.tile.pixels.count);
  filter.origin = static_cast<std::int32_t>(run.tile.pixels.source_begin);
  filter.plane = plane_;
  if (strategy_.horizontal == Horizontal::transposed) {
    for (int row = 0; row < count; row += arithmetic.lanes) {
      transposed(run, filter, {rows[row], rows.stride}, std::min(arithmetic.lanes, count - row),
                 {target[row], target.stride});
    }
    return target;
  }
  const std::ptrdiff_t pixel_bytes = nest_.channel.length * arithmetic.bytes;
  for (int row = 0; row < count; ++row) {
    arithmetic.filter(over(filter, {rows[row], pixel_bytes}, nest_.channels()),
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
  for (std::ptrdiff_t at = 0; at < buffer_bytes(); at += plane_) {
    arithmetic.to_vectors({rows.data + at, rows.stride}, count,
                          run.tile.pixels.source_count * channels, in + at);
  }
  arithmetic.filter(over(filter, {in, pixel_bytes}, channels * arithmetic.lanes),
                    {out, pixel_bytes});
  for (std::ptrdiff_t at = 0; at < buffer_bytes(); at += plane_) {
    arithmetic.from_vectors({target.data + at, target.stride}, count,
                            run.tile.pixels.count * channels, out + at);
  }
}

}  // namespace halfpixel::cpu
