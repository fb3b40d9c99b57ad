#include "cpu/resize/shuffle_table.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "cpu/workspace.h"

namespace halfpixel::cpu {
namespace {

int lanes_of(const ShuffleShape& shape) { return shape.vector_bytes / shape.lane_bytes; }

int steps_for(const ShuffleShape& shape, int taps) {
  return shape.taps_per_step == 0 ? 0 : static_cast<int>(divide_up(taps, shape.taps_per_step));
}

bool picks_in_order(const ShuffleShape& shape) {
  return shape.taps_per_step == 1 && shape.channels % lanes_of(shape) == 0;
}

// How far apart, in samples, the lanes of a group may start and still read within one window.
std::int64_t slack_of(const ShuffleShape& shape) {
  const std::int64_t taps = std::max(1, shape.steps_per_load * shape.taps_per_step);
  return shape.window_bytes * (shape.double_window ? 2 : 1) / shape.sample_bytes - 1 -
         (taps - 1) * shape.channels;
}

// Walks the elements of a row. `starts` has the first pixel that each output pixel reads.
class Cursor {
 public:
  Cursor(std::span<const std::int32_t> starts, int channels)
      : starts_(starts), channels_(channels) {}

  [[nodiscard]] bool done() const { return pixel_ == starts_.size(); }
  [[nodiscard]] std::size_t pixel() const { return pixel_; }
  [[nodiscard]] std::int64_t sample() const { return starts_[pixel_] * channels_ + channel_; }

  void advance() {
    if (++channel_ < channels_) return;
    channel_ = 0;
    ++pixel_;
  }

  struct Group {
    std::int64_t sample;  // The least that any lane reads.
    int lanes;
  };

  // Takes as many elements as one vector and one window can serve.
  Group take_group(int lanes, std::int64_t slack) {
    std::int64_t low = sample();
    std::int64_t high = low;
    int taken = 0;
    for (; taken < lanes && !done(); ++taken, advance()) {
      if (std::max(high, sample()) - std::min(low, sample()) > slack) break;
      low = std::min(low, sample());
      high = std::max(high, sample());
    }
    return {low, taken};
  }

