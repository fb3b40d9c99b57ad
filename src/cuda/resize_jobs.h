// Turns a Resize into the argument of a kernel: picks the kernel, and gives it its tables.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "cuda/device.h"
#include "cuda/kernels/resize_job.h"
#include "cuda/nest.h"

namespace halfpixel::cuda {

// What keeps the tables of some jobs on the device.
struct HeldTables {
  std::vector<std::shared_ptr<const void>> owners;
  std::size_t bytes = 0;
};

// A job lacks its pointers, and how it is cut into pieces, which depends on them.
ResizeJob plan_copy(const Nest& nest, Device& device, HeldTables& held);
ResizeJob plan_filter(Nest nest, const OutputMap& map, Device& device, HeldTables& held);

}  // namespace halfpixel::cuda
