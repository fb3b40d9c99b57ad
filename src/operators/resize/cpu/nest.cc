#include "operators/resize/cpu/nest.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "core/layout.h"

namespace halfpixel::cpu {
namespace {

// More than this many channels make a row by themselves.
constexpr std::int64_t kMostChannels = 512;
// The most samples that one pixel may read within an image. A dimension that would pass it goes
// outside, where its taps are taken one at a time, so that buffers stay small.
constexpr std::int64_t kMostSamples = std::int64_t{1} << 16;

bool resized(const Dimension& dimension) { return dimension.taps != nullptr; }

int count_of(const AxisTaps& taps, std::size_t j) { return taps.count.empty() ? 1 : taps.count[j]; }

Span span_of(const AxisTaps* taps, const std::int32_t* first, std::int64_t begin, int count) {
  if (taps == nullptr) return {begin, begin, count, count};
  std::int32_t low = first[begin];
  std::int32_t high = low;
  for (std::int64_t j = begin; j < begin + count; ++j) {
    low = std::min(low, first[j]);
    high = std::max(high, first[j] + count_of(*taps, static_cast<std::size_t>(j)));
  }
  return {begin, low, count, high - low};
}

void assign_roles(std::vector<Dimension> rest, Nest& nest) {
  const auto take = [&](Dimension& role, const auto& suits) {
    const auto found = std::ranges::find_if(rest, suits);
    if (found == rest.end()) return false;
    role = *found;
    rest.erase(found);
    return true;
  };
  if (rest.size() > 1) {
    take(nest.channel, [&](const Dimension& each) {
      return &each == rest.data() && !resized(each) && each.length <= kMostChannels;
    });
  }
  const auto fits = [&](const Dimension& each) {
    return nest.channel.length * nest.x.width() * each.width() <= kMostSamples;
  };
  take(nest.x, fits);
  if (!take(nest.y, [&](const Dimension& each) { return resized(each) && fits(each); })) {
    take(nest.y, fits);
  }
  for (const Dimension& each : rest) (resized(each) ? nest.outer : nest.batch).push_back(each);
}

void list_needed_rows(const AxisTaps& taps, Nest& nest) {
  const auto end = [&](std::size_t j) { return taps.first[j] + count_of(taps, j); };
  bool skips = false;
  for (std::size_t j = 1; j < taps.first.size(); ++j) {
    skips = skips || taps.first[j] > end(j - 1) || taps.first[j - 1] > end(j);
  }
  if (!skips) return;
  std::vector<std::pair<std::int32_t, std::size_t>> starts;
  starts.reserve(taps.first.size());
  for (std::size_t j = 0; j < taps.first.size(); ++j) starts.emplace_back(taps.first[j], j);
  if (!std::ranges::is_sorted(starts)) std::ranges::sort(starts);
  nest.row_places.resize(starts.size());
  std::int32_t next = 0;
  for (const auto& [first, j] : starts) {
    for (next = std::max(next, first); next < end(j); ++next) nest.needed_rows.push_back(next);
    nest.row_places[j] = static_cast<std::int32_t>(nest.needed_rows.size()) - (next - first);
  }
}

}  // namespace

double bytes_of(const TensorLayout& layout) {
  double bytes = facts_of(layout.type).bytes();
  for (const std::int64_t length : layout.shape) bytes *= static_cast<double>(length);
  return bytes;
}

double Dimension::step() const {
  if (length == 1) return 1;
  return std::abs(static_cast<double>(first(length - 1) - first(0))) /
         static_cast<double>(length - 1);
}

std::int64_t Nest::images() const {
  std::int64_t count = 1;
  for (const Dimension& each : outer) count *= each.length;
  for (const Dimension& each : batch) count *= each.length;
  return count;
}

double Nest::outer_taps() const {
  double count = 1;
  for (const Dimension& each : outer) count *= each.width();
  return count;
}

std::vector<const AxisTaps*> Nest::all_taps() const {
  std::vector<const AxisTaps*> all{x.taps, y.taps};
  for (const Dimension& each : outer) all.push_back(each.taps);
  std::erase(all, nullptr);
  return all;
}

Span Nest::pixels(std::int64_t begin, int count) const {
  return span_of(x.taps, resized(x) ? x.taps->first.data() : nullptr, begin, count);
}

Span Nest::rows(std::int64_t begin, int count) const {
  return span_of(y.taps, first_rows(), begin, count);
}

const std::int32_t* Nest::first_rows() const {
  if (!resized(y)) return nullptr;
  return row_places.empty() ? y.taps->first.data() : row_places.data();
}

double Nest::row_step() const {
  if (needed_rows.empty()) return y.step();
  return static_cast<double>(needed_rows.size()) / static_cast<double>(y.length);
}

std::vector<Dimension> ordered_dimensions(const TensorLayout& input, const TensorLayout& output,
                                          std::span<const AxisTaps* const> taps) {
  const std::ptrdiff_t input_bytes = facts_of(input.type).bytes();
  const std::ptrdiff_t output_bytes = facts_of(output.type).bytes();
  std::vector<Dimension> all;
  if (part_type(input.type) != input.type) all.push_back({2, input_bytes / 2, output_bytes / 2});
  bool follow_input = bytes_of(input) > bytes_of(output);
  for (std::size_t axis = taps.size(); axis-- > 0;) {
    const AxisTaps* const table = taps[axis];
    if (table == nullptr && output.shape[axis] == 1) continue;
    all.push_back({table != nullptr ? table->size() : output.shape[axis],
                   input.strides[axis] * input_bytes, output.strides[axis] * output_bytes, table});
    follow_input = follow_input && input.strides[axis] != 0;
  }
  std::ranges::stable_sort(all, {}, [&](const Dimension& each) {
    return std::abs(follow_input ? each.input_stride : each.output_stride);
  });

  std::vector<Dimension> merged;
  for (const Dimension& each : all) {
    const auto continues = [&](const Dimension& inner) {
      return !resized(inner) && !resized(each) &&
             each.input_stride == __int128_t{inner.input_stride} * inner.length &&
             each.output_stride == __int128_t{inner.output_stride} * inner.length;
    };
    if (!merged.empty() && continues(merged.back())) {
      merged.back().length *= each.length;
    } else {
      merged.push_back(each);
    }
  }
  return merged;
}

std::ptrdiff_t offset_inside_crop(const TensorLayout& output,
                                  std::span<const AxisTaps* const> taps) {
  std::ptrdiff_t offset = 0;
  for (std::size_t axis = 0; axis < taps.size(); ++axis) {
    if (taps[axis] != nullptr) offset += taps[axis]->begin * output.strides[axis];
  }
  return offset * facts_of(output.type).bytes();
}

Nest make_nest(const TensorLayout& input, const TensorLayout& output,
               std::span<const std::optional<AxisTaps>> taps) {
  Nest nest;
  nest.input_type = part_type(input.type);
  nest.output_type = part_type(output.type);
  nest.input_end = byte_range(input).end;
  std::vector<const AxisTaps*> tables;
  tables.reserve(taps.size());
  for (const std::optional<AxisTaps>& each : taps) tables.push_back(each ? &*each : nullptr);
  nest.output_offset = offset_inside_crop(output, tables);
  assign_roles(ordered_dimensions(input, output, tables), nest);
  if (resized(nest.y)) list_needed_rows(*nest.y.taps, nest);

  const auto contiguous = [&](std::ptrdiff_t Dimension::* stride, int bytes, bool one_pixel) {
    return (nest.channel.length == 1 || nest.channel.*stride == bytes) &&
           (one_pixel || nest.x.*stride == nest.channel.length * bytes);
  };
  nest.contiguous_input_rows = contiguous(&Dimension::input_stride, nest.input_bytes(),
                                          nest.x.length == 1 && nest.x.width() == 1);
  nest.contiguous_output_rows =
      contiguous(&Dimension::output_stride, nest.output_bytes(), nest.x.length == 1);
  return nest;
}

}  // namespace halfpixel::cpu
