// Few taps into 8 bits. One kernel slides down a few columns at a time, with the last filtered rows
// in registers. It makes the same operations as RowsFirst, in another order.
#include "operators/resize/cpu/methods/rows_first.h"
#include "operators/resize/cpu/stream_table.h"

namespace halfpixel::cpu {
namespace {

class Sliding final : public RowsFirst {
 public:
  Sliding(const PassContext& context, const RowWay& way, bool from_bytes, int depth)
      : RowsFirst(context, way, from_bytes),
        from_bytes_(from_bytes),
        stream_(nest_, Stream::sliding, depth, y(), sizeof(float)) {}

  [[nodiscard]] std::optional<SourceRows> start_fused(const PassRun& run) const override {
    const int count = run.tile.rows.source_count;
    if (!x().shuffles().slides(run.tile.strip) || count > kMostSlidingRows) return std::nullopt;
    if (from_bytes_) return slices_.read(run);
    const Rows values = slices_.load(run);
    return SourceRows{.data = values.data, .stride = values.stride, .count = count};
  }

  void run_fused(const PassRun& run, const SourceRows& source, const Rounding& rounding,
                 Rows target, Doubts& doubts) const override {
    const Tile& tile = run.tile;
    const auto& kernels = from_bytes_ ? kernels_.slide_bytes : kernels_.slide_floats;
    kernels[nest_.output_type](x().shuffles().run(tile.strip), stream_.stream(tile.rows), source,
                               rounding, target, tile.pixels.count * nest_.channels(), doubts);
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    return RowsFirst::table_bytes() + stream_.bytes();
  }

 private:
  bool from_bytes_;
  StreamTable stream_;
};

void propose(const Job& job, bool from_bytes, int depth, std::vector<Proposal>& proposals) {
  ShuffleShape wanted = shuffle_shape(job, from_bytes);
  wanted.sliding = true;
  wanted.least_steps = depth / wanted.taps_per_step;
  const std::optional<ShuffleShape> shape = choose_shuffle(job.nest.x, wanted);
  if (!shape) return;
  const RowWay way{RowWay::Kind::shuffled, shape->work, *shape};
  // Memory takes whole rows faster than it takes a few lines of each.
  const Work down{{Step::slid_output, job.vectors(job.width) * depth},
                  {Step::slid_line, job.width / kCacheLine}};
  const Sums sums = RowsFirst::sums_for(job, from_bytes);
  proposals.push_back(
      {.method = "sliding",
       .variant = way.name(),
       .work = (from_bytes ? job.making_short_weights(job.nest.x, sums) : job.loading()) +
               way.planning(job) + job.source_rows * way.work + down + job.rounding(0),
       .sums = sums,
       // Each row of a band is a stream of its own, in the cache and in the page tables.
       .tiles = {.rows = 48,
                 .most_rows = kMostSlidingRows / depth,
                 .per_source = from_bytes ? 0.0 : sizeof(float),
                 .cache_bytes = 0x1p17,
                 .most_samples = job.nest.outer.empty() ? 0x1p18 : 0x1p14},
       .make = [way, from_bytes, depth](const PassContext& context) {
         return std::make_unique<Sliding>(context, way, from_bytes, depth);
       }});
}

}  // namespace

void propose_sliding(const Job& job, std::vector<Proposal>& proposals) {
  const Nest& nest = job.nest;
  if (job.precision != WeightType::float32 ||
      job.kernels.slide_floats[nest.output_type] == nullptr || nest.x.taps == nullptr ||
      nest.x.width() > 4)
    return;
  int depth = stream_depth(nest, Stream::sliding);
  if (depth == 0) return;
  if (nest.x.width() > 2) depth = 4;
  if (nest.input_type == nest.output_type && job.takes_bytes(nest.x)) {
    propose(job, true, depth, proposals);
  }
  if (depth == 2) {
    propose(job, false, depth, proposals);
  }
}

}  // namespace halfpixel::cpu
