#include "host_chains.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "resize_node.h"
#include "tensors.h"

namespace halfpixel::plugin {
namespace {

using Ids = std::unordered_set<std::size_t>;

bool is_among(Node node, const Ids& ids) { return node != nullptr && ids.contains(node.GetId()); }

// The host converts their input to blocked channels if it must.
bool wants_blocks(Node node) {
  return is_one_of(node, {"Conv", "FusedConv", "MaxPool", "AveragePool"});
}

// Empty unless the host knows them before it runs.
std::vector<double> fixed_scales(Node resize) {
  const ResizeInputs inputs = resize_inputs(Attributes(resize));
  if (const auto given = constant_of(input_of(resize, inputs.scales))) {
    if (std::vector<double> scales = reals_of(*given); !scales.empty()) return scales;
  }
  const auto sizes = constant_of(input_of(resize, inputs.sizes));
  const auto shape = shape_of(input_of(resize, inputs.data));
  if (!sizes || !shape) return {};
  const std::vector<std::int64_t> lengths = integers_of(*sizes);
  if (lengths.size() != shape->size() ||
      std::ranges::any_of(*shape, [](auto n) { return n < 1; })) {
    return {};
  }
  std::vector<double> scales(lengths.size());
  std::ranges::transform(lengths, *shape, scales.begin(), [](std::int64_t m, std::int64_t n) {
    return static_cast<double>(m) / static_cast<double>(n);
  });
  return scales;
}

// Its blocked kernel enlarges float32 images by whole factors, in a few modes.
bool has_blocked_kernel(Node resize) {
  if (!has_type(input_of(resize, 0), {ElementType::float32})) return false;
  const std::vector<double> scales = fixed_scales(resize);
  const auto is_whole = [](double scale) { return scale >= 1 && scale == std::floor(scale); };
  if (scales.size() != 4 || scales[0] != 1 || scales[1] != 1 ||
      !std::ranges::all_of(scales, is_whole)) {
    return false;
  }
  const ResizeOptions options = resize_attributes(Attributes(resize));
  const CoordinateTransformation transformation = options.coordinate_transformation_mode;
  using enum CoordinateTransformation;
  if (options.mode == ResizeMode::nearest) {
    return transformation == asymmetric && (options.nearest_mode == NearestMode::floor ||
                                            options.nearest_mode == NearestMode::opset10);
  }
  return options.mode == ResizeMode::linear &&
         (transformation == asymmetric || transformation == half_pixel ||
          transformation == align_corners);
}

// As in squeeze-and-excitation, where one factor has a single pixel.
bool broadcasts_pixels(Node product) {
  const auto is_one_pixel = [&](std::size_t index) {
    const std::optional<Shape> shape = shape_of(input_of(product, index));
    return shape && shape->size() == 4 && (*shape)[2] == 1 && (*shape)[3] == 1;
  };
  const auto is_computed = [&](std::size_t index) {
    return producer_of(input_of(product, index)) != nullptr;
  };
  return is_computed(0) && is_computed(1) && is_one_pixel(0) != is_one_pixel(1);
}

// Whether the node's output is blocked, given those before it that are.
bool gives_blocks(Node node, const Ids& blocked) {
  if (wants_blocks(node)) return true;
  const auto is_blocked = [&](Value value) { return is_among(producer_of(value), blocked); };
  if (is_resize(node)) return is_blocked(input_of(node, 0)) && has_blocked_kernel(node);
  if (!is_one_of(node, {"Add", "Sum", "Mul", "Concat", "BatchNormalization", "Relu", "LeakyRelu",
                        "Clip", "Sigmoid", "HardSigmoid", "HardSwish", "Tanh", "Gelu",
                        "GlobalAveragePool", "GlobalMaxPool"})) {
    return false;
  }
  if (is_one_of(node, {"Mul"}) && broadcasts_pixels(node)) return false;
  const std::vector<Value> inputs = node.GetInputs();
  return std::ranges::any_of(inputs, is_blocked) && std::ranges::all_of(inputs, [&](Value value) {
           return value == nullptr || value.IsConstantInitializer() || is_blocked(value);
         });
}

// Between integer kernels, it moves channels last and may drop the quantizers.
bool is_in_integer_chain(Node resize) {
  const Value data = input_of(resize, 0);
  const Node producer = producer_of(data);
  if (has_type(data, {ElementType::uint8, ElementType::int8})) {
    return producer != nullptr && !consumers_of(output_of(resize)).empty();
  }
  return is_one_of(producer, {"DequantizeLinear"}) &&
         std::ranges::any_of(consumers_of(output_of(resize)),
                             [](Node node) { return is_one_of(node, {"QuantizeLinear"}); });
}

// It runs a float16 network in float32, and converts only at the ends.
bool is_in_widened_chain(Node resize) {
  const Value data = input_of(resize, 0);
  return has_type(data, {ElementType::float16}) && producer_of(data) != nullptr &&
         !consumers_of(output_of(resize)).empty();
}

}  // namespace

HostChains::HostChains(const std::vector<Node>& nodes) {
  Ids blocked;
  for (const Node& node : nodes) {
    if (is_readable_and([&] { return gives_blocks(node, blocked); })) blocked.insert(node.GetId());
  }
  const auto keeps_blocks = [&](Node node) {
    return wants_blocks(node) || is_among(node, blocked_);
  };
  for (const Node& node : std::views::reverse(nodes)) {
    if (is_among(node, blocked) &&
        std::ranges::any_of(consumers_of(output_of(node)), keeps_blocks)) {
      blocked_.insert(node.GetId());
    }
  }
}

bool HostChains::contain(Node resize) const {
  return is_among(resize, blocked_) || is_in_integer_chain(resize) || is_in_widened_chain(resize);
}

}  // namespace halfpixel::plugin
