// Quantization, as plans and as single calls.
//
// A plan holds layouts, not values. It is immutable and cheap to copy, and any number of threads
// may run it at once. A run needs no workspace and allocates nothing. It throws Error, before
// writing anything, if the output overlaps an input. Empty output_strides give a dense, row-major
// output, which is what the single calls write.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "halfpixel/error.h"
#include "halfpixel/execution.h"
#include "halfpixel/quantize_options.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

namespace detail {
struct QuantizeState;
}

// ONNX QuantizeLinear (Q1 to Q3).
class QuantizePlan {
 public:
  QuantizePlan(const TensorLayout& input, const TensorLayout& scale,
               const std::optional<TensorLayout>& zero_point, const QuantizeOptions& options = {},
               const std::vector<std::int64_t>& output_strides = {});

  // With its strides filled in.
  [[nodiscard]] const TensorLayout& output() const;

  // `zero_point` is null if the plan has none.
  void run(const void* input, const void* scale, const void* zero_point, void* output,
           const Execution& execution = {}) const;

 private:
  std::shared_ptr<const detail::QuantizeState> state_;
};

// ONNX DequantizeLinear (Q4).
class DequantizePlan {
 public:
  DequantizePlan(const TensorLayout& input, const TensorLayout& scale,
                 const std::optional<TensorLayout>& zero_point,
                 const DequantizeOptions& options = {},
                 const std::vector<std::int64_t>& output_strides = {});

  [[nodiscard]] const TensorLayout& output() const;

  void run(const void* input, const void* scale, const void* zero_point, void* output,
           const Execution& execution = {}) const;

 private:
  std::shared_ptr<const detail::QuantizeState> state_;
};

// ONNX DynamicQuantizeLinear (Q5), from float32 to uint8.
class DynamicQuantizePlan {
 public:
  explicit DynamicQuantizePlan(const TensorLayout& input,
                               const std::vector<std::int64_t>& output_strides = {},
                               const std::optional<Convention>& like = {});

  [[nodiscard]] const TensorLayout& output() const;

  DynamicQuantization run(const void* input, void* output, const Execution& execution = {}) const;

 private:
  std::shared_ptr<const detail::QuantizeState> state_;
};

// OpenVINO's FakeQuantize-1 (Q6). Each tensor is float32, float16 or bfloat16, and the output has
// the input's type. Each bound broadcasts to the input's shape, as in NumPy.
class FakeQuantizePlan {
 public:
  FakeQuantizePlan(const TensorLayout& input, const FakeQuantizeBounds<TensorLayout>& bounds,
                   std::int64_t levels, const std::vector<std::int64_t>& output_strides = {},
                   const std::optional<Convention>& like = {});

  [[nodiscard]] const TensorLayout& output() const;

  void run(const void* input, const FakeQuantizeBounds<const void*>& bounds, void* output,
           const Execution& execution = {}) const;

 private:
  std::shared_ptr<const detail::QuantizeState> state_;
};

void quantize_linear(const TensorView& input, const TensorView& scale,
                     const std::optional<TensorView>& zero_point, const QuantizeOptions& options,
                     void* output, const Execution& execution = {});

void dequantize_linear(const TensorView& input, const TensorView& scale,
                       const std::optional<TensorView>& zero_point,
                       const DequantizeOptions& options, void* output,
                       const Execution& execution = {});

DynamicQuantization dynamic_quantize_linear(const TensorView& input, void* output,
                                            const Execution& execution = {},
                                            const std::optional<Convention>& like = {});

void fake_quantize(const TensorView& input, const FakeQuantizeBounds<TensorView>& bounds,
                   std::int64_t levels, void* output, const Execution& execution = {},
                   const std::optional<Convention>& like = {});

// The bounds to which OpenVINO lowers a QuantizeLinear into an integer type of at most 16 bits. The
// output bounds are the type's lowest and highest values, and each input bound is one of those,
// dequantized (Q4). They go with output_high − output_low + 1 levels.
FakeQuantizeBounds<float> fake_quantize_bounds(float scale, std::int64_t zero_point,
                                               ElementType type);

}  // namespace halfpixel
