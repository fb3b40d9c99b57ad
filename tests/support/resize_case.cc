#include "support/resize_case.h"

#include <array>
#include <cstring>
#include <sstream>
#include <utility>

#include "core/element_type.h"
#include "core/layout.h"

namespace halfpixel::test {
namespace {

// Calls visit(dense offset, strided offset, bytes) for each element.
template <class Visit>
void for_each_element(const Tensor& dense, const std::vector<std::int64_t>& strides, Visit visit) {
  const std::int64_t bytes = facts_of(dense.type).bytes();
  Shape index(dense.shape.size());
  std::int64_t strided = 0;
  for (std::int64_t offset = 0; offset < std::ssize(dense.bytes); offset += bytes) {
    visit(offset, strided * bytes, bytes);
    for (std::size_t axis = index.size(); axis-- > 0;) {
      strided += strides[axis];
      if (++index[axis] < dense.shape[axis]) break;
      strided -= strides[axis] * index[axis];
      index[axis] = 0;
    }
  }
}

std::string hex_floats(const std::vector<double>& values) {
  std::string text;
  for (const double value : values) text += (text.empty() ? "" : ", ") + hex_float(value);
  return "[" + text + "]";
}

std::string options_text(const ResizeOptions& options) {
  constexpr std::array kModes{"nearest", "linear", "cubic"};
  constexpr std::array kTransformations{
      "half_pixel",           "half_pixel_symmetric", "pytorch_half_pixel", "asymmetric",
      "tf_half_pixel_for_nn", "align_corners",        "tf_crop_and_resize"};
  constexpr std::array kNearestModes{"round_prefer_floor", "round_prefer_ceil", "floor", "ceil",
                                     "opset10"};
  constexpr std::array kPolicies{"stretch", "not_larger", "not_smaller"};
  const auto name = [](const auto& names, auto value) {
    return names.at(static_cast<std::size_t>(value));
  };

  std::ostringstream text;
  text << "scales=" << hex_floats(options.scales) << " sizes=" << to_text(options.sizes)
       << " axes=" << to_text(options.axes) << " roi=" << hex_floats(options.roi) << "\n    "
       << name(kModes, options.mode) << " "
       << name(kTransformations, options.coordinate_transformation_mode) << " "
       << name(kNearestModes, options.nearest_mode) << " "
       << name(kPolicies, options.keep_aspect_ratio_policy) << " antialias=" << options.antialias
       << " exclude_outside=" << options.exclude_outside
       << " cubic_coeff_a=" << hex_float(options.cubic_coeff_a)
       << " extrapolation_value=" << hex_float(options.extrapolation_value);
  if (options.output_type) text << " output_type=" << facts_of(*options.output_type).name;
  for (const auto& [side, quantization] :
       {std::pair{"input", options.input_quantization}, {"output", options.output_quantization}}) {
    if (!quantization) continue;
    text << " " << side << "_quantization={" << hex_float(quantization->scale) << ", "
         << quantization->zero_point << "}";
  }
  return text.str();
}

}  // namespace

ResizeCase generated_case(ElementType type, const Shape& shape, Data data, std::uint64_t seed,
                          const ResizeOptions& options) {
  return {generate(type, shape, data, seed), options,
          "generate(Data::" + std::string(name_of(data)) + ", seed " + std::to_string(seed) + ")"};
}

std::string reproducer(const ResizeCase& resize) {
  constexpr std::int64_t kMostPrinted = 32;
  std::ostringstream text;
  text << "\n  input: " << facts_of(resize.input.type).name << to_text(resize.input.shape) << " "
       << resize.origin;
  if (resize.input.numbers() <= kMostPrinted) {
    for (std::int64_t i = 0; i < resize.input.numbers(); ++i) {
      text << (i == 0 ? " = " : ", ") << number_text(resize.input, i);
    }
  }
  text << "\n  options: " << options_text(resize.options) << "\n  strides: input "
       << to_text(resize.input_strides) << ", output " << to_text(resize.output_strides)
       << "; misaligned by " << resize.misalignment;
  return text.str();
}

void scatter(const Tensor& dense, const std::vector<std::int64_t>& strides, std::byte* origin) {
  for_each_element(dense, strides, [&](std::int64_t from, std::int64_t to, std::size_t bytes) {
    std::memcpy(origin + to, &dense.bytes[from], bytes);
  });
}

void gather(const std::byte* origin, const std::vector<std::int64_t>& strides, Tensor& dense) {
  for_each_element(dense, strides, [&](std::int64_t to, std::int64_t from, std::size_t bytes) {
    std::memcpy(&dense.bytes[to], origin + from, bytes);
  });
}

}  // namespace halfpixel::test
