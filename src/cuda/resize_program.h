// A Resize prepared for one device: its tables there, and the jobs to launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "cuda/checks.h"
#include "cuda/device.h"

namespace halfpixel::cuda {

struct HeldTables;

class ResizeProgram {
 public:
  ResizeProgram(Device& device, const TensorLayout& input, const ResizeOptions& options,
                const std::vector<std::int64_t>& output_strides);
  ~ResizeProgram();

  [[nodiscard]] const TensorLayout& output() const { return output_; }
  [[nodiscard]] std::size_t table_bytes() const;

  void run(const void* input, void* output, Stream stream) const;

 private:
  Device& device_;
  TensorLayout output_;
  Footprint input_footprint_, output_footprint_;
  // Where a crop leaves the input, the first fills the output from an input of its own.
  std::vector<ResizeJob> jobs_;
  std::ptrdiff_t output_offset_ = 0;
  std::shared_ptr<HeldTables> tables_;
};

}  // namespace halfpixel::cuda
