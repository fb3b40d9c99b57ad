// Turns a Resize into the argument of a kernel: picks the kernel, and cuts the work into pieces.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "cpu/resize/nest.h"
#include "cuda/kernels/resize_job.h"
#include "cuda/tables.h"

namespace halfpixel::cuda {

// Like cpu::make_nest, but x, y and the one outer dimension are each resized or missing, from the
// innermost out, and there may be any number of channels. Throws Error if there are too many axes.
cpu::Nest make_nest(const TensorLayout& input, const TensorLayout& output,
                    std::span<const std::optional<AxisTaps>> taps);

// These fill a job that must not move until the tables are uploaded. `threads` is the device's.
void plan_copy(const cpu::Nest& nest, std::int64_t threads, ResizeJob& job, Tables& tables);
void plan_filter(const cpu::Nest& nest, const OutputMap& map, std::int64_t threads, ResizeJob& job,
                 Tables& tables);

}  // namespace halfpixel::cuda
