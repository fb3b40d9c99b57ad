// The QuantizeLinear and DequantizeLinear kernels, and their one list.
#pragma once

#include "cuda/kernels/linear.h"

namespace halfpixel::cuda {

struct Offsets {
  std::int64_t input = 0, scale = 0, zero_point = 0, output = 0;
};

HALFPIXEL_DEVICE Offsets offsets_of(const QuantizeJob& job, std::uint32_t element) {
  Offsets offsets;
  HALFPIXEL_NOT_UNROLLED
  for (int axis = 0; axis < job.axes; ++axis) {
    const std::uint32_t place = job.lengths[axis].take_digit(element);
    const std::uint32_t block =
        axis == job.blocked_axis ? job.block_size.divide(place).quotient : place;
    offsets.input += place * job.input.strides[axis];
    offsets.output += place * job.result.strides[axis];
    offsets.scale += block * job.scale.strides[axis];
    offsets.zero_point += block * job.zero_point.strides[axis];
  }
  return offsets;
}

HALFPIXEL_DEVICE std::uint64_t load_bytes(const std::byte* address, int bytes) {
  if (bytes == 4) return load<std::uint32_t>(address);
  if (bytes == 2) return load<std::uint16_t>(address);
  return bytes == 1 ? load<std::uint8_t>(address) : load<std::uint64_t>(address);
}

HALFPIXEL_DEVICE void store_bytes(std::byte* address, int bytes, std::uint64_t value) {
  if (bytes == 4) return store(address, static_cast<std::uint32_t>(value));
  if (bytes == 2) return store(address, static_cast<std::uint16_t>(value));
  return bytes == 1 ? store(address, static_cast<std::uint8_t>(value)) : store(address, value);
}

HALFPIXEL_DEVICE std::uint32_t code_at(const Operand& operand, std::int64_t offset) {
  if (operand.data == nullptr) return operand.code;
  const int bits = operand.format.stored_bits;
  if (bits >= 8) {
    return static_cast<std::uint32_t>(load_bytes(operand.data + offset * (bits >> 3), bits >> 3));
  }
  const std::byte* const address = operand.data + ((offset * bits) >> 3);
  const int skipped = static_cast<int>(offset * bits) & 7;
  std::uint32_t window = load<std::uint8_t>(address);
  if (skipped + bits > 8) window |= std::uint32_t{load<std::uint8_t>(address + 1)} << 8;
  return (window >> skipped) & operand.format.mask;
}

struct Parameters {
  float scales[kGroup];
  std::uint32_t zero_codes[kGroup];
};

HALFPIXEL_DEVICE Parameters parameters_of(const QuantizeJob& job, std::uint32_t group) {
  Parameters parameters;
  Offsets offsets;
  HALFPIXEL_UNROLLED
  for (std::uint32_t lane = 0; lane < kGroup; ++lane) {
    if (lane != 0 && job.sharing == Sharing::same) {
      parameters.scales[lane] = parameters.scales[0];
      parameters.zero_codes[lane] = parameters.zero_codes[0];
      continue;
    }
    if (lane == 0 || job.sharing == Sharing::apart) {
      offsets = offsets_of(job, group * kGroup + lane);
    } else {
      offsets.scale += job.scale.strides[0];
      offsets.zero_point += job.zero_point.strides[0];
    }
    parameters.scales[lane] = value_of(job.scale.format, code_at(job.scale, offsets.scale));
    parameters.zero_codes[lane] = code_at(job.zero_point, offsets.zero_point);
  }
  return parameters;
}

// A Converter is made from a group's parameters, and has read(job, group) and write(group, what
// was read). Several groups are read before any is written, so that their loads overlap.
template <class Converter>
struct Dense {
  static constexpr int kBlocksAtOnce = 4;

  HALFPIXEL_DEVICE static void run(const QuantizeJob& job, Thread thread) {
    constexpr std::uint32_t kAtOnce = 4;
    const std::uint32_t step = job.step_groups.value();
    const auto [span, place] = job.step_groups.divide(thread.index());
    const std::uint32_t first = span * job.steps * step + place;
    const std::uint32_t end = std::min(first + job.steps * step, job.end / kGroup);
    if (first >= end) return;
    const Converter converter(job, parameters_of(job, first));
    HALFPIXEL_NOT_UNROLLED
    for (std::uint32_t group = first; group < end; group += kAtOnce * step) {
      decltype(Converter::read(job, 0)) inputs[kAtOnce]{};
      HALFPIXEL_UNROLLED
      for (std::uint32_t i = 0; i < kAtOnce; ++i) {
        if (group + i * step < end) inputs[i] = Converter::read(job, group + i * step);
      }
      HALFPIXEL_UNROLLED
      for (std::uint32_t i = 0; i < kAtOnce; ++i) {
        if (group + i * step < end) converter.write(group + i * step, inputs[i]);
      }
    }
  }
};

// A group of codes has half as many bytes as one code has bits.
template <ElementType kInput, bool kSmallFloat>
class Quantizer {
 public:
  using Group = Vector<Code<kInput>, kGroup>;

  HALFPIXEL_DEVICE Quantizer(const QuantizeJob& job, const Parameters& parameters) : job_(job) {
    HALFPIXEL_UNROLLED
    for (std::uint32_t lane = 0; lane < kGroup; ++lane) {
      scales_[lane] = parameters.scales[lane];
      zeros_[lane] = zero_point_of<kSmallFloat>(job.result.format, parameters.zero_codes[lane]);
    }
    round_to_precision(job.precision, scales_);
  }

