// Filters down the columns, straight from the input, and then along the rows. It suits shrinking,
// since the dearer pass along a row then meets fewer of them.
#include <algorithm>
#include <array>
#include <cmath>

#include "operators/resize/cpu/piece_table.h"
#include "operators/resize/cpu/row_pass.h"
#include "operators/resize/cpu/short_weights.h"
#include "operators/resize/cpu/stream_table.h"

namespace halfpixel::cpu {
namespace {

// How the pass down the columns is made.
struct ColumnWay {
  enum class Kind : std::uint8_t {
    gathered,   // Each output row reads its input rows. It suits any taps.
    bytes,      // Likewise, in integers.
    scattered,  // Each input row is added to the sums that are open. It suits antialias.
    moments,    // Likewise in integers, by pieces.
  };

  Kind kind = Kind::gathered;
  Work work{};    // For one row of the output.
  int depth = 0;  // How many sums are open.

  [[nodiscard]] bool from_bytes() const { return kind == Kind::bytes || kind == Kind::moments; }
};

using enum ColumnWay::Kind;

class ColumnsFirst final : public Passes {
 public:
  ColumnsFirst(const PassContext& context, const ColumnWay& down, const RowWay& along)
      : Passes(context, down.from_bytes()),
        kind_(down.kind),
        y_(nest_.y.taps, down.from_bytes() ? WeightType::int16 : sums_.precision,
           sums_.denominators.y, 1, nest_.outputs()),
        copy_(nullptr, sums_.precision, 1, context.factor),
        x_(context, along, context.extent.rows, layout_) {
    sums_.weight_error = y_.error();
    if (down.from_bytes()) {
      const float* scales = y_.filter(0, 0).scales;
      row_factors_.assign(scales, scales + nest_.y.length);
      for (float& each : row_factors_) each *= static_cast<float>(context.factor);
    }
    const int value_bytes = arithmetic_of(kernels_, sums_.precision).bytes;
    if (kind_ == scattered) {
      stream_ = StreamTable(nest_, Stream::scattered, down.depth, y_, value_bytes);
    }
    if (kind_ == moments) pieces_ = PieceTable(nest_, y_);
    // Open sums spill into the rows on either side, and several vectors past the end of each.
    const std::ptrdiff_t row_bytes = std::ptrdiff_t{context.extent.source_width} * value_bytes;
    columns_ = layout_.add_rows(context.extent.rows + 2 * down.depth, row_bytes + kOverrun);
    columns_.offset += down.depth * columns_.stride;
  }

  [[nodiscard]] RowFilter run(const PassRun& run) const override {
    const Tile& tile = run.tile;
    const Rows columns = columns_.in(run.buffers);
    filter_columns(run, columns);
    const Rows rows = x_.run(run, columns, tile.rows.count, planes());
    RowFilter last =
        copy_.filter(0, tile.rows.count).over(rows, tile.pixels.count * nest_.channels());
    last.plane = plane();
    if (!row_factors_.empty()) {
      last.weights = row_factors_.data() + tile.rows.begin;
      last.weight_stride = 1;
    }
    return last;
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    return x_.table_bytes() + y_.bytes() + copy_.bytes() + stream_.bytes() + pieces_.bytes() +
           row_factors_.size() * sizeof(float);
  }

 private:
  void filter_columns(const PassRun& run, Rows target) const {
    const int width = run.tile.pixels.source_count * nest_.channels();
    if (!nest_.outer.empty()) {
      run.arithmetic.filter(down_columns(y_, run.tile, slices_.load(run), width), target);
      return;
    }
    SourceRows source = slices_.read(run);
    if (kind_ == moments) {
      kernels_.filter_pieces[nest_.input_type](pieces_.run(run.tile), source, target);
      return;
    }
    const auto gather = [&, whole = source] {
      slices_.filter(run, whole, down_columns(y_, run.tile, {}, width), target);
    };
    ScatterKernel* scatter = run.arithmetic.scatter_source[nest_.input_type];
    // The arithmetic comes before the scan, since it can hide the wait for memory.
    if (kind_ != scattered || scatter == nullptr) {
      gather();
      slices_.scan(run, source);
      return;
    }
    SampleRange* const range = run.find_quantum ? nullptr : run.range;
    const int scanned = scatter(stream_.stream(run.tile.rows), source, target, range);
    source.data += std::ptrdiff_t{scanned} * nest_.input_bytes();
    source.width -= scanned;
    slices_.scan(run, source);
    if (!run.is_finite()) gather();
  }

