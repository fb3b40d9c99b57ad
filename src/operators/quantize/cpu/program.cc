#include "operators/quantize/cpu/program.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <numeric>
#include <vector>

#include "core/float_environment.h"
#include "core/layout.h"
#include "core/parallel.h"
#include "cpu/packing.h"
#include "cpu/planning.h"
#include "cpu/workspace.h"
#include "operators/quantize/cpu/kernel_choice.h"
#include "operators/quantize/cpu/parameter_reader.h"

namespace halfpixel::cpu {
namespace {

// Enough to even out a slow thread.
constexpr std::int64_t kRunsPerThread = 8;
constexpr double kCyclesPerElement = 0.5;
// On the stack, for all the parameters. A scale and a zero point can each cache 4096 values.
constexpr std::size_t kLaneBuffer = 2 * (4096 + kMostLanes + kSpareLanes);

constexpr std::array<Lane, kMostLanes + kSpareLanes> kNoZeroPoint{};

// Innermost first. Elements are visited in the memory order of the output, unless the input's is
// fixed by its packing.
std::vector<std::size_t> visiting_order(const QuantizeSpec& spec, const TensorLayout& output) {
  std::vector<std::size_t> order(output.shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (!is_packed(spec.input.type, spec.packing) && !is_packed(output.type, spec.packing)) {
    std::ranges::stable_sort(order, {},
                             [&](std::size_t axis) { return std::abs(output.strides[axis]); });
  }
  return order;
}

// Q5, step by step in float32.
DynamicQuantization quantization_of(Range range) {
  const float scale = (range.high - range.low) / 255;
  if (scale == 0) return {};
  const float zero = 0 - range.low / scale;
  return {scale, static_cast<std::uint8_t>(zero < 255 ? std::nearbyint(zero) : 255)};
}

}  // namespace

class QuantizeProgram::Walk {
 public:
  Walk(const QuantizeSpec& spec, const TensorLayout& output, const std::vector<std::size_t>& order)
      : input_(operand(spec, order, spec.input.type, spec.input.strides)),
        output_(operand(spec, order, output.type, output.strides)),
        format_(format_of(spec)),
        count_(output_.period()) {
    Planning planning = Planning::current();
    kernels_ = planning.target().quantize;
    choice_ = choose_kernels(spec, *kernels_);
    for (const ParameterSpec& each : spec.parameters) {
      parameters_.push_back(operand(spec, order, each.type, each.strides, each.blocks));
    }
    chunk_ = round_up(std::llround(planning.scrambled(kMostLanes, 6)), kPackedGroup);
    useful_threads_ =
        std::min(divide_up(count_, chunk_),
                 planning.useful_threads(static_cast<double>(count_) * kCyclesPerElement));
    const std::int64_t block = parameters_[0].row().block;
    if (choice_.by_block != nullptr && block > 1 && block >= kernels_->lanes &&
        std::has_single_bit(static_cast<std::uint64_t>(block)) &&
        std::ranges::all_of(parameters_,
                            [&](const Operand& each) { return each.row().block == block; })) {
      block_shift_ = std::countr_zero(static_cast<std::uint64_t>(block));
    }
  }

  void run(const std::byte* input, std::span<const void* const> parameters, std::byte* output,
           const Execution& execution) const {
    share_out(execution, [&](const auto& for_each_run) {
      alignas(kCacheLine) std::array<Lane, kLaneBuffer> buffer;
      const std::size_t each = buffer.size() / std::max<std::size_t>(parameters_.size(), 2);
      Readers readers;
      for (std::size_t i = 0; i < parameters_.size(); ++i) {
        readers[i] = {*kernels_, parameters_[i], parameters[i],
                      std::span(buffer).subspan(i * each, each)};
      }
      for_each_run([&](std::int64_t position, std::int64_t end) {
        while (position < end)
          position += compute(input, readers, output, position, end - position);
      });
    });
  }

  [[nodiscard]] Range range(const std::byte* input, const Execution& execution) const {
    Range whole;
    std::mutex mutex;
    share_out(execution, [&](const auto& for_each_run) {
      Range range;
      for_each_run([&](std::int64_t position, std::int64_t end) {
        for (Staged staged; position < end;) {
          const std::int64_t count =
              input_.direct() ? end - position : std::min(chunk_, end - position);
          kernels_->widen_range(contiguous(input, position, count, staged), count, range);
          position += count;
        }
      });
      const std::scoped_lock lock(mutex);
      whole = {std::min(whole.low, range.low), std::max(whole.high, range.high)};
    });
    return whole;
  }

 private:
  using Readers = std::array<ParameterReader, 4>;
  using Staged = std::array<std::byte, 4 * kMostLanes>;

  static Operand operand(const QuantizeSpec& spec, const std::vector<std::size_t>& order,
                         ElementType type, const Shape& strides, const Shape& blocks = {}) {
    std::vector<OperandAxis> axes;
    axes.reserve(order.size());
    for (const std::size_t axis : order) {
      axes.push_back({spec.input.shape[axis], strides[axis], blocks.empty() ? 1 : blocks[axis]});
    }
    return {blocks.empty() ? Operand::Role::data : Operand::Role::parameter, type,
            is_packed(type, spec.packing), axes};
  }

