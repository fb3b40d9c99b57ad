// Runs the kernels through the public plan, on poisoned buffers between guard pages.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/targets.h"
#include "halfpixel/resize.h"
#include "support/guarded_memory.h"
#include "support/resize_case.h"

namespace halfpixel::test {

struct RunSetting {
  int threads = 1;
  // Of each buffer, the one that meets a guard page. It sets the poison too.
  Edge edge = Edge::end;
  int scramble = 0;  // If not 0, the plan takes arbitrary methods and tile sizes.
  bool host_executor = false;
  int proposal = -1;  // If not negative, the plan takes that one, counting around.
};

inline constexpr std::array kAllSettings{
    RunSetting{1, Edge::end},   RunSetting{1, Edge::start, 1}, RunSetting{2, Edge::end, 2},
    RunSetting{3, Edge::start}, RunSetting{7, Edge::end, 3},   RunSetting{5, Edge::start, 4, true}};

struct Outcome {
  Tensor output;
  ResizeStatistics statistics;
  bool wrote_elsewhere = false;  // In a gap of the output, or beside it or the workspace.
};

Outcome run_on(const cpu::Target& target, const ResizeCase& resize, const RunSetting& setting = {});

testing::AssertionResult target_gives(const cpu::Target& target, const ResizeCase& resize,
                                      const Tensor& expected,
                                      std::span<const RunSetting> settings = kAllSettings);

// The names of the methods that propose themselves, in order.
std::vector<std::string> proposed_methods(const cpu::Target& target, const ResizeCase& resize);

// By each of those, with the usual tiles and with arbitrary ones.
testing::AssertionResult every_method_gives(const cpu::Target& target, const ResizeCase& resize,
                                            const Tensor& expected);

// On every target that this CPU runs.
testing::AssertionResult kernels_give(const ResizeCase& resize, const Tensor& expected,
                                      std::span<const RunSetting> settings = kAllSettings);

// Where the reference refuses a case, so must every target.
testing::AssertionResult kernels_match_reference(
    const ResizeCase& resize, std::span<const RunSetting> settings = kAllSettings);

// For tests that take a target's name. It skips a target that this CPU or build lacks.
class OnTarget : public testing::TestWithParam<std::string> {
 public:
  static auto names() { return testing::Values("avx512", "avx512bw", "avx2", "neon", "plain"); }
  static std::string label(const testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  void SetUp() override;
  [[nodiscard]] const cpu::Target& target() const { return *target_; }

 private:
  const cpu::Target* target_ = nullptr;
};

}  // namespace halfpixel::test
