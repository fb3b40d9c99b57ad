// A call of any of the four quantizers, in one form.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "halfpixel/quantize.h"
#include "operators/quantize/quantizer.h"
#include "operators/quantize/spec.h"

namespace halfpixel {

struct QuantizerCall {
  Quantizer kind = Quantizer::quantize;
  TensorView input{};
  std::vector<TensorView> parameters{};  // As a QuantizeSpec has them; none for a dynamic one.
  QuantizeOptions options{};             // Each operator takes those that it has.
  std::int64_t levels = 0;

  // These throw Error if the call is not valid.
  [[nodiscard]] QuantizeSpec spec() const;
  // Gives what DynamicQuantizeLinear chose.
  DynamicQuantization run(void* output, const Execution& execution) const;

  [[nodiscard]] std::vector<const void*> parameter_data() const;
  [[nodiscard]] std::optional<TensorView> zero_point() const;
};

}  // namespace halfpixel
