#include "cuda/quantize_program.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>

#include "cuda/kernels/quantize_job.h"
#include "operators/quantize/cpu/kernel_choice.h"

namespace halfpixel::cuda {
namespace {

void describe_small_float(const TypeFacts& type, Format& format) {
  const std::int32_t per_binade = 1 << (type.precision - 1);
  format.family = Format::Family::small_float;
  format.specials = type.specials;
  format.nan = format.sign - 1;
  format.highest = static_cast<std::int32_t>(format.sign) - 1;
  if (type.specials == Specials::nan_on_top) --format.highest;
  if (type.specials == Specials::nan_for_minus_zero) format.nan = format.sign;
  if (type.specials == Specials::ieee) {
    format.highest -= per_binade;
    format.nan = format.sign - per_binade / 2;
  }
  format.dropped_bits = 24 - type.precision;
  format.rebias = static_cast<std::uint32_t>(126 + type.min_exponent) << 23;
  format.least_normal = std::ldexp(1.0F, type.min_exponent);
  format.inverse_unit = std::ldexp(1.0F, type.precision - 1 - type.min_exponent);
}

Format format_of(ElementType type, Packing packing) {
  const TypeFacts facts = facts_of(type);
  Format format{.type = type,
                .bits = facts.bits,
                .stored_bits = is_packed(type, packing) ? facts.bits : 8 * facts.bytes(),
                .mask = static_cast<std::uint32_t>(low_ones(facts.bits))};
  if (facts.kind != Kind::unsigned_int) format.sign = format.mask / 2 + 1;
  if (facts.is_int()) {
    format.family = Format::Family::integer;
    format.lowest = static_cast<std::int32_t>(facts.lowest());
    format.highest = static_cast<std::int32_t>(facts.highest());
  } else if (type == ElementType::float8e8m0) {
    format.family = Format::Family::power_of_two;
  } else if (facts.is_small_float()) {
    describe_small_float(facts, format);
  }
  return format;
}

struct LinearAxis {
  std::int64_t length = 1;
  std::int64_t block = 1;
  std::int64_t input = 0, output = 0, scale = 0, zero_point = 0;  // Strides.

