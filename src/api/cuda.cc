#include "halfpixel/cuda.h"

#include "cuda/quantize_program.h"
#include "cuda/resize_program.h"

namespace halfpixel::cuda {

ResizePlan::ResizePlan(const TensorLayout& input, const ResizeOptions& options,
                       const std::vector<std::int64_t>& output_strides)
    : program_(std::make_shared<const ResizeProgram>(device_at(kCurrentDevice), input, options,
                                                     output_strides)) {}

const TensorLayout& ResizePlan::output() const { return program_->output(); }

void ResizePlan::run(const void* input, void* output, Stream stream) const {
  program_->run(input, output, stream);
}

QuantizePlan::QuantizePlan(const TensorLayout& input, const TensorLayout& scale,
                           const std::optional<TensorLayout>& zero_point,
                           const QuantizeOptions& options,
                           const std::vector<std::int64_t>& output_strides)
    : program_(std::make_shared<const QuantizeProgram>(
          device_at(kCurrentDevice), LinearLayouts{input, scale, zero_point, output_strides},
          options)) {}

const TensorLayout& QuantizePlan::output() const { return program_->output(); }

void QuantizePlan::run(const void* input, const void* scale, const void* zero_point, void* output,
                       Stream stream) const {
  program_->run(input, {scale}, {zero_point}, output, stream);
}

DequantizePlan::DequantizePlan(const TensorLayout& input, const TensorLayout& scale,
                               const std::optional<TensorLayout>& zero_point,
                               const DequantizeOptions& options,
                               const std::vector<std::int64_t>& output_strides)
    : program_(std::make_shared<const QuantizeProgram>(
          device_at(kCurrentDevice), LinearLayouts{input, scale, zero_point, output_strides},
          options)) {}

const TensorLayout& DequantizePlan::output() const { return program_->output(); }

void DequantizePlan::run(const void* input, const void* scale, const void* zero_point, void* output,
                         Stream stream) const {
  program_->run(input, {scale}, {zero_point}, output, stream);
}

}  // namespace halfpixel::cuda
