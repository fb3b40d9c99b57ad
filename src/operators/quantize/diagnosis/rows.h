// The choices that a runtime makes in any of the four quantizers, one to a row.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "operators/last_step_rows.h"
#include "operators/misreading.h"
#include "operators/quantize/diagnosis/dynamic_choices.h"
#include "operators/quantize/quantizer.h"

namespace halfpixel::diagnose {

// All that a runtime may do otherwise.
struct QuantizeDeparture {
  conventions::Choices choices{};

  // Attributes that no convention sets, since they are the call itself.
  std::optional<std::int64_t> axis{};
  std::optional<bool> saturate{};
  std::optional<std::int64_t> levels{};
  DynamicChoices dynamic{};
  Misreading misreading = Misreading::none;

  bool operator==(const QuantizeDeparture&) const = default;
};

struct QuantizeFacts : LastStep {
  Quantizer kind = Quantizer::quantize;
  TypeFacts input{};
  std::int64_t axis = 0;
  std::vector<std::int64_t> other_axes{};  // Those that the scale's shape might also suit.
  bool saturate = true;
  std::int64_t levels = 0;
  bool input_is_zeros = false;  // Set for DynamicQuantizeLinear alone.
};

using QuantizeRow = ChoiceRow<QuantizeDeparture, QuantizeFacts>;

const std::vector<QuantizeRow>& quantize_rows();

}  // namespace halfpixel::diagnose
