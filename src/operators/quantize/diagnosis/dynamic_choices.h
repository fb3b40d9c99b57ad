// DynamicQuantizeLinear with other steps than Q5's.
#pragma once

#include "operation/tensor.h"
#include "operators/quantize/conventions/evaluator.h"

namespace halfpixel::diagnose {

// Where it departs from Q5 in choosing its scale and zero point.
struct DynamicChoices {
  // The scale is range·(1/255), the zero point −low·(1/scale), and the quotient x·255·(1/range).
  bool reciprocals = false;
  bool nan_enters_range = false;
  float scale_of_zeros = 1;  // In place of a scale of 0.
  std::uint8_t nan_zero_point = 255;

  bool operator==(const DynamicChoices&) const = default;
};

// `chosen` is what Q5 makes of the range.
DynamicQuantization with_choices(DynamicQuantization chosen, const conventions::ValueRange& range,
                                 const DynamicChoices& choices);

// x·255·(1/range), for each element of a float32 input.
Tensor quotients_by_reciprocal(const Tensor& input, const conventions::ValueRange& range);

}  // namespace halfpixel::diagnose
