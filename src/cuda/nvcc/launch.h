// The only code that runs on a GPU and not on the host.
#pragma once

#include <cuda_runtime.h>

#include "cuda/kernels/portable.h"

namespace halfpixel::cuda {

struct QuantizeJob;
struct ResizeJob;

cudaError_t start(const ResizeJob& job, cudaStream_t stream);
cudaError_t start(const QuantizeJob& job, cudaStream_t stream);

// As a grid constant, the job is not copied when the rare path takes its address.
template <class Kernel, class Job>
__global__ void __launch_bounds__(kBlockThreads, Kernel::kBlocksAtOnce)
    enter(const __grid_constant__ Job job) {
  const Thread thread{blockIdx.x, threadIdx.x};
  if constexpr (SharesMemory<Kernel>) {
    __shared__ typename Kernel::Shared shared;
    Kernel::share(job, thread, shared);
    __syncthreads();
    Kernel::run(job, thread, shared);
  } else {
    Kernel::run(job, thread);
  }
}

template <class Job>
cudaError_t start_kernel(const Job& job, cudaStream_t stream) {
  cudaError_t status = cudaSuccess;
  with_kernel(job, [&]<class Kernel>() {
    void* argument = const_cast<Job*>(&job);
    status = cudaLaunchKernel(enter<Kernel, Job>, job.blocks, kBlockThreads, &argument, 0, stream);
  });
  return status;
}

}  // namespace halfpixel::cuda
