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

// Calls visit(lane, scale, zero point's code) for each element of a whole group.
template <class Visit>
HALFPIXEL_DEVICE void for_each_lane(const QuantizeJob& job, std::uint32_t first,
                                    const Visit& visit) {
  Offsets offsets;
  float scale = 0;
  std::uint32_t zero_code = 0;
  HALFPIXEL_UNROLLED
  for (std::uint32_t lane = 0; lane < kGroup; ++lane) {
    if (lane == 0 || job.sharing == Sharing::apart) {
      offsets = offsets_of(job, first + lane);
    } else {
      offsets.scale += job.scale.strides[0];
      offsets.zero_point += job.zero_point.strides[0];
    }
    if (lane == 0 || job.sharing != Sharing::same) {
      scale = value_of(job.scale.format, code_at(job.scale, offsets.scale));
      zero_code = code_at(job.zero_point, offsets.zero_point);
    }
    visit(lane, scale, zero_code);
  }
}

template <ElementType kInput, bool kSmallFloat>
struct DenseQuantize {
  HALFPIXEL_DEVICE static void run(const QuantizeJob& job, Thread thread) {
    const std::uint32_t first = thread.index() * kGroup;
    if (first >= job.end) return;
    using Group = Vector<Code<kInput>, kGroup>;
    const auto x = load<Group>(job.input.data + thread.index() * sizeof(Group));
    const int bits = job.result.format.stored_bits;
    std::uint64_t codes = 0;
    for_each_lane(job, first, [&](std::uint32_t lane, float scale, std::uint32_t zero_code) {
      const float value = float_value<kInput>(x.lanes[lane]);
      codes |= std::uint64_t{quantize_single<kSmallFloat>(job, value, scale, zero_code)}
               << (lane * bits);
    });
    const int bytes = bits >> 1;
    store_bytes(job.output + std::int64_t{thread.index()} * bytes, bytes, codes);
  }
};

template <ElementType kOutput, bool kSmallFloat>
struct DenseDequantize {
  HALFPIXEL_DEVICE static void run(const QuantizeJob& job, Thread thread) {
    const std::uint32_t first = thread.index() * kGroup;
    if (first >= job.end) return;
    const int bits = job.input.format.stored_bits;
    const int bytes = bits >> 1;
    const std::uint64_t codes =
        load_bytes(job.input.data + std::int64_t{thread.index()} * bytes, bytes);
    Vector<Code<kOutput>, kGroup> y;
    for_each_lane(job, first, [&](std::uint32_t lane, float scale, std::uint32_t zero_code) {
      const auto code = static_cast<std::uint32_t>(codes >> (lane * bits));
      y.lanes[lane] = dequantize_single<kOutput, kSmallFloat>(job, code, scale, zero_code);
    });
    store(job.output + thread.index() * sizeof y, y);
  }
};

// Any types and strides, and a last group that is short.
struct AnyLinear {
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

template <template <ElementType, bool> class Kernel, class Visitor>
void with_dense_kernel(const Format& reals, const Format& codes, const Visitor& visitor) {
  for_each_of<ElementType::float32, ElementType::float16, ElementType::bfloat16>(
      [&]<ElementType kType>() {
        if (reals.type != kType) return;
        if (codes.family == Format::Family::integer) {
          visitor.template operator()<Kernel<kType, false>>();
        } else {
          visitor.template operator()<Kernel<kType, true>>();
        }
      });
}

// Calls visitor.operator()<Kernel>() with the job's kernel.
template <class Visitor>
void with_kernel(const QuantizeJob& job, const Visitor& visitor) {
  if (!job.dense) {
    visitor.template operator()<AnyLinear>();
  } else if (job.dequantizes) {
    with_dense_kernel<DenseDequantize>(job.result.format, job.input.format, visitor);
  } else {
    with_dense_kernel<DenseQuantize>(job.input.format, job.result.format, visitor);
  }
}

}  // namespace halfpixel::cuda
