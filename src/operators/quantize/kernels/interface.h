// What each instruction set provides for quantization. Kernels see contiguous elements, a byte or
// more each, and parameters as 32-bit lanes; never axes or blocks. They touch nothing outside the
// input and the output, but may read or write kSpareLanes past the end of any lanes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/element_type.h"
#include "cpu/by_type.h"

namespace halfpixel::cpu {

inline constexpr int kSpareLanes = 64;

// An element's value, which a float32 holds exactly; but an int32 keeps its own bits.
using Lane = float;

// What is the same throughout an operator.
struct QuantizeFormat {
  TypeFacts input{}, output{};
  TypeFacts precision{};  // Of the quotient; of unknown kind where that is exact (Q1).
  bool int32_scale = false;
  bool saturate = true;
  float steps = 1;  // One less than FakeQuantize's levels.
};

struct QuantizeJob {
  const std::byte* input = nullptr;
  std::byte* output = nullptr;
  std::ptrdiff_t count = 0;
  // The scale and the zero point, or the four bounds.
  std::array<const Lane*, 4> parameters{};
  // Element i reads lane i >> block_shift. If it is not 0, a block is at least a vector long.
  int block_shift = 0;
};

using QuantizeKernel = void(const QuantizeFormat&, const QuantizeJob&);

struct KernelChoice {
  QuantizeKernel* uniform = nullptr;   // Each parameter is one lane. It may be null.
  QuantizeKernel* by_block = nullptr;  // Likewise.
  QuantizeKernel* by_element = nullptr;
};

// The least and the greatest of some numbers and zero.
struct Range {
  float low = 0, high = 0;
};

struct QuantizeKernels {
  int lanes = 1;

  // Each picks for a format. With `wide`, the arithmetic is float64 and covers every format.
  KernelChoice (*quantize)(ElementType input, ElementType output, bool wide) = nullptr;
  KernelChoice (*dequantize)(ElementType input, ElementType output, bool wide) = nullptr;
  KernelChoice (*fake_quantize)(ElementType type) = nullptr;

  ByType<void(const TypeFacts&, const std::byte* from, std::ptrdiff_t count, Lane* to)> to_lanes;
  // Writes `count` lanes: `first` of the first value, and then `block` of each of the others.
  void (*repeat)(const Lane* values, std::int64_t first, std::int64_t block, std::int64_t count,
                 Lane* to) = nullptr;
  // Of float32 elements. NaN plays no part.
  void (*widen_range)(const std::byte* from, std::ptrdiff_t count, Range&) = nullptr;
};

}  // namespace halfpixel::cpu