  [[nodiscard]] bool continues(const LinearAxis& inner) const {
    const auto follows = [&](std::int64_t LinearAxis::* stride) {
      return this->*stride == Int128{inner.*stride} * inner.length;
    };
    return block == 1 && inner.block == 1 && follows(&LinearAxis::input) &&
           follows(&LinearAxis::output) && follows(&LinearAxis::scale) &&
           follows(&LinearAxis::zero_point);
  }
};

// In the output's memory order, innermost first, with neighbours merged. There is at least one.
std::vector<LinearAxis> ordered_axes(const QuantizeSpec& spec, const TensorLayout& output) {
  const ParameterSpec& scale = spec.parameters.front();
  std::vector<LinearAxis> all;
  for (std::size_t axis = 0; axis < output.shape.size(); ++axis) {
    if (output.shape[axis] == 1) continue;
    all.push_back({output.shape[axis], scale.blocks[axis], spec.input.strides[axis],
                   output.strides[axis], scale.strides[axis],
                   spec.parameters.size() > 1 ? spec.parameters[1].strides[axis] : 0});
  }
  std::ranges::sort(all, {}, [](const LinearAxis& each) { return std::abs(each.output); });
  std::vector<LinearAxis> merged;
  for (const LinearAxis& each : all) {
    if (!merged.empty() && each.continues(merged.back())) {
      merged.back().length *= each.length;
    } else {
      merged.push_back(each);
    }
  }
  if (merged.empty()) merged.emplace_back();
  return merged;
}

Sharing sharing_of(const std::vector<LinearAxis>& axes) {
  const LinearAxis& first = axes.front();
  if (axes.size() > 1 && first.length % kGroup != 0) return Sharing::apart;
  if ((first.scale == 0 && first.zero_point == 0) || first.block % kGroup == 0) {
    return Sharing::same;
  }
  return first.block == 1 ? Sharing::along_first_axis : Sharing::apart;
}

void describe_axes(const std::vector<LinearAxis>& axes, QuantizeJob& job) {
  std::int64_t count = 1;
  for (const LinearAxis& each : axes) {
    const int axis = job.axes++;
    job.lengths[axis] = Divisor(each.length);
    job.input.strides[axis] = each.input;
    job.result.strides[axis] = each.output;
    job.scale.strides[axis] = each.scale;
    job.zero_point.strides[axis] = each.zero_point;
    if (each.block > 1) {
      job.blocked_axis = axis;
      job.block_size = Divisor(each.block);
    }
    job.dense = job.dense && each.input == count && each.output == count;
    count *= each.length;
  }
  job.end = static_cast<std::uint32_t>(count);
  job.sharing = sharing_of(axes);
}

// Finds the longest walk that keeps a group's parameters, and leaves work for all the threads.
void choose_steps(const std::vector<LinearAxis>& axes, std::int64_t threads, QuantizeJob& job) {
  constexpr std::int64_t kEachBlock = std::int64_t{kGroup} * kBlockThreads;
  const std::int64_t most = std::min<std::int64_t>(job.end / kGroup / threads, kMostSteps);
  const auto offer = [&](std::int64_t steps, std::int64_t step) {
    if (steps <= job.steps) return;
    job.steps = static_cast<std::uint32_t>(steps);
    job.step_groups = Divisor(step / kGroup);
  };
  std::int64_t inner = 1;
  for (const LinearAxis& each : axes) {
    const bool constant = each.scale == 0 && each.zero_point == 0;
    if (constant && &each == &axes.back()) {
      const std::int64_t unit = std::lcm(inner, std::int64_t{kGroup});
      const std::int64_t step = (kEachBlock + unit - 1) / unit * unit;
      offer(std::min(most, job.end / step), step);
    }
    const std::int64_t run = constant ? each.length : std::gcd(each.block, each.length);
    for (std::int64_t steps = most; steps > 1; --steps) {
      if (run % steps == 0 && run / steps * inner % kGroup == 0) offer(steps, run / steps * inner);
    }
    inner *= each.length;
  }
}

// Whether each group is one aligned load or store. Three bytes never are.
bool holds_vectors(const void* data, const Format& format) {
  return format.stored_bits != 6 && is_aligned(data, format.stored_bits * kGroup / 8);
}

void launch(Device& device, QuantizeJob job, bool dense, std::uint32_t begin, std::uint32_t end,
            Stream stream) {
  if (begin == end) return;
  job.dense = dense;
  job.begin = begin;
  job.end = end;
  std::uint32_t threads = (end - begin + kGroup - 1) / kGroup;
  if (dense) {
    const std::uint32_t span = job.steps * job.step_groups.value();
    threads = (threads + span - 1) / span * job.step_groups.value();
  }
  job.blocks = (threads + kBlockThreads - 1) / kBlockThreads;
  device.launch(job, stream);
}

void bind(Parameter parameter, Operand& operand) {
  if (parameter.on_host) {
    std::memcpy(&operand.code, parameter.data, facts_of(operand.format.type).bytes());
  } else {
    operand.data = static_cast<const std::byte*>(parameter.data);
  }
}

}  // namespace

QuantizeProgram::QuantizeProgram(Device& device, const LinearLayouts& layouts,
                                 const QuantizeOptions& options)
    : device_(device), name_("quantize_linear") {
  prepare(read_quantize(layouts.input, layouts.scale, layouts.zero_point, options), layouts,
          options.like);
}

QuantizeProgram::QuantizeProgram(Device& device, const LinearLayouts& layouts,
                                 const DequantizeOptions& options)
    : device_(device), name_("dequantize_linear") {
  prepare(read_dequantize(layouts.input, layouts.scale, layouts.zero_point, options), layouts,
          options.like);
}

QuantizeProgram::~QuantizeProgram() = default;

void QuantizeProgram::prepare(const QuantizeSpec& spec, const LinearLayouts& layouts,
                              const std::optional<Convention>& like) {
  output_ = checked_output(name_, {spec.output_type, spec.input.shape, layouts.output_strides},
                           like, spec.packing);
  input_footprint_ = {spec.input, spec.packing};
  output_footprint_ = {output_, spec.packing};
  scale_footprint_ = {with_strides(layouts.scale, name_), spec.packing};
  if (layouts.zero_point) {
    zero_point_footprint_.emplace(with_strides(*layouts.zero_point, name_), spec.packing);
  }
  if (std::ranges::find(output_.shape, 0) != output_.shape.end()) return;

  const std::vector<LinearAxis> axes = ordered_axes(spec, output_);
  if (std::ssize(axes) > kMostQuantizeAxes) {
    refuse_uncovered(name_, "more than " + std::to_string(kMostQuantizeAxes) +
                                " axes that are not contiguous with one another");
  }
  job_ = std::make_unique<QuantizeJob>();
  QuantizeJob& job = *job_;
  job.dequantizes = spec.operation == QuantizeSpec::Operation::dequantize;
  job.input.format = format_of(spec.input.type, spec.packing);
  job.result.format = format_of(spec.output_type, spec.packing);
  job.scale.format = format_of(layouts.scale.type, spec.packing);
  job.zero_point.format = job.dequantizes ? job.input.format : job.result.format;
  job.exact_quotient = !spec.precision;
  job.precision = spec.precision.value_or(ElementType::float64);
  job.saturate = spec.saturate;
  job.dense = spec.input.type != ElementType::int32 && !cpu::needs_float64(spec);
  describe_axes(axes, job);
  choose_steps(axes, device_.threads(), job);
}

void QuantizeProgram::run(const void* input, Parameter scale, Parameter zero_point, void* output,
                          Stream stream) const {
  const Buffer destination{"the output", output_footprint_, output};
  check_buffer(name_, destination);
  check_input(name_, {"the input", input_footprint_, input}, destination);
  if (!scale.on_host) check_input(name_, {"the scale", scale_footprint_, scale.data}, destination);
  if (!zero_point_footprint_ && zero_point.data != nullptr) {
    throw Error(std::string(name_) + ": a zero point is given, but the plan was made without one");
  }
  if (zero_point_footprint_ && !zero_point.on_host) {
    check_input(name_, {"the zero point", *zero_point_footprint_, zero_point.data}, destination);
  }
  if (!job_) return;

  QuantizeJob job = *job_;
  job.input.data = static_cast<const std::byte*>(input);
  job.output = static_cast<std::byte*>(output);
  bind(scale, job.scale);
  bind(zero_point, job.zero_point);
  const bool dense = job.dense && holds_vectors(input, job.input.format) &&
                     holds_vectors(output, job.result.format);
  const std::uint32_t in_vectors = dense ? job.end / kGroup * kGroup : 0;
  launch(device_, job, true, 0, in_vectors, stream);
  launch(device_, job, false, in_vectors, job.end, stream);
}

}  // namespace halfpixel::cuda