  // Calls work(for_each_run) on each thread, and that calls its argument with the runs it takes.
  template <class Work>
  void share_out(const Execution& execution, const Work& work) const {
    const auto threads =
        static_cast<int>(std::min<std::int64_t>(thread_limit(execution), useful_threads_));
    const std::int64_t length =
        threads == 1 ? count_ : round_up(divide_up(count_, threads * kRunsPerThread), chunk_);
    std::atomic<std::int64_t> next{0};
    parallel_for(execution, threads, [&](int /*thread*/) {
      work([&](const auto& visit) {
        for (std::int64_t at = 0;
             (at = next.fetch_add(length, std::memory_order_relaxed)) < count_;) {
          visit(at, std::min(at + length, count_));
        }
      });
    });
  }

  const std::byte* contiguous(const std::byte* input, std::int64_t position, std::int64_t count,
                              Staged& staged) const {
    if (input_.direct()) return input + position * format_.input.bytes();
    input_.gather(input, position, count, staged.data());
    return staged.data();
  }

  // Computes some of the `most` elements from a position on, and returns how many.
  std::int64_t compute(const std::byte* input, Readers& readers, std::byte* output,
                       std::int64_t position, std::int64_t most) const {
    if (!input_.direct() || !output_.direct()) most = std::min(most, chunk_);
    QuantizeJob job{.parameters = {nullptr, kNoZeroPoint.data()}};
    QuantizeKernel* const kernel = read_parameters(readers, position, most, job);
    Staged staged_input, staged_output;
    job.input = contiguous(input, position, job.count, staged_input);
    job.output =
        output_.direct() ? output + position * format_.output.bytes() : staged_output.data();
    kernel(format_, job);
    if (!output_.direct()) output_.scatter(job.output, position, job.count, output);
    return job.count;
  }

  // Picks the kernel that reads the fewest lanes, unless it would stop too soon to repay a call.
  QuantizeKernel* read_parameters(Readers& readers, std::int64_t position, std::int64_t most,
                                  QuantizeJob& job) const {
    std::array<Stretch, 4> stretches;
    std::int64_t uniform = choice_.uniform != nullptr ? most : 0;
    std::int64_t blocked =
        block_shift_ != 0 ? std::min(most, (kMostLanes / 2) << std::min(block_shift_, 20)) : 0;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      stretches[i] = parameters_[i].stretch(position);
      uniform = std::min(uniform, stretches[i].first);
      blocked = stretches[i].first == std::int64_t{1} << block_shift_
                    ? std::min(blocked, stretches[i].count)
                    : 0;
    }
    const auto take = [&](std::int64_t count) {
      job.count = output_.packed() && count < most ? count / kPackedGroup * kPackedGroup : count;
      return job.count >= std::min(most, chunk_);
    };
    const bool is_uniform = take(uniform);
    if (is_uniform || take(blocked)) {
      job.block_shift = block_shift_;
      const std::int64_t values =
          is_uniform ? 1 : divide_up(job.count, std::int64_t{1} << block_shift_);
      for (std::size_t i = 0; i < parameters_.size(); ++i) {
        job.parameters[i] = readers[i].values(stretches[i].offset, values);
      }
      return is_uniform ? choice_.uniform : choice_.by_block;
    }
    job.count = std::min(most, chunk_);
    for (std::size_t i = 0; i < parameters_.size(); ++i)
      job.parameters[i] = readers[i].lanes(position, job.count);
    return choice_.by_element;
  }

  Operand input_, output_;
  std::vector<Operand> parameters_;
  QuantizeFormat format_;
  std::int64_t count_;
  const QuantizeKernels* kernels_ = nullptr;
  KernelChoice choice_;
  std::int64_t chunk_ = 0;  // The most elements that go through a buffer at a time.
  std::int64_t useful_threads_ = 1;
  int block_shift_ = 0;  // 0 unless all the parameters have blocks that a kernel takes.
};

QuantizeProgram::QuantizeProgram(const QuantizeSpec& spec, const TensorLayout& output) {
  if (std::ranges::find(output.shape, 0) != output.shape.end()) return;
  walk_ = std::make_unique<const Walk>(spec, output, visiting_order(spec, output));
}

QuantizeProgram::~QuantizeProgram() = default;

void QuantizeProgram::run(const std::byte* input, std::span<const void* const> parameters,
                          std::byte* output, const Execution& execution) const {
  if (walk_) walk_->run(input, parameters, output, execution);
}

DynamicQuantization QuantizeProgram::choose_quantization(const std::byte* input,
                                                         const Execution& execution) const {
  const DefaultFloatEnvironment environment;
  return walk_ ? quantization_of(walk_->range(input, execution)) : DynamicQuantization{};
}

}  // namespace halfpixel::cpu