 private:
  std::span<const std::int32_t> starts_;
  std::int64_t channels_;
  std::size_t pixel_ = 0;
  std::int64_t channel_ = 0;
};

// Judged by a few groups from the middle of the row.
double groups_in_row(const Dimension& x, const ShuffleShape& shape) {
  constexpr int kSampled = 4;
  const auto skipped = static_cast<std::size_t>(
      std::max<std::int64_t>(0, (x.length - kSampled * lanes_of(shape) / shape.channels - 1) / 2));
  Cursor cursor(std::span(x.taps->first).subspan(skipped), shape.channels);
  int groups = 0;
  double elements = 0;
  for (; groups < kSampled && !cursor.done(); ++groups) {
    elements += cursor.take_group(lanes_of(shape), slack_of(shape)).lanes;
  }
  return static_cast<double>(x.length) * shape.channels * groups / elements;
}

bool fills_vectors(const Dimension& x, const ShuffleShape& shape) {
  for (Cursor cursor(x.taps->first, shape.channels);;) {
    const int lanes = cursor.take_group(lanes_of(shape), slack_of(shape)).lanes;
    if (cursor.done() || lanes < lanes_of(shape)) return cursor.done();
  }
}

double group_cycles(const ShuffleShape& shape, int steps) {
  // AVX2's shuffles of whole lanes cross 128-bit blocks, which costs more.
  double shuffle = shape.vector_bytes == 32 && shape.index_bytes == 4 ? 1.2 : 0.7;
  // Without AVX-512 a double window takes two shuffles and a blend.
  if (shape.double_window && shape.vector_bytes < 64) shuffle *= 2.3;
  if (shape.sliding && !shape.double_window && picks_in_order(shape)) shuffle = 0;
  const auto loads = static_cast<double>(divide_up(steps, shape.steps_per_load));
  const double store = shape.sliding ? 0 : 1.5;
  return steps * (0.6 + shuffle) + loads * (shape.double_window ? 1.7 : 0.7) + store;
}

// Every lane takes the same number of taps. Those of weight zero are moved to the left where they
// would pass the end of the strip, since what lies there may not be finite.
std::vector<std::int32_t> padded_starts(const AxisTaps& taps, const Span& strip, int width) {
  std::vector<std::int32_t> starts(static_cast<std::size_t>(strip.count));
  const std::int32_t* first = taps.first.data() + strip.begin;
  for (std::int32_t& start : starts) {
    start = std::min(*first++ - static_cast<std::int32_t>(strip.source_begin),
                     strip.source_count - width);
  }
  return starts;
}

void write_indices(const ShuffleShape& shape, int sample, std::byte* lane) {
  if (shape.taps_per_step == 2) {
    const std::uint32_t pair = 0xFF00FF00U | static_cast<std::uint32_t>(sample) |
                               static_cast<std::uint32_t>(sample + shape.channels) << 16U;
    std::memcpy(lane, &pair, sizeof(pair));
    return;
  }
  int index =
      sample *
      (shape.sample_bytes == shape.index_bytes ? 1 : shape.sample_bytes / shape.index_bytes);
  for (int at = 0; at < shape.lane_bytes; at += shape.index_bytes) {
    lane[at] = static_cast<std::byte>(index++);
  }
}

// Puts the weights of one output into one lane of a record's vectors, `shift` taps late.
template <class Weight>
void write_weights(const RowFilter& filter, std::size_t pixel, int shift, int vector_bytes,
                   std::byte* lane) {
  constexpr int kPerStep = sizeof(Weight) == 2 ? 2 : 1;
  const Weight* weights = static_cast<const Weight*>(filter.weights) + pixel * filter.weight_stride;
  for (int tap = shift, end = shift + filter.count[pixel]; tap < end; ++tap) {
    const std::ptrdiff_t step = tap / kPerStep;
    std::memcpy(lane + step * vector_bytes + tap % kPerStep * sizeof(Weight), weights++,
                sizeof(Weight));
  }
}

void write_records(const ShuffleShape& shape, const ShuffleRun& run, const Span& strip,
                   std::span<const std::int32_t> starts, const RowFilter& filter,
                   std::byte* record) {
  const auto write = shape.taps_per_step == 2 ? write_weights<std::int16_t>
                     : shape.lane_bytes == 4  ? write_weights<float>
                                              : write_weights<double>;
  const int row_bytes = strip.count * shape.channels * shape.lane_bytes;
  Cursor cursor(starts, shape.channels);
  for (int g = 0; g < run.group_count; ++g, record += run.record_bytes) {
    const int end = g + 1 < run.group_count ? run.groups[g + 1].target : row_bytes;
    const int origin = run.groups[g].source / shape.sample_bytes;
    for (int at = 0; at < end - run.groups[g].target; at += shape.lane_bytes, cursor.advance()) {
      write_indices(shape, static_cast<int>(cursor.sample() - origin), record + at);
      if (run.steps == 0) continue;
      const std::size_t pixel = cursor.pixel();
      // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a run with steps has a filter.
      const auto shift = static_cast<int>(filter.first[pixel] - strip.source_begin - starts[pixel]);
      write(filter, pixel, shift, shape.vector_bytes, record + shape.vector_bytes + at);
      if (run.scaled) {
        std::memcpy(record + run.record_bytes - shape.vector_bytes + at, filter.scales + pixel,
                    sizeof(float));
      }
    }
  }
}

}  // namespace

std::optional<ShuffleShape> choose_shuffle(const Dimension& x, ShuffleShape shape) {
  if (shape.window_bytes == 0) return std::nullopt;
  const int steps = std::max(shape.least_steps, steps_for(shape, x.width()));
  // Beyond the cache, a table may not outgrow what axis_taps() has allowed for.
  const double most_bytes =
      std::max(0x1p21, 16.0 * (x.width() + 1) * static_cast<double>(x.length));
  std::optional<ShuffleShape> best;
  for (const bool double_window : {false, true}) {
    for (const int steps_per_load : {steps, 4, 2, 1}) {
      shape.double_window = double_window;
      shape.steps_per_load = steps_per_load;
      if (steps_per_load > steps || slack_of(shape) < 0) continue;
      if (shape.sliding && (steps_per_load != 1 || !fills_vectors(x, shape))) continue;
      const double groups = groups_in_row(x, shape);
      shape.cycles = groups * group_cycles(shape, steps);
      shape.table_bytes = groups * (steps + 1) * shape.vector_bytes;
      if (shape.table_bytes <= most_bytes && (!best || shape.cycles < best->cycles)) best = shape;
    }
  }
  return best;
}

ShuffleTable::ShuffleTable(const Nest& nest, const Tiling& tiling, const ShuffleShape& shape,
                           const PassWeights* weights, bool scaled) {
  const AxisTaps& taps = *nest.x.taps;
  std::vector<std::vector<std::int32_t>> starts;
  std::ptrdiff_t record_bytes = 0;
  for (std::int64_t index = 0; index < tiling.strips(); ++index) {
    const Span strip = tiling.strip(index);
    const auto counts = taps.count.begin() + (weights != nullptr ? strip.begin : 0);
    int width = weights != nullptr ? *std::max_element(counts, counts + strip.count) : 1;
    // Each step must start within the strip, since what lies past it may not be finite, or be
    // there.
    const int least_width = (shape.least_steps - 1) * shape.taps_per_step + 1;
    width = std::max(width, std::min(least_width, strip.source_count));
    const int steps = steps_for(shape, width);
    ShuffleRun run{.record_bytes = (1 + steps + (scaled ? 1 : 0)) * shape.vector_bytes,
                   .steps = steps,
                   .steps_per_load = shape.steps_per_load,
                   .step_bytes = shape.taps_per_step * shape.channels * shape.sample_bytes,
                   .double_window = shape.double_window,
                   .scaled = scaled,
                   .in_order = picks_in_order(shape)};
    Cursor cursor(starts.emplace_back(padded_starts(taps, strip, width)), shape.channels);
    bool whole_vectors = true;
    for (std::int32_t target = 0; !cursor.done(); ++run.group_count) {
      whole_vectors = whole_vectors && target == run.group_count * shape.vector_bytes;
      const Cursor::Group group = cursor.take_group(lanes_of(shape), slack_of(shape));
      groups_.push_back({static_cast<std::int32_t>(group.sample * shape.sample_bytes), target});
      target += group.lanes * shape.lane_bytes;
    }
    record_bytes += std::ptrdiff_t{run.group_count} * run.record_bytes;
    runs_.push_back(run);
    slides_.push_back(shape.sliding && steps == shape.least_steps && whole_vectors);
  }

  records_.resize(static_cast<std::size_t>(record_bytes + kCacheLine));
  std::byte* records = align_to_line(records_.data());
  const ShuffleGroup* groups = groups_.data();
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    const Span strip = tiling.strip(static_cast<std::int64_t>(index));
    ShuffleRun& run = runs_[index];
    run.groups = groups;
    run.records = records;
    write_records(shape, run, strip, starts[index],
                  weights != nullptr ? weights->filter(strip.begin, strip.count) : RowFilter{},
                  records);
    groups += run.group_count;
    records += std::ptrdiff_t{run.group_count} * run.record_bytes;
  }
}

std::size_t ShuffleTable::bytes() const {
  return runs_.size() * sizeof(ShuffleRun) + groups_.size() * sizeof(ShuffleGroup) +
         records_.size();
}

}  // namespace halfpixel::cpu
