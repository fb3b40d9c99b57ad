// A quantization operator prepared for the CPU.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "halfpixel/execution.h"
#include "operators/quantize/spec.h"

namespace halfpixel::cpu {

class QuantizeProgram {
 public:
  // The output must have its strides. A packed tensor must be dense and row-major.
  QuantizeProgram(const QuantizeSpec& spec, const TensorLayout& output);
  ~QuantizeProgram();
  QuantizeProgram(const QuantizeProgram&) = delete;
  QuantizeProgram& operator=(const QuantizeProgram&) = delete;

  // `parameters` has the data of each of the spec's.
  void run(const std::byte* input, std::span<const void* const> parameters, std::byte* output,
           const Execution& execution) const;

  // Q5's scale and zero point, for a float32 input.
  [[nodiscard]] DynamicQuantization choose_quantization(const std::byte* input,
                                                        const Execution& execution) const;

 private:
  class Walk;
  std::unique_ptr<const Walk> walk_;  // Null for an empty tensor.
};

}  // namespace halfpixel::cpu
