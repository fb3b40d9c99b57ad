#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

// A call of any of the four quantization operators, which the caller has checked by computing its
// answer.
struct QuantizeCall {
  Operator kind = Operator::quantize;
  Elements input;
  std::vector<Elements> parameters{};  // As a QuantizeSpec has them; none for a dynamic one.
  QuantizeOptions options{};           // DequantizeLinear takes those that it has.
  std::int64_t levels = 0;
  std::optional<float> observed_scale{};
  std::optional<std::uint8_t> observed_zero_point{};
  Execution execution{};
  Uncertainty uncertainty{};
};

std::unique_ptr<Problem> quantize_problem(QuantizeCall call, Elements answer);

}  // namespace halfpixel::diagnose
