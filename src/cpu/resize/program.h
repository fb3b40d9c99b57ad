// A Resize prepared for the CPU: its tables, its method, and the sharing of tiles among threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/resize_spec.h"
#include "cpu/resize/extrapolation.h"
#include "cpu/resize/method.h"

namespace halfpixel::cpu {

class ResizeProgram {
 public:
  // The layouts must have their strides. Call it in the default floating-point environment.
  ResizeProgram(const ResizeSpec& spec, const TensorLayout& input, const TensorLayout& output);
  ResizeProgram(const ResizeProgram&) = delete;
  ResizeProgram& operator=(const ResizeProgram&) = delete;

  [[nodiscard]] std::size_t table_bytes() const;
  [[nodiscard]] std::size_t workspace_bytes(const Execution& execution) const;

  ResizeStatistics run(const std::byte* input, std::byte* output, std::byte* workspace,
                       const Execution& execution) const;

 private:
  [[nodiscard]] int threads(const Execution& execution) const;

  std::vector<std::optional<AxisTaps>> taps_;
  std::optional<Extrapolation> extrapolation_;
  Nest nest_;
  std::unique_ptr<Method> method_;  // Null if no output reads the input.
  std::ptrdiff_t thread_bytes_ = 0;
  std::int64_t useful_threads_ = 1;
};

}  // namespace halfpixel::cpu
