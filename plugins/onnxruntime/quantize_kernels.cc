#include "quantize_kernels.h"

#include <functional>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "halfpixel/quantize.h"
#include "plan_cache.h"

namespace halfpixel::plugin {
namespace {

std::size_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

// ONNX writes an absent type as 0.
std::optional<ElementType> type_attribute(const Attributes& attributes, const char* name) {
  const std::int64_t code = attributes.integer(name, 0);
  return code == 0 ? std::nullopt : std::optional(static_cast<ElementType>(code));
}

template <class Options>
Options linear_options(const Attributes& attributes) {
  return {.axis = attributes.integer("axis", 1),
          .block_size = attributes.integer("block_size", 0),
          .output_type = type_attribute(attributes, "output_dtype")};
}

// QuantizeLinear or DequantizeLinear.
template <class Plan, class Options>
class LinearKernel final : public Kernel {
 public:
  explicit LinearKernel(Options options) : options_(std::move(options)) {}

  void run(Call& call) override {
    const TensorView data = call.input(0);
    const TensorView scale = call.input(1);
    const std::optional<TensorView> zero_point = call.optional_input(2);
    const Shapes shapes{data.layout.shape, scale.layout.shape,
                        zero_point ? zero_point->layout.shape : Shape{}};
    const Plan plan = plans_.get(shapes, [&] {
      return Plan(data.layout, scale.layout,
                  zero_point ? std::optional(zero_point->layout) : std::nullopt, options_);
    });
    plan.run(data.data, scale.data, zero_point ? zero_point->data : nullptr,
             call.output(0, plan.output()), call.execution());
  }

  void check(Node node) const override {
    const auto fixed_layout = [&](std::size_t index) {
      const std::optional<TensorLayout> layout = layout_of(input_of(node, index));
      return layout && layout->shape == shape_of(input_of(node, index)) ? layout : std::nullopt;
    };
    const std::optional<TensorLayout> scale = fixed_layout(1);
    const std::optional<TensorLayout> zero_point = fixed_layout(2);
    if (!scale || (!zero_point && input_of(node, 2) != nullptr)) return;
    // The lengths of the data matter only to several scales.
    const auto data = element_count(scale->shape) == 1 && options_.block_size == 0
                          ? layout_of(input_of(node, 0))
                          : fixed_layout(0);
    if (data) static_cast<void>(Plan(*data, *scale, zero_point, options_));
  }

 private:
  using Shapes = std::tuple<Shape, Shape, Shape>;

  Options options_;
  PlanCache<Shapes, Plan> plans_;
};

class DynamicQuantizeKernel final : public Kernel {
 public:
  void run(Call& call) override {
    const TensorView data = call.input(0);
    const DynamicQuantizePlan plan =
        plans_.get(data.layout.shape, [&] { return DynamicQuantizePlan(data.layout); });
    void* codes = call.output(0, plan.output());
    std::vector<std::uint8_t> unread(codes == nullptr ? element_count(data.layout.shape) : 0);
    const DynamicQuantization chosen =
        plan.run(data.data, codes == nullptr ? unread.data() : codes, call.execution());
    if (void* scale = call.output(1, {ElementType::float32})) {
      *static_cast<float*>(scale) = chosen.scale;
    }
    if (void* zero_point = call.output(2, {ElementType::uint8})) {
      *static_cast<std::uint8_t*>(zero_point) = chosen.zero_point;
    }
  }

 private:
  PlanCache<Shape, DynamicQuantizePlan> plans_;
};

}  // namespace

std::unique_ptr<Kernel> make_quantize_kernel(const Attributes& attributes) {
  auto options = linear_options<QuantizeOptions>(attributes);
  options.precision = type_attribute(attributes, "precision");
  options.saturate = attributes.integer("saturate", 1) != 0;
  return std::make_unique<LinearKernel<QuantizePlan, QuantizeOptions>>(options);
}

std::unique_ptr<Kernel> make_dequantize_kernel(const Attributes& attributes) {
  return std::make_unique<LinearKernel<DequantizePlan, DequantizeOptions>>(
      linear_options<DequantizeOptions>(attributes));
}

std::unique_ptr<Kernel> make_dynamic_quantize_kernel(const Attributes& /*attributes*/) {
  return std::make_unique<DynamicQuantizeKernel>();
}

}  // namespace halfpixel::plugin
