#include "cases/traits.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "cases/axis_traits.h"
#include "core/float_environment.h"
#include "core/resize_names.h"

namespace halfpixel::cases {
namespace {

using Names = std::vector<std::string_view>;

constexpr std::int64_t kLongAxis = 256;

void add_if(bool holds, Names& names, std::string_view name) {
  if (holds && std::ranges::find(names, name) == names.end()) names.push_back(name);
}

template <class Test>
bool any_value(const Tensor& tensor, Test test) {
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    if (test(tensor.value(i))) return true;
  }
  return false;
}

bool has_non_finite(const Tensor& tensor) { return !tensor.extent().all_finite; }

std::string_view type_name(const Tensor& tensor) { return facts_of(tensor.layout().type).name; }

class Features {
 public:
  explicit Features(Traits& traits) : traits_(&traits) {}

  void add(std::string_view what, std::string_view value = {}) const {
    std::string feature = std::string(traits_->operator_name) + ": " + std::string(what);
    if (!value.empty()) feature.append(" ").append(value);
    traits_->features.push_back(std::move(feature));
  }
  void add_if(bool holds, std::string_view what, std::string_view value = {}) const {
    if (holds) add(what, value);
  }

 private:
  Traits* traits_;
};

Names layouts_of(const std::vector<AxisTraits>& axes) {
  Names layouts;
  for (const std::string_view layout : {"nchw", "nhwc", "ncw", "ncdhw", "hw", "hwc"}) {
    const auto fits = [](char role, const AxisTraits& axis) {
      return !axis.resized || (role != 'n' && role != 'c');
    };
    add_if(std::ranges::equal(layout, axes, fits), layouts, layout);
  }
  add_if(layouts.empty(), layouts, "other");
  return layouts;
}

// Upsample and the quantized unit get too few cases to be split so finely.
void add_resize_features(const Operation& node, const ResizeOptions& options,
                         const std::vector<AxisTraits>& axes, Traits& traits) {
  const Features features(traits);
  const auto any = [&](auto trait) { return std::ranges::any_of(axes, trait); };
  const bool copies = options.mode == ResizeMode::nearest;
  features.add("layout", traits.layouts.front());
  if (node.opset < 11) {
    features.add("opset 10");
  } else {
    const auto transformation = static_cast<std::size_t>(options.coordinate_transformation_mode);
    features.add("coordinates", kTransformations.at(transformation));
    features.add_if(copies, "nearest_mode",
                    kNearestModes.at(static_cast<std::size_t>(options.nearest_mode)));
  }
  features.add_if(!copies && options.antialias, "antialias");
  features.add_if(!copies && options.exclude_outside, "exclude_outside");
  features.add_if(options.mode == ResizeMode::cubic && options.cubic_coeff_a != -0.75,
                  "cubic_coeff_a");
  features.add_if(!options.axes.empty(), "axes");
  features.add_if(options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch,
                  "keep_aspect_ratio_policy");
  features.add(options.sizes.empty() ? "scales" : "sizes");
  features.add_if(!options.scales.empty() && any(&AxisTraits::fractional_length),
                  "scales with a fractional length");
  features.add_if(any(&AxisTraits::doubtful_length), "doubtful output length");
  features.add_if(any(&AxisTraits::on_tie), "coordinates on ties");
  features.add_if(any([](const AxisTraits& axis) { return axis.resized && axis.shorter == 1; }),
                  "length 1");
  features.add_if(
      any([](const AxisTraits& axis) { return axis.resized && axis.longer > kLongAxis; }),
      "long axis");
  features.add_if(any([](const AxisTraits& axis) { return axis.shorter == 0; }), "empty tensor");
  features.add_if(has_non_finite(node.data()), "non-finite values");
  features.add_if(node.delivery == Delivery::constant_node, "parameters from Constant nodes");
  features.add_if(node.delivery == Delivery::graph_input, "parameters as graph inputs");
}

void describe_resize(const Operation& node, const TypeFacts& output, Traits& traits) {
  using enum CoordinateTransformation;
  const ResizeOptions options = resize_options(node);
  const std::vector<AxisTraits> axes = axis_traits(node.data().layout(), options);
  const auto any = [&](auto trait) { return std::ranges::any_of(axes, trait); };
  const bool copies = options.mode == ResizeMode::nearest;
  const bool quantized = options.output_quantization.has_value();
  const auto transformation = options.coordinate_transformation_mode;

  traits.mode = kModes.at(static_cast<std::size_t>(options.mode));
  traits.layouts = layouts_of(axes);
  traits.types = {node.is_text ? "string" : type_name(node.data())};
  add_if(quantized, traits.types, output.name);
  Features(traits).add("mode", traits.mode);
  Features(traits).add("type", traits.types.front());
  if (traits.operator_name == "Resize") add_resize_features(node, options, axes, traits);

  const bool by_scales = !options.scales.empty();
  add_if(by_scales || transformation == tf_crop_and_resize || options.mode == ResizeMode::cubic,
         traits.rules, "R1");
  add_if(by_scales || options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch ||
             any([](const AxisTraits& axis) { return axis.shorter == 0; }),
         traits.rules, "R2");
  traits.rules.insert(traits.rules.end(), {"R3", copies ? "R4" : "R5"});
  add_if(!copies, traits.rules, "R6");
  add_if(!copies && has_non_finite(node.data()), traits.rules, "R7");
  add_if(quantized, traits.rules, "R8");

  const auto& [from, to] = std::tie(options.input_quantization, options.output_quantization);
  const bool rescales = to && (!from || from->scale != to->scale);
  add_if(any(&AxisTraits::doubtful_length), traits.left_open, "output-length");
  add_if(by_scales && (transformation == align_corners || transformation == tf_crop_and_resize) &&
             any([](const AxisTraits& axis) { return axis.fractional_length && axis.shorter > 0; }),
         traits.left_open, "resized-length");
  add_if(any([](const AxisTraits& axis) { return axis.on_tie && !axis.exact_in_floats; }),
         traits.left_open, "coordinate-ties");
  add_if(output.is_int() && (rescales || (!copies && any(&AxisTraits::resized))), traits.left_open,
         "integer-rounding");
}

std::string_view granularity_of(const Operation& node) {
  const auto is_single = [](const Operand& operand) { return operand.tensor.size() == 1; };
  if (std::all_of(node.operands.begin() + 1, node.operands.end(), is_single)) return "per-tensor";
  return node.attribute("block_size", std::int64_t{0}) > 0 ? "blocked" : "per-axis";
}

void describe_quantization(const Operation& node, const TypeFacts& output, Traits& traits) {
  const Tensor& x = node.data();
  const bool dequantizes = node.kind == Operator::dequantize;
  const bool is_linear = dequantizes || node.kind == Operator::quantize;
  const TypeFacts& codes = dequantizes ? x.scalar() : output;
  const TypeFacts& reals = dequantizes ? output : x.scalar();
  const std::string_view scale = is_linear ? type_name(node.operands[1].tensor) : reals.name;

  traits.mode = granularity_of(node);
  traits.types = {codes.name};
  for (const std::string_view name : {reals.name, scale}) {
    add_if(name != "float32", traits.types, name);
  }
  const Features features(traits);
  features.add("type", codes.name);
  features.add_if(node.kind != Operator::dynamic_quantize, traits.mode);
  features.add_if(is_linear && reals.name != "float32", dequantizes ? "output" : "input",
                  reals.name);
  features.add_if(scale != reals.name, "scale of another type");
  features.add_if(node.attribute("precision", std::int64_t{0}) != 0, "precision");
  features.add_if(node.attribute("saturate", std::int64_t{1}) == 0, "saturate off");
  features.add_if(has_non_finite(x), "non-finite values");

  if (node.kind == Operator::fake_quantize) {
    traits.rules = {"Q6"};
  } else if (dequantizes) {
    traits.rules = {"Q4"};
    traits.left_open = {"product-precision"};
  } else {
    traits.rules = {"Q1", codes.is_int() ? "Q2" : "Q3"};
    add_if(node.kind == Operator::dynamic_quantize, traits.rules, "Q5");
    add_if(codes.is_int() && any_value(x, [](double value) { return std::isnan(value); }),
           traits.left_open, "nan-to-integer");
  }
}

}  // namespace

Traits traits_of(const Operation& operation) {
  const DefaultFloatEnvironment environment;
  const TensorLayout output = output_layout(operation);
  Traits traits{
      .operator_name = operator_name(operation),
      .elements = std::max(element_count(operation.data().shape()), element_count(output.shape))};
  (operation.kind == Operator::resize ? describe_resize : describe_quantization)(
      operation, facts_of(output.type), traits);
  std::ranges::sort(traits.features);
  return traits;
}

}  // namespace halfpixel::cases
