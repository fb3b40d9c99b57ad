#include "quantize_kernels.h"

#include <optional>
#include <tuple>
#include <utility>

#include "halfpixel/quantize.h"
#include "plan_cache.h"

namespace halfpixel::plugin {
namespace {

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
    const DynamicQuantization chosen =
        plan.run(data.data, call.output(0, plan.output()), call.execution());
    *static_cast<float*>(call.output(1, {ElementType::float32})) = chosen.scale;
    *static_cast<std::uint8_t*>(call.output(2, {ElementType::uint8})) = chosen.zero_point;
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
