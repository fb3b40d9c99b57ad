#include "operators/resize/cpu/shuffle_table.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "cpu/workspace.h"

namespace halfpixel::cpu {
namespace {

int lanes_of(const ShuffleShape& shape) { return shape.vector_bytes / shape.lane_bytes; }

int steps_for(const ShuffleShape& shape, int taps) {
  return shape.taps_per_step == 0 ? 0 : static_cast<int>(divide_up(taps, shape.taps_per_step));
}

bool is_split(const ShuffleShape& shape) { return shape.double_window && shape.splits; }

// How far apart, in samples, the lanes of a group may start and still read within one window.
std::int64_t slack_of(const ShuffleShape& shape) {
  const std::int64_t taps = std::max(1, shape.steps_per_load * shape.taps_per_step);
  return shape.window_bytes * (shape.double_window && !shape.splits ? 2 : 1) / shape.sample_bytes -
         1 - (taps - 1) * shape.channels;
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
    std::int64_t sample;  // The least that any lane reads; if split, any of the lower half.
    std::int64_t upper_sample;
    int lanes;
  };

  // Takes as many elements as one vector and its windows can serve.
  Group take_group(const ShuffleShape& shape) {
    if (shape.picks == Picks::in_order)
      return take_in_order(shape.folds != 0 ? shape.channels : lanes_of(shape));
    const std::int64_t slack = slack_of(shape);
    if (!is_split(shape)) return take_window(lanes_of(shape), slack);
    const int half = lanes_of(shape) / 2;
    const Group lower = take_window(half, slack);
    if (lower.lanes < half || done()) return lower;
    const Group upper = take_window(half, slack);
    return {lower.sample, upper.sample, half + upper.lanes};
  }

 private:
  Group take_in_order(int lanes) {
    const std::int64_t first = sample();
    int taken = 0;
    for (; taken < lanes && !done() && sample() == first + taken; ++taken) advance();
    return {first, first, taken};
  }

  Group take_window(int lanes, std::int64_t slack) {
    std::int64_t low = sample();
    std::int64_t high = low;
    int taken = 0;
    for (; taken < lanes && !done(); ++taken, advance()) {
      if (std::max(high, sample()) - std::min(low, sample()) > slack) break;
      low = std::min(low, sample());
      high = std::max(high, sample());
    }
    return {low, low, taken};
  }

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
    elements += cursor.take_group(shape).lanes;
  }
  return static_cast<double>(x.length) * shape.channels * groups / elements;
}

bool fills_vectors(const Dimension& x, const ShuffleShape& shape) {
  for (Cursor cursor(x.taps->first, shape.channels);;) {
    const int lanes = cursor.take_group(shape).lanes;
    if (cursor.done() || lanes < lanes_of(shape)) return cursor.done();
  }
}

