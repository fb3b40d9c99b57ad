// The instruction sets that kernels are built for, and the choice among them.
#pragma once

#include <span>
#include <string_view>

namespace halfpixel::cpu {

struct LayerKernels;
struct QuantizeKernels;
struct ResizeKernels;

struct Target {
  std::string_view name;
  const ResizeKernels* resize;
  const ResizeKernels* resize_bytes;  // For copies, and for 8-bit samples.
  const QuantizeKernels* quantize;
  const LayerKernels* layers;
};

// Those that this CPU runs, best first. The last is plain C++.
std::span<const Target> runnable_targets();

// HALFPIXEL_TARGET if set, else the best. Throws Error if that is not runnable.
const Target& chosen_target();

}  // namespace halfpixel::cpu
