// Resize, QuantizeLinear and DequantizeLinear on an NVIDIA GPU. They have not yet run on one:
// docs/cuda.md says what is tested, and what is covered. This header needs none of CUDA's.
//
// A plan belongs to the device that is current when it is made. It is immutable and cheap to copy,
// and any number of threads and streams may run it at once. Making one throws Error on bad
// arguments and on a case that the GPU kernels do not cover, DeviceError if there is no GPU to use,
// and std::bad_alloc if its tables do not fit there.
//
// A run queues kernels on the stream and returns: it allocates no memory there, copies nothing and
// does not wait. Its pointers address the device's memory, each aligned to its element type. It
// throws Error, before queueing anything, if one is null or misaligned, or the output overlaps an
// input.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "halfpixel/error.h"
#include "halfpixel/quantize_options.h"
#include "halfpixel/resize_options.h"
#include "halfpixel/tensor.h"

struct CUstream_st;

namespace halfpixel::cuda {

// The same type as cudaStream_t. Null is the legacy default stream.
using Stream = ::CUstream_st*;

// The build has no CUDA, the machine has no driver or GPU, or a call to CUDA failed.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class ResizeProgram;
class QuantizeProgram;

// Neither making it nor destroying it waits for the device, and it may be destroyed while its runs
// are under way. Once a run is captured in a CUDA graph, its tables stay until the process ends.
class ResizePlan {
 public:
  // Empty output_strides give a dense, row-major output.
  ResizePlan(const TensorLayout& input, const ResizeOptions& options,
             const std::vector<std::int64_t>& output_strides = {});

  // With its strides filled in.
  [[nodiscard]] const TensorLayout& output() const;

  void run(const void* input, void* output, Stream stream) const;

 private:
  std::shared_ptr<const ResizeProgram> program_;
};

class QuantizePlan {
 public:
  QuantizePlan(const TensorLayout& input, const TensorLayout& scale,
               const std::optional<TensorLayout>& zero_point, const QuantizeOptions& options = {},
               const std::vector<std::int64_t>& output_strides = {});

  [[nodiscard]] const TensorLayout& output() const;

  // `zero_point` is null if the plan has none.
  void run(const void* input, const void* scale, const void* zero_point, void* output,
           Stream stream) const;

 private:
  std::shared_ptr<const QuantizeProgram> program_;
};

class DequantizePlan {
 public:
  DequantizePlan(const TensorLayout& input, const TensorLayout& scale,
                 const std::optional<TensorLayout>& zero_point,
                 const DequantizeOptions& options = {},
                 const std::vector<std::int64_t>& output_strides = {});

  [[nodiscard]] const TensorLayout& output() const;

  void run(const void* input, const void* scale, const void* zero_point, void* output,
           Stream stream) const;

 private:
  std::shared_ptr<const QuantizeProgram> program_;
};

}  // namespace halfpixel::cuda
