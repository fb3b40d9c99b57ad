#include "cuda/kernels/quantize_kernels.h"
#include "cuda/nvcc/launch.h"

namespace halfpixel::cuda {

cudaError_t start(const QuantizeJob& job, cudaStream_t stream) { return start_kernel(job, stream); }

}  // namespace halfpixel::cuda
