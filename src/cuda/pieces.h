// Cuts a Resize into the pieces that threads and blocks take. `threads` is the device's.
#pragma once

#include <cstdint>

#include "cuda/kernels/resize_job.h"
#include "cuda/nest.h"

namespace halfpixel::cuda {

// False if not even one pixel's sums fit in shared memory. It may move channels into the batch.
bool shape_tiles(Nest& nest, std::int64_t threads, ResizeJob& job);

// Completes a job that has its pointers, whose alignment decides whether it can use vectors.
void cut_into_pieces(std::int64_t threads, ResizeJob& job);

}  // namespace halfpixel::cuda
