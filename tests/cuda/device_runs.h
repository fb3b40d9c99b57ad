// Runs a case on a device and on the CPU, through the public plans, and compares all of the two
// outputs' memory.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "cuda/device.h"
#include "cuda/emulator.h"
#include "support/quantize_case.h"
#include "support/resize_case.h"

namespace halfpixel::test {

// For tests on the emulator alone.
class Emulated : public testing::Test {
 protected:
  void SetUp() override { cuda::substitute_device(&emulated_device); }
  void TearDown() override { cuda::substitute_device(nullptr); }

  Emulator emulator;
  cuda::Device emulated_device{emulator};
};

// For tests on both. It skips a GPU that is not there, unless HALFPIXEL_REQUIRE_GPU is set.
class OnDevice : public Emulated, public testing::WithParamInterface<std::string> {
 public:
  static auto names() { return testing::Values("emulated", "gpu"); }
  static std::string label(const testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  void SetUp() override;
  [[nodiscard]] bool emulated() const { return GetParam() == "emulated"; }

  // These throw Error on a case that is not covered.
  testing::AssertionResult equals_cpu(const ResizeCase& resize);
  testing::AssertionResult equals_cpu(const QuantizeCase& call);
};

bool is_uncovered(const Error& error);

}  // namespace halfpixel::test
