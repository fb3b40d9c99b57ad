// Runs the quantization kernels through the public plans, on poisoned buffers between guard pages.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <span>

#include "halfpixel/quantize.h"
#include "support/kernel_runs.h"
#include "support/quantize_case.h"

namespace halfpixel::test {

// Any of the four plans.
struct AnyPlan {
  using Data = std::span<const void* const>;  // Of each operand.

  TensorLayout output;
  std::function<DynamicQuantization(Data, void*, const Execution&)> run;
};

AnyPlan plan_on(const cpu::Target& target, const QuantizeCase& call, int scramble = 0);

testing::AssertionResult same_answer(const Answer& actual, const Answer& expected);

testing::AssertionResult target_gives(const cpu::Target& target, const QuantizeCase& call,
                                      const Answer& expected,
                                      std::span<const RunSetting> settings = kAllSettings);

// On every target that this CPU runs.
testing::AssertionResult kernels_give(const QuantizeCase& call, const Answer& expected,
                                      std::span<const RunSetting> settings = kAllSettings);

// For a vector with one value of each parameter. Kernels differ by how often a parameter changes,
// so the values are also repeated for each block and for each element, and packed both ways.
testing::AssertionResult every_form_gives(const QuantizeCase& call, const Answer& expected);
testing::AssertionResult every_form_matches_reference(const QuantizeCase& call);

}  // namespace halfpixel::test