  HALFPIXEL_DEVICE static Group read(const QuantizeJob& job, std::uint32_t group) {
    return load<Group>(job.input.data + group * sizeof(Group));
  }

  HALFPIXEL_DEVICE void write(std::uint32_t group, const Group& x) const {
    float values[kGroup];
    HALFPIXEL_UNROLLED
    for (std::uint32_t lane = 0; lane < kGroup; ++lane) {
      values[lane] = float_value<kInput>(x.lanes[lane]);
    }
    if (job_.precision != kInput) round_to_precision(job_.precision, values);
    divide_in_single(job_, values, scales_);
    const Format& format = job_.result.format;
    std::uint32_t halves[2]{};
    HALFPIXEL_UNROLLED
    for (std::uint32_t lane = 0; lane < kGroup; ++lane) {
      halves[lane / 2] |= quantized_code(job_, values[lane], zeros_[lane])
                          << (lane % 2 * format.stored_bits);
    }
    const std::uint32_t bytes = static_cast<std::uint32_t>(format.stored_bits) / 2;
    store_bytes(job_.output + std::uint64_t{group} * bytes, static_cast<int>(bytes),
                halves[0] | std::uint64_t{halves[1]} << (2 * format.stored_bits));
  }

 private:
  const QuantizeJob& job_;
  float scales_[kGroup];
  ZeroPoint<kSmallFloat> zeros_[kGroup];
};

template <ElementType kOutput, bool kSmallFloat>
class Dequantizer {
 public:
  HALFPIXEL_DEVICE Dequantizer(const QuantizeJob& job, const Parameters& parameters) : job_(job) {
    HALFPIXEL_UNROLLED
    for (std::uint32_t lane = 0; lane < kGroup; ++lane) {
      scales_[lane] = parameters.scales[lane];
      zeros_[lane] = zero_point_of<kSmallFloat>(job.input.format, parameters.zero_codes[lane]);
    }
  }

  HALFPIXEL_DEVICE static std::uint64_t read(const QuantizeJob& job, std::uint32_t group) {
    const std::uint32_t bytes = static_cast<std::uint32_t>(job.input.format.stored_bits) / 2;
    return load_bytes(job.input.data + std::uint64_t{group} * bytes, static_cast<int>(bytes));
  }

  // The difference is exact in float32, and the product is too or is the output.
  HALFPIXEL_DEVICE void write(std::uint32_t group, std::uint64_t codes) const {
    const Format& format = job_.input.format;
    Vector<Code<kOutput>, kGroup> y;
    HALFPIXEL_UNROLLED
    for (std::uint32_t lane = 0; lane < kGroup; ++lane) {
      const auto code = static_cast<std::uint32_t>(codes >> (lane * format.stored_bits));
      y.lanes[lane] = result_code<kOutput>(difference(format, code, zeros_[lane]) * scales_[lane]);
    }
    store(job_.output + group * sizeof y, y);
  }

 private:
  const QuantizeJob& job_;
  float scales_[kGroup];
  ZeroPoint<kSmallFloat> zeros_[kGroup];
};

// Any types and strides, and a last group that is short.
struct AnyLinear {
  static constexpr int kBlocksAtOnce = 3;

  HALFPIXEL_DEVICE static void run(const QuantizeJob& job, Thread thread) {
    const std::uint32_t first = job.begin + thread.index() * kGroup;
    const int bits = job.result.format.stored_bits;
    std::uint32_t packed = 0;
    int packed_bits = 0;
    HALFPIXEL_NOT_UNROLLED
    for (std::uint32_t element = first; element < first + kGroup && element < job.end; ++element) {
      const Offsets offsets = offsets_of(job, element);
      const double x = exact_value_of(job.input.format, code_at(job.input, offsets.input));
      const double scale = exact_value_of(job.scale.format, code_at(job.scale, offsets.scale));
      const std::uint32_t zero_code = code_at(job.zero_point, offsets.zero_point);
      const std::uint32_t code = job.dequantizes ? dequantize_double(job, x, scale, zero_code)
                                                 : quantize_double(job, x, scale, zero_code);
      if (bits >= 8) {
        store_bytes(job.output + offsets.output * (bits >> 3), bits >> 3, code);
      } else {
        packed |= code << packed_bits;
        packed_bits += bits;
      }
    }
    for (int done = 0; done < packed_bits; done += 8) {
      store(job.output + ((std::int64_t{first} * bits + done) >> 3),
            static_cast<std::uint8_t>(packed >> done));
    }
  }
};

template <template <ElementType, bool> class Converter, class Visitor>
void with_dense_kernel(const Format& reals, const Format& codes, const Visitor& visitor) {
  for_each_of<ElementType::float32, ElementType::float16, ElementType::bfloat16>(
      [&]<ElementType kType>() {
        if (reals.type != kType) return;
        if (codes.family == Format::Family::integer) {
          visitor.template operator()<Dense<Converter<kType, false>>>();
        } else {
          visitor.template operator()<Dense<Converter<kType, true>>>();
        }
      });
}

// Calls visitor.operator()<Kernel>() with the job's kernel.
template <class Visitor>
void with_kernel(const QuantizeJob& job, const Visitor& visitor) {
  if (!job.dense) {
    visitor.template operator()<AnyLinear>();
  } else if (job.dequantizes) {
    with_dense_kernel<Dequantizer>(job.result.format, job.input.format, visitor);
  } else {
    with_dense_kernel<Quantizer>(job.input.format, job.result.format, visitor);
  }
}

}  // namespace halfpixel::cuda
