#include "cuda/kernels/resize_kernels.h"
#include "cuda/nvcc/launch.h"

namespace halfpixel::cuda {

cudaError_t start(const ResizeJob& job, cudaStream_t stream) { return start_kernel(job, stream); }

}  // namespace halfpixel::cuda
