// A QuantizeLinear or DequantizeLinear prepared for one device. It has no tables.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "cuda/checks.h"
#include "cuda/device.h"
#include "operators/quantize/spec.h"

namespace halfpixel::cuda {

struct LinearLayouts {
  TensorLayout input, scale;
  std::optional<TensorLayout> zero_point;
  std::vector<std::int64_t> output_strides;
};

// A scale or a zero point. One of a single element may be in the host's memory: it then travels in
// the kernel's argument.
struct Parameter {
  const void* data = nullptr;
  bool on_host = false;
};

class QuantizeProgram {
 public:
  QuantizeProgram(Device& device, const LinearLayouts& layouts, const QuantizeOptions& options);
  QuantizeProgram(Device& device, const LinearLayouts& layouts, const DequantizeOptions& options);
  ~QuantizeProgram();

  [[nodiscard]] const TensorLayout& output() const { return output_; }

  void run(const void* input, Parameter scale, Parameter zero_point, void* output,
           Stream stream) const;

 private:
  void prepare(const QuantizeSpec& spec, const LinearLayouts& layouts,
               const std::optional<Convention>& like);

  Device& device_;
  std::string_view name_;
  TensorLayout output_;
  Footprint input_footprint_, scale_footprint_, output_footprint_;
  std::optional<Footprint> zero_point_footprint_;
  std::unique_ptr<QuantizeJob> job_;  // Null if the output is empty.
};

}  // namespace halfpixel::cuda
