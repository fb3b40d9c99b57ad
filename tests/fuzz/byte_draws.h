// Makes the property tests' choices from a fuzzer's bytes. Past the last, each is the plainest.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <span>

#include "support/kernel_runs.h"

namespace halfpixel::test {

// Aborts with the message if the check fails. Returns what libFuzzer expects.
int check_with_bytes(std::span<const std::uint8_t> bytes, testing::AssertionResult (*check)());

std::uint64_t draw_bits();

// Puts the fuzzer's own bytes in a run of the tensor's numbers. The strides may be empty.
void draw_numbers(Tensor& tensor, const Shape& strides);

// Its tasks run in turn, since real threads would make the coverage of an input vary.
RunSetting draw_setting();

}  // namespace halfpixel::test
