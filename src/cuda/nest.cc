#include "cuda/nest.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "cuda/checks.h"
#include "cuda/kernels/resize_job.h"

namespace halfpixel::cuda {
namespace {

// An unchanged axis of this length has a table of under 1 MiB, which no limit on memory refuses.
constexpr std::int64_t kLongestUnchanged = 8192;

// Neighbouring threads write neighbouring outputs. An axis of length 1 may have any stride.
void sort_by_output(std::vector<cpu::Dimension>& dimensions) {
  std::ranges::stable_sort(dimensions, {}, [](const cpu::Dimension& each) {
    return std::pair{each.length == 1, std::abs(each.output_stride)};
  });
}

}  // namespace

Nest::Nest(const TensorLayout& input, const TensorLayout& output,
           std::vector<std::shared_ptr<const Axis>> axes, AxisCache& cache)
    : axes_(std::move(axes)) {
  std::vector<const AxisTaps*> taps;
  taps.reserve(axes_.size());
  for (const auto& each : axes_) taps.push_back(each.get());
  input_type = part_type(input.type);
  output_type = part_type(output.type);
  output_offset = cpu::offset_inside_crop(output, taps);

  std::vector<cpu::Dimension> all = cpu::ordered_dimensions(input, output, taps);
  sort_by_output(all);
  std::vector<cpu::Dimension> resized;
  for (cpu::Dimension& each : all) {
    if (each.taps == nullptr) {
      (&each == all.data() ? channel : batch.emplace_back()) = each;
      continue;
    }
    // So a window of any depth may read its one sample again and again.
    if (axis_of(each).samples == 1) each.input_stride = 0;
    resized.push_back(each);
  }
  if (std::ssize(resized) > kMostResizedAxes) {
    refuse_uncovered("resize", "more than " + std::to_string(kMostResizedAxes) + " resized axes");
  }

  // A thread walks down y, so an unchanged axis stands in for one that is missing.
  if (resized.empty() || (resized.size() == 1 && channel.length >= kWarpThreads)) {
    resized.insert(resized.begin(), with_taps(std::exchange(channel, {}), cache));
  }
  if (resized.size() == 1) {
    sort_by_output(batch);
    const cpu::Dimension innermost = batch.empty() ? cpu::Dimension{} : batch.front();
    if (!batch.empty()) batch.erase(batch.begin());
    resized.push_back(with_taps(innermost, cache));
  }
  x = resized[0];
  y = resized[1];
  outer.assign(resized.begin() + 2, resized.end());
  if (std::ssize(batch) > kMostBatchAxes) {
    refuse_uncovered("resize", "more than " + std::to_string(kMostBatchAxes) +
                                   " outer axes that are not contiguous with one another");
  }
}

void Nest::limit_channels(std::int64_t most) {
  if (std::ssize(batch) < kMostBatchAxes) limit(channel, most);
}

void Nest::limit(cpu::Dimension& dimension, std::int64_t most) {
  if (dimension.length <= most) return;
  std::int64_t kept = most;
  while (dimension.length % kept != 0) --kept;
  batch.insert(batch.begin(), {dimension.length / kept, dimension.input_stride * kept,
                               dimension.output_stride * kept});
  dimension.length = kept;
}

cpu::Dimension Nest::with_taps(cpu::Dimension unchanged, AxisCache& cache) {
  limit(unchanged, kLongestUnchanged);
  unchanged.taps = axes_.emplace_back(cache.unchanged(unchanged.length)).get();
  if (unchanged.length == 1) unchanged.input_stride = 0;
  return unchanged;
}

}  // namespace halfpixel::cuda
