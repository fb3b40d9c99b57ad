// A quantization operator under any choices. Call it in the default floating-point environment.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "arithmetic/choices.h"
#include "halfpixel/execution.h"
#include "operators/quantize/spec.h"

namespace halfpixel::conventions {

// What DynamicQuantizeLinear finds in its input.
struct ValueRange {
  float low = 0;  // It holds 0, and NaN plays no part.
  float high = 0;
  bool has_nan = false;
};

// Making one is cheap, and any number of threads may use it. `parameters` has the data of each of
// the spec's, and a position counts elements in row-major order.
class QuantizeEvaluator {
 public:
  QuantizeEvaluator(const QuantizeSpec& spec, const Choices& choices);

  // The encoding of the output for one value, given the values of its parameters.
  [[nodiscard]] std::uint64_t bits_of(double x, std::span<const double> parameters) const;

  [[nodiscard]] std::uint64_t bits_at(const void* input, std::span<const void* const> parameters,
                                      std::int64_t position) const;

  // Empty strides mean dense and row-major. The output is packed as the spec says. It allocates
  // nothing.
  void run(const void* input, std::span<const void* const> parameters, void* output,
           const Execution& execution = {},
           const std::vector<std::int64_t>& output_strides = {}) const;

  // Whether the test holds for the parameters of every element.
  [[nodiscard]] bool all_of(std::span<const void* const> parameters,
                            const std::function<bool(std::span<const double>)>& test) const;

  // For a spec from read_dynamic_quantize(): the input's range, and Q5's scale and zero point.
  [[nodiscard]] ValueRange range_of(const void* input) const;
  [[nodiscard]] DynamicQuantization choose_quantization(const ValueRange& range) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace halfpixel::conventions