  ColumnWay::Kind kind_;
  PassWeights y_, copy_;
  RowPass x_;
  StreamTable stream_;
  PieceTable pieces_;
  RowBuffer columns_;
  // The scales of sums in integers, which are cheaper to apply once the rows have shrunk.
  std::vector<float> row_factors_;
};

std::vector<ColumnWay> column_ways(const Job& job) {
  const Nest& nest = job.nest;
  const double vectors = job.vectors(job.source_width);
  const double taps = nest.y.width();
  const Work sums{{Step::column_sum, vectors}};
  if (!nest.outer.empty() || job.is_wide()) {
    const Step tap = job.is_wide() ? Step::wide_tap : Step::last_tap;
    return {{gathered, job.loading() + sums + Work{{tap, vectors * taps}}}};
  }
  std::vector<ColumnWay> ways;
  ways.reserve(4);
  ways.push_back({gathered, sums + job.scanning() + Work{{Step::source_tap, vectors * taps}}});
  const int depth = stream_depth(nest, Stream::scattered);
  if (job.takes_bytes(nest.y)) {
    ways.push_back({bytes, sums + Work{{Step::byte_pair, vectors * std::ceil(taps / 2)}}});
    // Rounded weights would lie on no line.
    if (depth == 2 && !nest.y.taps->has_negative_weights &&
        short_weights_of(*nest.y.taps, job.denominators.y) != ShortWeights::approximate) {
      const Work each{{Step::moment_row, job.source_rows},
                      {Step::piece, std::ceil(job.source_rows / kMostPieceRows)}};
      ways.push_back({moments, sums + vectors * each, depth});
    }
  }
  if (depth != 0 && job.arithmetic.scatter_source[nest.input_type] != nullptr) {
    const Work each{{Step::scattered_row, job.source_rows},
                    {Step::scattered_tap, job.source_rows * depth},
                    {Step::column_sum, depth}};
    const Work scan = job.denominators.are_whole() ? job.scanning() : Work{};
    ways.push_back({scattered, scan + vectors * each, depth});
  }
  return ways;
}

Sums sums_for(const Job& job, const ColumnWay& down) {
  const Nest& nest = job.nest;
  Sums sums{.precision = job.precision, .denominators = job.denominators};
  sums.roundings = slice_roundings(nest) + job.float_roundings(nest.x, sums.denominators.x);
  if (down.from_bytes()) {
    add_integer_pass(*nest.y.taps, sums.denominators.y, sums);
  } else {
    sums.roundings += job.float_roundings(nest.y, sums.denominators.y);
  }
  return sums;
}

TileWishes tiles_for(const Job& job, const ColumnWay& down, const RowWay& along) {
  const bool transposed = along.kind == RowWay::Kind::transposed;
  const int planes = job.is_wide() ? 3 : 1;
  const double each = job.arithmetic.bytes * planes * (transposed ? 2 : 1);
  const bool has_buffered_samples = job.is_wide() || !job.nest.outer.empty();
  // The first pass reads the input, which is faster in wide strips. It sets the pace where it only
  // scatters floats to two sums.
  const bool waits_for_input =
      down.kind == scattered && down.depth == 2 && job.nest.input_bytes() > 1;
  const double most_samples = waits_for_input ? 0x1p18 : 0x1p20 / job.arithmetic.bytes;
  // Neighbouring bands both scatter the rows that they share.
  return {.rows = std::max({4, transposed ? job.arithmetic.lanes : 1, 2 * down.depth * down.depth}),
          .per_source_column = each,
          .per_output = each,
          .cache_bytes = waits_for_input ? 0x1p20 : 0x1p18,
          .most_samples = has_buffered_samples ? 0x1p14 : most_samples};
}

}  // namespace

void propose_columns_first(const Job& job, std::vector<Proposal>& proposals) {
  constexpr std::array kNames{"columns first", "columns first, in bytes",
                              "columns first, scattered", "columns first, by moments"};
  const std::vector<RowWay> rows = row_ways(job);
  for (const ColumnWay& down : column_ways(job)) {
    const Sums sums = sums_for(job, down);
    const Work all_but_along =
        down.work + job.making_short_weights(job.nest.y, sums) + job.rounding(1);
    for (const RowWay& along : rows) {
      proposals.push_back({.method = kNames.at(static_cast<std::size_t>(down.kind)),
                           .variant = along.name(),
                           .work = all_but_along + along.work + along.planning(job),
                           .sums = sums,
                           .tiles = tiles_for(job, down, along),
                           .make = [down, along](const PassContext& context) {
                             return std::make_unique<ColumnsFirst>(context, down, along);
                           }});
    }
  }
}

}  // namespace halfpixel::cpu
