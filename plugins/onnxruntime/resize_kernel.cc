#include "resize_kernel.h"

#include <optional>
#include <utility>
#include <vector>

#include "halfpixel/resize.h"
#include "plan_cache.h"
#include "tensors.h"

namespace halfpixel::plugin {
namespace {

// A network was built around the host's shapes, so they stay. A convention of this choice
// alone runs on the answer's own kernels.
Convention host_lengths() {
  return Convention({{"output_length", "float32_product"}}, "ONNX Runtime's lengths");
}

struct Side {
  std::vector<double> scale;
  std::vector<std::int64_t> zero_point;

  bool operator==(const Side&) const = default;
};

// All that may change from run to run. An absent operand is empty.
struct Operands {
  Shape shape;
  std::vector<double> roi;
  std::vector<double> scales;
  std::vector<std::int64_t> sizes;
  Side input_side;
  Side output_side;

  bool operator==(const Operands&) const = default;
};

template <class Value>
using Reader = std::vector<Value> (*)(const TensorView&);

// Whatever the rank, since the host takes a scalar or a matrix where ONNX asks for a list.
template <class Value>
std::vector<Value> values(const Call& call, std::size_t index, Reader<Value> read) {
  const std::optional<TensorView> tensor = call.optional_input(index);
  return tensor ? read(*tensor) : std::vector<Value>{};
}

// Returns false if the node has that input, but only a run will tell its values.
template <class Element>
bool read_constant(Node node, std::size_t index, Reader<Element> read, std::vector<Element>& to) {
  const Value input = input_of(node, index);
  const std::optional<TensorView> tensor = constant_of(input);
  if (tensor) to = read(*tensor);
  return tensor || input == nullptr;
}

Side side_of(const Call& call, QuantizationInputs inputs) {
  return {values(call, inputs.scale, reals_of), values(call, inputs.zero_point, integers_of)};
}

std::optional<Quantization> quantization_of(const Side& side, QuantizationInputs inputs) {
  if (inputs.scale == kNoInput) return std::nullopt;
  if (side.scale.size() != 1 || side.zero_point.size() > 1) {
    throw Error("resize: a quantized Resize needs one scale and one zero point on each side (R8)");
  }
  return Quantization{side.scale[0], side.zero_point.empty() ? 0 : side.zero_point[0]};
}

class ResizeKernel final : public Kernel {
 public:
  ResizeKernel(ResizeOptions options, ResizeInputs inputs, QuantizationInputs input_side,
               QuantizationInputs output_side)
      : options_(std::move(options)),
        inputs_(inputs),
        input_side_(input_side),
        output_side_(output_side) {
    options_.like = host_lengths();
    if (options_.coordinate_transformation_mode != CoordinateTransformation::tf_crop_and_resize) {
      inputs_.roi = kNoInput;
    }
  }

  void run(Call& call) override {
    const TensorView data = call.input(inputs_.data);
    const Operands operands{data.layout.shape,
                            values(call, inputs_.roi, reals_of),
                            values(call, inputs_.scales, reals_of),
                            values(call, inputs_.sizes, integers_of),
                            side_of(call, input_side_),
                            side_of(call, output_side_)};
    const ResizePlan plan =
        plans_.get(operands, [&] { return ResizePlan(data.layout, options_for(operands)); });
    plan.run(data.data, call.output(0, plan.output()), call.execution());
  }

  void check(Node node) const override {
    const std::optional<TensorLayout> data = layout_of(input_of(node, inputs_.data));
    Operands operands;
    if (data && read_constant(node, inputs_.roi, reals_of, operands.roi) &&
        read_constant(node, inputs_.scales, reals_of, operands.scales) &&
        read_constant(node, inputs_.sizes, integers_of, operands.sizes)) {
      resize_output(*data, options_for(operands));
    }
  }

 private:
  [[nodiscard]] ResizeOptions options_for(const Operands& operands) const {
    ResizeOptions options = options_;
    options.roi = operands.roi;
    if (!operands.scales.empty()) options.scales = operands.scales;
    options.sizes = operands.sizes;
    options.input_quantization = quantization_of(operands.input_side, input_side_);
    options.output_quantization = quantization_of(operands.output_side, output_side_);
    return options;
  }

  ResizeOptions options_;
  ResizeInputs inputs_;
  QuantizationInputs input_side_;
  QuantizationInputs output_side_;
  PlanCache<Operands, ResizePlan> plans_;
};

}  // namespace

std::unique_ptr<Kernel> make_resize_kernel(ResizeOptions options, ResizeInputs inputs,
                                           QuantizationInputs input_side,
                                           QuantizationInputs output_side) {
  return std::make_unique<ResizeKernel>(std::move(options), inputs, input_side, output_side);
}

}  // namespace halfpixel::plugin
