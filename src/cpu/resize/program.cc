#include "cpu/resize/program.h"

#include <algorithm>
#include <atomic>

#include "core/output_map.h"
#include "core/parallel.h"

namespace halfpixel::cpu {
namespace {

// Threads take runs of neighbouring tiles: few enough to stream through memory, and enough to even
// out a slow thread or a hard patch of data.
constexpr std::int64_t kRunsPerThread = 16;

// A lone tap has weight 1, and an integer is its own rounding.
bool only_copies(const ResizeSpec& spec, const Nest& nest) {
  return copies_elements(spec) || (spec.keeps_encoding() && facts_of(spec.input_type).is_int() &&
                                   std::ranges::all_of(nest.all_taps(), [](const AxisTaps* taps) {
                                     return taps->width == 1;
                                   }));
}

}  // namespace

ResizeProgram::ResizeProgram(const ResizeSpec& spec, const TensorLayout& input,
                             const TensorLayout& output)
    : taps_(spec.axes.size()) {
  Planning planning = Planning::current();
  if (std::ranges::find(output.shape, 0) != output.shape.end()) return;
  bool reads_input = true;
  for (std::size_t axis = 0; axis < taps_.size(); ++axis) {
    if (!spec.axes[axis].resized) continue;
    reads_input = taps_[axis].emplace(axis_taps(spec, axis)).size() > 0 && reads_input;
  }
  if (spec.transformation == CoordinateTransformation::tf_crop_and_resize) {
    extrapolation_.emplace(output, taps_, spec.extrapolation_value,
                           map_between({}, spec.output_quantization));
  }
  if (!reads_input) return;

  nest_ = make_nest(input, output, taps_);
  WorkspaceLayout layout;
  const OutputMap map = map_between(spec.input_quantization, spec.output_quantization);
  method_ = only_copies(spec, nest_) ? make_copy_method(nest_, planning, layout)
                                     : make_filter_method(nest_, map, planning, layout);
  thread_bytes_ = layout.size();
  useful_threads_ = std::min(method_->tiling().count(), planning.useful_threads(method_->cycles()));
}

std::size_t ResizeProgram::table_bytes() const {
  std::size_t bytes = (nest_.needed_rows.size() + nest_.row_places.size()) * sizeof(std::int32_t);
  for (const auto& table : taps_) bytes += table ? table->bytes() : 0;
  return method_ ? bytes + method_->table_bytes() + method_->tiling().bytes() : bytes;
}

int ResizeProgram::threads(const Execution& execution) const {
  return static_cast<int>(std::min<std::int64_t>(thread_limit(execution), useful_threads_));
}

std::size_t ResizeProgram::workspace_bytes(const Execution& execution) const {
  const std::ptrdiff_t bytes = threads(execution) * thread_bytes_;
  return static_cast<std::size_t>(bytes == 0 ? 0 : bytes + kCacheLine);
}

ResizeStatistics ResizeProgram::run(const std::byte* input, std::byte* output, std::byte* workspace,
                                    const Execution& execution) const {
  const int count = threads(execution);
  if (extrapolation_) extrapolation_->fill(output);
  if (!method_) return {};
  const Tiling& tiling = method_->tiling();
  const std::int64_t run_length =
      count == 1 ? tiling.count() : divide_up(tiling.count(), count * kRunsPerThread);
  std::atomic<std::int64_t> next{0}, recomputed{0}, settled{0};
  parallel_for(execution, count, [&](int thread) {
    const Worker worker{
        thread_bytes_ == 0 ? nullptr : align_to_line(workspace) + thread * thread_bytes_,
        input + nest_.input_end};
    ResizeStatistics statistics;
    for (std::int64_t index = 0;
         (index = next.fetch_add(run_length, std::memory_order_relaxed)) < tiling.count();) {
      for (const std::int64_t end = std::min(index + run_length, tiling.count()); index < end;
           ++index) {
        method_->run(worker, tiling.tile(index, input, output), statistics);
      }
    }
    recomputed += statistics.recomputed;
    settled += statistics.settled;
  });
  return {recomputed, settled};
}

}  // namespace halfpixel::cpu
