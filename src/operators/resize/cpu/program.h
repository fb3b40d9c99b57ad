// A Resize prepared for the CPU: its tables, its method, and the sharing of tiles among threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "operators/resize/cpu/exact_passes.h"
#include "operators/resize/cpu/extrapolation.h"
#include "operators/resize/cpu/method.h"
#include "operators/resize/spec.h"

namespace halfpixel::cpu {

class ResizeProgram {
 public:
  using Tables = std::vector<std::optional<AxisTaps>>;  // An entry for each axis of the layouts.

  // The layouts must have their strides. Call it in the default floating-point environment.
  ResizeProgram(const ResizeSpec& spec, const TensorLayout& input, const TensorLayout& output);
  // With tables that are not the spec's whole ones.
  ResizeProgram(const ResizeSpec& spec, const TensorLayout& input, const TensorLayout& output,
                Tables tables);
  ResizeProgram(const ResizeProgram&) = delete;
  ResizeProgram& operator=(const ResizeProgram&) = delete;

  [[nodiscard]] std::size_t table_bytes() const;
  [[nodiscard]] std::size_t workspace_bytes(const Execution& execution) const;

  ResizeStatistics run(const std::byte* input, std::byte* output, std::byte* workspace,
                       const Execution& execution) const;

 private:
  void weigh_exact_passes(const OutputMap& map, const Planning& planning);
  // Gives nothing if the data proves so hard that exact_ will be done sooner.
  std::optional<ResizeStatistics> run_tiles(const std::byte* input, std::byte* output,
                                            std::byte* workspace, const Execution& execution) const;

  Tables taps_;
  std::optional<Extrapolation> extrapolation_;
  Nest nest_;
  std::unique_ptr<Method> method_;  // Null if no output reads the input, or exact_ does all.
  std::ptrdiff_t thread_bytes_ = 0;
  std::int64_t useful_threads_ = 1;
  std::optional<ExactPasses> exact_;  // Only where tiles could take far longer.
  std::int64_t useful_exact_threads_ = 1;
};

}  // namespace halfpixel::cpu
