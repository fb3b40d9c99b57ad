#include "operators/resize/cases/draft.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>

#include "cases/families.h"
#include "operators/resize/names.h"

namespace halfpixel::cases {
namespace {

using enum CoordinateTransformation;

int draw_opset(const ResizeDraft& draft, Draw& draw) {
  const ResizeOptions& options = draft.options;
  if (options.coordinate_transformation_mode == tf_half_pixel_for_nn) return 11;  // Gone in 13.
  int least = draft.type == ElementType::bfloat16 ? 13 : 11;
  if (options.antialias || draft.names_axes ||
      options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch) {
    least = 18;
  }
  if (options.coordinate_transformation_mode == half_pixel_symmetric) least = 19;
  if (options.output_type &&
      std::max(facts_of(draft.type).bits, facts_of(*options.output_type).bits) > 8) {
    least = 21;  // For the quantization nodes.
  }
  return std::max(least, draw.pick({11, 13, 13, 16, 18, 18, 19, 19}));
}

// Gives every axis an entry in the lists, in place of the attribute `axes`.
void fill_out_lists(const Shape& shape, ResizeOptions& options) {
  const Shape axes = std::exchange(options.axes, {});
  const auto filled = [&](auto whole, const auto& given, std::size_t first = 0) {
    for (std::size_t i = 0; i < axes.size(); ++i) whole[axes[i]] = given[first + i];
    return whole;
  };
  const std::vector<double> ones(shape.size(), 1);
  if (!options.scales.empty()) options.scales = filled(ones, options.scales);
  if (!options.sizes.empty()) options.sizes = filled(shape, options.sizes);
  if (!options.roi.empty()) {
    const std::vector<double> ends = filled(ones, options.roi, axes.size());
    options.roi = filled(std::vector<double>(shape.size(), 0), options.roi);
    options.roi.insert(options.roi.end(), ends.begin(), ends.end());
  }
}

// A default is mostly left unstated, so that the runtime's own defaults are tested.
void state_attributes(const ResizeOptions& options, Operation& node, Draw& draw) {
  const bool states_defaults = draw.percent(15);
  const auto state_name = [&](const char* name, auto value, std::span<const std::string_view> all) {
    const auto index = static_cast<std::size_t>(value);
    if (index != 0 || states_defaults) node.attributes[name] = std::string(all[index]);
  };
  state_name("mode", options.mode, kModes);
  if (node.opset < 11) return;
  state_name("coordinate_transformation_mode", options.coordinate_transformation_mode,
             kTransformations);
  state_name("nearest_mode", options.nearest_mode, kNearestModes);
  if (options.exclude_outside) node.attributes["exclude_outside"] = std::int64_t{1};
  if (options.cubic_coeff_a != ResizeOptions{}.cubic_coeff_a || states_defaults) {
    node.attributes["cubic_coeff_a"] = double{static_cast<float>(options.cubic_coeff_a)};
  }
  if (options.extrapolation_value != 0) {
    node.attributes["extrapolation_value"] = double{options.extrapolation_value};
  }
  if (options.antialias) node.attributes["antialias"] = std::int64_t{1};
  if (!options.axes.empty()) node.attributes["axes"] = options.axes;
  if (options.keep_aspect_ratio_policy != AspectRatioPolicy::stretch) {
    state_name("keep_aspect_ratio_policy", options.keep_aspect_ratio_policy, kPolicies);
  }
}

void add_operands(const ResizeDraft& draft, Operation& node) {
  const ResizeOptions& options = draft.options;
  node.operands.emplace_back("X", Tensor(draft.type, draft.shape));
  const auto add = [&](const char* name, ElementType type, const auto& values, bool required) {
    if (required || !values.empty()) node.operands.emplace_back(name, vector_of(type, values));
  };
  if (node.opset < 9) {
    node.attributes["scales"] = values_of(vector_of(ElementType::float32, options.scales));
    return;
  }
  // Resize-11 has no optional inputs before sizes, and takes an empty tensor for none.
  add("roi", draft.roi_type, options.roi, node.opset == 11);
  add("scales", ElementType::float32, options.scales, node.opset == 11);
  add("sizes", ElementType::int64, options.sizes, false);

  const auto add_side = [&](const std::string& side, const Quantization& given, ElementType type) {
    const auto zero_point = static_cast<double>(given.zero_point);
    node.operands.emplace_back(side + "_scale", tensor_of(ElementType::float32, {}, {given.scale}));
    node.operands.emplace_back(side + "_zero_point", tensor_of(type, {}, {zero_point}));
  };
  if (options.input_quantization) add_side("x", *options.input_quantization, draft.type);
  if (options.output_quantization) {
    add_side("y", *options.output_quantization, options.output_type.value_or(draft.type));
  }
}

}  // namespace

ResizeDraft draw_picture(Draw& draw, ResizeMode mode, bool channels_last) {
  const std::int64_t batch = draw.percent(15) ? 2 : 1;
  const std::int64_t channels = channels_last ? draw.pick({2, 3, 3, 4}) : draw.pick({1, 2, 2, 3});
  const std::int64_t height = draw.between(3, 8);
  const std::int64_t width = draw.between(4, 11);
  ResizeDraft draft;
  draft.shape =
      channels_last ? Shape{batch, height, width, channels} : Shape{batch, channels, height, width};
  ResizeOptions& options = draft.options;
  options.axes = channels_last ? Shape{1, 2} : Shape{2, 3};
  options.mode = mode;
  auto& transformation = options.coordinate_transformation_mode;
  transformation = draw.percent(25) ? half_pixel : draw.pick(kCommonTransformations);
  if (mode == ResizeMode::nearest) {
    // Frameworks have these two pairs, and no others.
    const NearestMode usual =
        transformation == asymmetric ? NearestMode::floor : NearestMode::round_prefer_ceil;
    options.nearest_mode = draw.percent(50) ? usual : draw.pick(kRoundings);
  }
  return draft;
}

void draw_sizes(ResizeDraft& draft, Draw& draw) {
  for (std::size_t i = 0; i < draft.options.axes.size(); ++i) {
    const std::int64_t size = draw.between(2, (2 * draft.length(i)) + 2);
    draft.options.sizes.push_back(size == draft.length(i) ? size + 1 : size);
  }
}

void draw_whole_scales(ResizeDraft& draft, Draw& draw) {
  const double shared = draw.pick({2.0, 2.0, 3.0, 0.5});
  for (std::size_t i = 0; i < draft.options.axes.size(); ++i) {
    const double scale = draw.percent(70) ? shared : draw.pick({2.0, 3.0, 4.0, 0.5, 0.25});
    std::int64_t& length = draft.length(i);
    if (scale < 1) length = std::max<std::int64_t>(length / 2, 2) * std::lround(1 / scale);
    if (scale > 2) length = std::min<std::int64_t>(length, 5);
    draft.options.scales.push_back(scale);
  }
}

void draw_fractional_scales(ResizeDraft& draft, Draw& draw) {
  for (std::size_t i = 0; i < draft.options.axes.size(); ++i) {
    const double scale = draw.pick({0.4, 0.5, 0.6, 2.0 / 3, 0.75, 0.8, 1.25, 4.0 / 3, 1.4, 1.5, 1.7,
                                    2.2, 2.5, 2.5, draw.real(0.4, 2.5)});
    std::int64_t& length = draft.length(i);
    while (static_cast<double>(length) * scale < 2.1) ++length;
    draft.options.scales.push_back(scale);
  }
}

void draw_lengths(ResizeDraft& draft, Draw& draw) {
  draw.pick({draw_sizes, draw_sizes, draw_sizes, draw_whole_scales, draw_fractional_scales})(draft,
                                                                                             draw);
}

void draw_antialias(ResizeDraft& draft, Draw& draw) {
  ResizeOptions& options = draft.options;
  options.antialias = true;
  // As Pillow and PyTorch have it.
  options.exclude_outside = draw.percent(55);
  if (options.mode == ResizeMode::cubic && draw.percent(60)) options.cubic_coeff_a = -0.5;
  const bool by_scales = draw.percent(25);
  for (std::size_t i = 0; i < options.axes.size(); ++i) {
    const std::int64_t length = draft.length(i) = draw.between(8, 17);
    const bool grows = draw.percent(12);
    if (by_scales) {
      options.scales.push_back(grows ? 1.5 : draw.pick({0.25, 0.4, 0.5, 0.6, 0.75}));
    } else {
      options.sizes.push_back(grows ? length + 3 : draw.between(3, length - 2));
    }
  }
}

Operation finish(ResizeDraft draft, Draw& draw) {
  Operation node{.is_text = draft.is_text};
  node.opset = draft.opset ? *draft.opset : draw_opset(draft, draw);
  node.op = node.opset < 10 ? &upsample_operator() : &resize_operator();
  if (draft.options.output_quantization) node.op = &quantized_resize_operator();
  node.delivery = draft.delivery ? *draft.delivery : draw_delivery(draw);
  if (node.opset < 9) node.delivery = Delivery::initializer;  // It has nothing to deliver.
  if (!draft.names_axes) fill_out_lists(draft.shape, draft.options);
  for (std::int64_t& axis : draft.options.axes) {
    if (draw.percent(25)) axis -= std::ssize(draft.shape);
  }
  state_attributes(draft.options, node, draw);
  add_operands(draft, node);
  const bool copies = draft.options.mode == ResizeMode::nearest;
  fill(node, draft.data.value_or(copies ? Data::ramp : Data::noise), draw);
  return node;
}

}  // namespace halfpixel::cases
