#include "operators/resize/cpu/cell_table.h"

#include <algorithm>

namespace halfpixel::cpu {
namespace {

constexpr double kMostTableBytes = 0x1p21;

// Walks the outputs of a strip. The right sample may not lie past the strip's end.
class LaneWalk {
 public:
  LaneWalk(const Nest& nest, const Span& strip, const PassWeights& weights)
      : strip_(strip), filter_(weights.filter(strip.begin, 0)), channels_(nest.channels()) {}

  void fill(std::span<CellLane> lanes) {
    for (CellLane& each : lanes) {
      if (channel_ == channels_ && pixel_ < strip_.count) {
        lane_ = first_of(pixel_++);
        channel_ = 1;
      } else if (channel_ < channels_) {
        ++lane_.left;
        ++lane_.right;
        ++channel_;
      }
      each = lane_;
    }
  }

 private:
  [[nodiscard]] CellLane first_of(std::ptrdiff_t pixel) const {
    const auto own = static_cast<std::int32_t>(filter_.first[pixel] - strip_.source_begin);
    const std::int32_t start = std::max(std::min(own, strip_.source_count - 2), 0);
    const double* pair = static_cast<const double*>(filter_.weights) + 2 * pixel;
    return {.left = start * channels_,
            .right = std::min(start + 1, strip_.source_count - 1) * channels_,
            .left_weight = start == own ? pair[0] : 0,
            .right_weight = start == own ? pair[1] : pair[0]};
  }

  Span strip_;
  RowFilter filter_;
  int channels_;
  int pixel_ = 0, channel_ = channels_;
  CellLane lane_;
};

}  // namespace

bool suits_cells(const Job& job, double table_bytes) {
  const Nest& nest = job.nest;
  return nest.outer.empty() && nest.x.width() == 2 && nest.y.width() == 2 &&
         table_bytes <= kMostTableBytes && stream_depth(nest, Stream::sliding) == 2;
}

std::int64_t widest_spread(const Nest& nest, int outputs) {
  const std::int64_t channels = nest.channels();
  if (channels % outputs == 0) return outputs - 1;
  const std::vector<std::int32_t>& first = nest.x.taps->first;
  std::int64_t spread = channels - 1;
  const std::int64_t pixels =
      outputs % channels == 0 ? outputs / channels - 1 : divide_up(outputs - 1, channels);
  for (std::int64_t apart = 1; apart <= pixels; ++apart) {
    std::int32_t most = 0, least = 0;
    for (auto pixel = first.begin(); first.end() - pixel > apart; ++pixel) {
      most = std::max(most, pixel[apart] - *pixel);
      least = std::min(least, pixel[apart] - *pixel);
    }
    // Pixels far apart share a vector only by a late channel of one, and an early one of the other.
    const std::int64_t later_channel = std::min(channels - 1, outputs - 1 - apart * channels);
    spread = std::max({spread, most * channels + later_channel, (1 - least) * channels - 1});
  }
  return spread;
}

TileWishes cell_tiles(const Nest& nest, double most_width) {
  // A tile's samples may be read twice, so they should stay in the second cache.
  return {.rows = static_cast<int>(std::clamp(32 / nest.row_step(), 1.0, 256.0)),
          .most_width = most_width,
          .per_source = sizeof(double),
          .cache_bytes = 0x1p18,
          .most_samples = 0x1p16};
}

CellTable::CellTable(const PassContext& context, const Format& format, const PassWeights& x,
                     const PassWeights& y, WorkspaceLayout& layout)
    : channels_(context.nest.channels()),
      stream_(context.nest, Stream::sliding, 2, y, format.weight_bytes) {
  const Tiling& tiling = context.tiling;
  const std::int64_t groups = divide_up(context.extent.width, format.outputs);
  previous_ = layout.add(groups * kCellGroup * context.kernels.vector_bytes);
  const auto records = static_cast<std::size_t>(groups * tiling.strips() * format.records);
  sources_.resize(2 * records);
  records_.resize(records * format.record_bytes + kCacheLine);
  std::int32_t* source = sources_.data();
  std::byte* record = align_to_line(records_.data());
  std::vector<CellLane> lanes(static_cast<std::size_t>(format.outputs));
  for (std::int64_t index = 0; index < tiling.strips(); ++index) {
    const Span strip = tiling.strip(index);
    const int to_right = strip.source_count > 1 ? channels_ * context.nest.input_bytes() : 0;
    runs_.push_back({source, record, format.step < 0 ? to_right : format.step, format.in_order});
    LaneWalk walk(context.nest, strip, x);
    for (int done = 0; done < strip.count * channels_; done += format.outputs) {
      walk.fill(lanes);
      format.write(lanes, source, record);
      source += std::ptrdiff_t{2} * format.records;
      record += std::ptrdiff_t{format.records} * format.record_bytes;
    }
  }
}

CellTile CellTable::tile(const PassRun& run, const SourceRows& source, Rows target) const {
  return {.along = runs_[static_cast<std::size_t>(run.tile.strip)],
          .down = stream_.stream(run.tile.rows),
          .source = source,
          .previous = run.buffers + previous_,
          .target = target,
          .width = run.tile.pixels.count * channels_};
}

std::size_t CellTable::bytes() const {
  return stream_.bytes() + runs_.size() * sizeof(CellRun) + sources_.size() * 4 + records_.size();
}

}  // namespace halfpixel::cpu
