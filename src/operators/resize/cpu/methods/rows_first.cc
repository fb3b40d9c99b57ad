#include "operators/resize/cpu/methods/rows_first.h"

#include <algorithm>

namespace halfpixel::cpu {
namespace {

TileWishes tiles_for(const Job& job, const RowWay& way, bool from_bytes) {
  using enum RowWay::Kind;
  const Nest& nest = job.nest;
  // Neighbouring bands both filter the rows that they share.
  constexpr double kRowsForEachShared = 24;
  const double source_rows =
      std::max(way.kind == transposed ? 32.0 : 8.0, kRowsForEachShared * (nest.y.width() - 1));
  const double bytes = job.arithmetic.bytes;
  return {.rows = static_cast<int>(std::clamp(source_rows / nest.row_step(), 1.0, 256.0)),
          .per_source = from_bytes ? 0 : bytes,
          .per_source_row = way.kind == none ? 0 : bytes,
          .cache_bytes = 0x1p17,
          .most_samples = nest.outer.empty() ? 0x1p20 / bytes : 0x1p14};
}

Proposal proposal_for(const Job& job, const RowWay& way, bool from_bytes) {
  const Work each_source_row = way.work + Work{{Step::buffer, job.vectors(job.width)}};
  const Sums sums = RowsFirst::sums_for(job, from_bytes);
  return {.method = "rows first",
          .variant = way.name(),
          .work = (from_bytes ? job.making_short_weights(job.nest.x, sums) : job.loading()) +
                  job.source_rows * each_source_row + way.planning(job) +
                  job.rounding(job.nest.y.width()),
          .sums = sums,
          .tiles = tiles_for(job, way, from_bytes),
          .make = [way, from_bytes](const PassContext& context) {
            return std::make_unique<RowsFirst>(context, way, from_bytes);
          }};
}

}  // namespace

void propose_rows_first(const Job& job, std::vector<Proposal>& proposals) {
  if (job.is_wide()) return;
  for (const RowWay& way : row_ways(job)) proposals.push_back(proposal_for(job, way, false));
  if (!job.takes_bytes(job.nest.x)) return;
  if (const auto shape = choose_shuffle(job.nest.x, shuffle_shape(job, true))) {
    proposals.push_back(proposal_for(job, {RowWay::Kind::shuffled, shape->work, *shape}, true));
  }
}

Sums RowsFirst::sums_for(const Job& job, bool from_bytes) {
  const Nest& nest = job.nest;
  Sums sums{
      .precision = job.precision, .denominators = job.denominators, .ends_down_columns = true};
  sums.roundings = slice_roundings(nest) + job.float_roundings(nest.y, sums.denominators.y);
  if (from_bytes) {
    add_integer_pass(*nest.x.taps, sums.denominators.x, sums);
  } else {
    sums.roundings += job.float_roundings(nest.x, sums.denominators.x);
  }
  return sums;
}

RowsFirst::RowsFirst(const PassContext& context, const RowWay& way, bool from_bytes)
    : Passes(context, from_bytes),
      from_bytes_(from_bytes),
      x_(context, way, context.extent.source_rows, layout_),
      y_(nest_.y.taps, sums_.precision, sums_.denominators.y, context.factor) {
  sums_.weight_error = x_.weights().error();
}

RowFilter RowsFirst::run(const PassRun& run) const {
  const Tile& tile = run.tile;
  const Rows rows = from_bytes_ ? x_.run_on_bytes(run, slices_.read(run))
                                : x_.run(run, slices_.load(run), tile.rows.source_count, planes());
  RowFilter last = down_columns(y_, tile, rows, tile.pixels.count * nest_.channels());
  last.has_negative_zeros = nest_.x.taps == nullptr;
  return last;
}

}  // namespace halfpixel::cpu