Work group_work(const ShuffleShape& shape, int steps) {
  using enum Step;
  const bool twice = shape.double_window;
  if (shape.sliding) {
    return {{twice                            ? slid_double_pick
             : shape.picks == Picks::in_order ? slid_in_order
                                              : slid_pick,
             steps}};
  }
  if (shape.picks != Picks::any)
    return {{shuffle_group, 1},
            {fold, shape.folds},
            {shape.picks == Picks::in_order ? lanes_in_order : spread_sample, steps}};
  const Step pick = shape.taps_per_step == 1 ? (twice ? double_lane_pick : lane_pick)
                                             : (twice ? double_byte_pick : byte_pick);
  const auto loads = static_cast<double>(divide_up(steps, shape.steps_per_load));
  return {{shuffle_group, 1}, {pick, steps}, {twice ? double_window : window, loads}};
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

// Gives all the lanes of each group one start. Returns the taps that they must then take.
int share_starts(const AxisTaps& taps, const Span& strip, int lanes,
                 std::vector<std::int32_t>& starts) {
  int width = 1;
  for (int begin = 0; begin < strip.count; begin += lanes) {
    const auto group = std::span(starts).subspan(begin, std::min(lanes, strip.count - begin));
    const auto first = std::span(taps.first).subspan(strip.begin + begin, group.size());
    const std::int32_t least = std::ranges::min(first);
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      width = std::max(width, first[lane] - least + taps.count[strip.begin + begin + lane]);
    }
    std::ranges::fill(group, least - static_cast<std::int32_t>(strip.source_begin));
  }
  for (std::int32_t& start : starts) start = std::min(start, strip.source_count - width);
  return width;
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

// A group is a pixel, and its taps lie side by side in the lanes.
template <class Weight>
void write_folded_records(const ShuffleShape& shape, const ShuffleRun& run, const Span& strip,
                          std::span<const std::int32_t> starts, const RowFilter& filter,
                          std::byte* record) {
  for (std::size_t pixel = 0; pixel < starts.size(); ++pixel, record += run.record_bytes) {
    for (int lane = 0; lane < lanes_of(shape); ++lane)
      write_indices(shape, lane, record + lane * sizeof(Weight));
    const Weight* weight =
        static_cast<const Weight*>(filter.weights) + pixel * filter.weight_stride;
    const std::int64_t shift = filter.first[pixel] - strip.source_begin - starts[pixel];
    for (std::int64_t tap = shift; tap < shift + filter.count[pixel]; ++tap, ++weight) {
      auto* const step =
          reinterpret_cast<Weight*>(record + (1 + (tap >> run.folds)) * shape.vector_bytes);
      std::fill_n(step + tap % (1 << run.folds) * shape.channels, shape.channels, *weight);
    }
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
    const int lower_origin = run.groups[g].source / shape.sample_bytes;
    const int upper_origin = run.groups[g].upper_source / shape.sample_bytes;
    for (int at = 0; at < end - run.groups[g].target; at += shape.lane_bytes, cursor.advance()) {
      const int origin = 2 * at < shape.vector_bytes ? lower_origin : upper_origin;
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
  const int usual_steps = std::max(shape.least_steps, steps_for(shape, x.width()));
  // Beyond the cache, a table may not outgrow what axis_taps() has allowed for.
  const double most_bytes =
      std::max(0x1p21, 16.0 * (x.width() + 1) * static_cast<double>(x.length));
  std::optional<ShuffleShape> best;
  const auto consider = [&](int steps) {
    if (shape.steps_per_load > steps || slack_of(shape) < 0) return;
    if (shape.sliding && (shape.steps_per_load != 1 || !fills_vectors(x, shape))) return;
    const double groups = groups_in_row(x, shape);
    shape.work = groups * group_work(shape, steps);
    shape.cycles = shape.work.cycles(prices_for(shape.vector_bytes));
    const double table_bytes = groups * (steps + 1) * shape.vector_bytes;
    if (table_bytes <= most_bytes && (!best || shape.cycles < best->cycles)) best = shape;
  };
  for (const bool double_window : {false, true}) {
    for (const int steps_per_load : {usual_steps, 4, 2, 1}) {
      shape.double_window = double_window;
      shape.steps_per_load = steps_per_load;
      consider(usual_steps);
    }
  }
  if (shape.taps_per_step != 1) return best;
  shape.double_window = false;
  if (shape.channels > 1) {
    shape.picks = Picks::in_order;
    consider(usual_steps);
  } else if (!shape.sliding && x.step() < 1) {
    shape.picks = Picks::first;
    consider(usual_steps + static_cast<int>(std::ceil((lanes_of(shape) - 1) * x.step())));
  }
  shape.picks = Picks::in_order;
  for (shape.folds = 1; !shape.sliding && shape.channels << shape.folds <= lanes_of(shape);
       ++shape.folds) {
    consider(static_cast<int>(divide_up(x.width(), 1 << shape.folds)));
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
    int folds = shape.folds;
    while (round_up(width, 1 << folds) > strip.source_count) --folds;
    width = static_cast<int>(round_up(width, 1 << folds));
    starts.push_back(padded_starts(taps, strip, width));
    if (shape.picks == Picks::first)
      width = share_starts(taps, strip, lanes_of(shape), starts.back());
    const int steps = steps_for(shape, width >> folds);
    ShuffleRun run{
        .record_bytes = (1 + steps + (scaled ? 1 : 0)) * shape.vector_bytes,
        .steps = steps,
        .steps_per_load = shape.steps_per_load,
        .step_bytes = (shape.taps_per_step << folds) * shape.channels * shape.sample_bytes,
        .double_window = shape.double_window,
        .scaled = scaled,
        .picks = shape.picks,
        .folds = folds};
    Cursor cursor(starts.back(), shape.channels);
    bool whole_vectors = true;
    for (std::int32_t target = 0; !cursor.done(); ++run.group_count) {
      whole_vectors = whole_vectors && target == run.group_count * shape.vector_bytes;
      const Cursor::Group group = cursor.take_group(shape);
      groups_.push_back({static_cast<std::int32_t>(group.sample * shape.sample_bytes), target,
                         static_cast<std::int32_t>(group.upper_sample * shape.sample_bytes)});
      target += group.lanes * shape.lane_bytes;
      run.longest_group = std::max(run.longest_group, group.lanes);
    }
    record_bytes += std::ptrdiff_t{run.group_count} * run.record_bytes;
    runs_.push_back(run);
    slides_.push_back(shape.sliding && steps == shape.least_steps && whole_vectors);
  }

  groups_.emplace_back();
  records_.resize(static_cast<std::size_t>(record_bytes + kCacheLine));
  std::byte* records = align_to_line(records_.data());
  const ShuffleGroup* groups = groups_.data();
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    const Span strip = tiling.strip(static_cast<std::int64_t>(index));
    ShuffleRun& run = runs_[index];
    run.groups = groups;
    run.records = records;
    const auto write = shape.folds == 0        ? write_records
                       : shape.lane_bytes == 4 ? write_folded_records<float>
                                               : write_folded_records<double>;
    write(shape, run, strip, starts[index],
          weights != nullptr ? weights->filter(strip.begin, strip.count) : RowFilter{}, records);
    groups += run.group_count;
    records += std::ptrdiff_t{run.group_count} * run.record_bytes;
  }
}

std::size_t ShuffleTable::bytes() const {
  return runs_.size() * sizeof(ShuffleRun) + groups_.size() * sizeof(ShuffleGroup) +
         records_.size();
}

}  // namespace halfpixel::cpu
