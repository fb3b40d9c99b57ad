#include "operators/resize/cpu/program.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/parallel.h"
#include "operators/resize/output_map.h"

namespace halfpixel::cpu {
namespace {

// Threads take runs of neighbouring tiles: few enough to stream through memory, and enough to even
// out a slow thread or a hard patch of data.
constexpr std::int64_t kRunsPerThread = 16;

// Tiles may cost this many times what exact passes would, as planned or through hard data.
constexpr double kPatience = 2;
// Exact passes need workspace, so they stand by only if tiles could cost this many times as much.
constexpr double kWorstWithoutStandby = 8;

ResizeProgram::Tables whole_tables(const ResizeSpec& spec, const TensorLayout& output) {
  ResizeProgram::Tables tables(spec.axes.size());
  if (std::ranges::find(output.shape, 0) != output.shape.end()) return tables;
  for (std::size_t axis = 0; axis < tables.size(); ++axis) {
    if (spec.axes[axis].resized) tables[axis] = axis_taps(spec, axis);
  }
  return tables;
}

int threads_for(const Execution& execution, std::int64_t useful) {
  return static_cast<int>(std::min<std::int64_t>(thread_limit(execution), useful));
}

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
    : ResizeProgram(spec, input, output, whole_tables(spec, output)) {}

ResizeProgram::ResizeProgram(const ResizeSpec& spec, const TensorLayout& input,
                             const TensorLayout& output, Tables tables)
    : taps_(std::move(tables)) {
  Planning planning = Planning::current();
  if (std::ranges::find(output.shape, 0) != output.shape.end()) return;
  if (spec.transformation == CoordinateTransformation::tf_crop_and_resize) {
    extrapolation_.emplace(output, taps_, spec.extrapolation_value,
                           map_between({}, spec.output_quantization));
  }
  if (std::ranges::any_of(taps_, [](const auto& taps) { return taps && taps->size() == 0; }))
    return;

  nest_ = make_nest(input, output, taps_);
  WorkspaceLayout layout;
  const OutputMap map = map_between(spec.input_quantization, spec.output_quantization);
  method_ = only_copies(spec, nest_) ? make_copy_method(nest_, planning, layout)
                                     : make_filter_method(nest_, map, planning, layout);
  thread_bytes_ = layout.size();
  useful_threads_ = std::min(method_->tiling().count(), planning.useful_threads(method_->cycles()));
  weigh_exact_passes(map, planning);
}

void ResizeProgram::weigh_exact_passes(const OutputMap& map, const Planning& planning) {
  const Effort effort = method_->effort();
  if (effort.worst() <= kPatience * ExactPasses::kLeastCycles || nest_.all_taps().empty()) return;
  const ExactPasses& exact = exact_.emplace(nest_, map);
  useful_exact_threads_ = std::min(exact.most_threads(), planning.useful_threads(exact.cycles()));
  const double each_output = exact.cycles() / static_cast<double>(nest_.outputs());
  if (effort.planned > kPatience * each_output) {
    method_.reset();
    thread_bytes_ = 0;
  } else if (effort.worst() < kWorstWithoutStandby * each_output) {
    exact_.reset();
  }
}

std::size_t ResizeProgram::table_bytes() const {
  std::size_t bytes = (nest_.needed_rows.size() + nest_.row_places.size()) * sizeof(std::int32_t);
  for (const auto& table : taps_) bytes += table ? table->bytes() : 0;
  return method_ ? bytes + method_->table_bytes() + method_->tiling().bytes() : bytes;
}

std::size_t ResizeProgram::workspace_bytes(const Execution& execution) const {
  const std::ptrdiff_t bytes =
      std::max(threads_for(execution, useful_threads_) * thread_bytes_,
               exact_ ? exact_->workspace_bytes(threads_for(execution, useful_exact_threads_)) : 0);
  return static_cast<std::size_t>(bytes == 0 ? 0 : bytes + kCacheLine);
}

ResizeStatistics ResizeProgram::run(const std::byte* input, std::byte* output, std::byte* workspace,
                                    const Execution& execution) const {
  if (extrapolation_) extrapolation_->fill(output);
  if (method_) {
    if (const auto statistics = run_tiles(input, output, workspace, execution)) return *statistics;
  }
  if (!exact_) return {};
  const int count = threads_for(execution, useful_exact_threads_);
  const auto bytes = static_cast<std::size_t>(exact_->workspace_bytes(count));
  exact_->run(input, output, {align_to_line(workspace), bytes}, count, execution);
  return {.settled = nest_.outputs()};
}

std::optional<ResizeStatistics> ResizeProgram::run_tiles(const std::byte* input, std::byte* output,
                                                         std::byte* workspace,
                                                         const Execution& execution) const {
  const int count = threads_for(execution, useful_threads_);
  const Effort effort = method_->effort();
  const Tiling& tiling = method_->tiling();
  const std::int64_t run_length =
      count == 1 ? tiling.count() : divide_up(tiling.count(), count * kRunsPerThread);
  std::atomic<std::int64_t> next{0}, recomputed{0}, settled{0};
  std::atomic<bool> abandoned{false};
  parallel_for(execution, count, [&](int thread) {
    Worker worker{thread_bytes_ == 0 ? nullptr : align_to_line(workspace) + thread * thread_bytes_,
                  input + nest_.input_end};
    if (exact_) worker.patience = kPatience * exact_->cycles() / count;
    ResizeStatistics statistics;
    for (std::int64_t index = 0;
         (index = next.fetch_add(run_length, std::memory_order_relaxed)) < tiling.count();) {
      for (const std::int64_t end = std::min(index + run_length, tiling.count()); index < end;
           ++index) {
        method_->run(worker, tiling.tile(index, input, output), statistics);
        if (effort.added_by(statistics) > worker.patience) abandoned = true;
        if (abandoned.load(std::memory_order_relaxed)) return;
      }
    }
    recomputed += statistics.recomputed;
    settled += statistics.settled;
  });
  if (abandoned) return std::nullopt;
  return ResizeStatistics{recomputed, settled};
}

}  // namespace halfpixel::cpu
