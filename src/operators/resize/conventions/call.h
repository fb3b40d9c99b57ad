// What a profile may ask about a Resize, to pick its row of choices or to refuse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "arithmetic/choices.h"
#include "arithmetic/refusal.h"
#include "halfpixel/resize_options.h"
#include "operators/resize/profiles/profiles.h"

namespace halfpixel::conventions {

class ResizeCall {
 public:
  // Throws Error on bad options.
  ResizeCall(std::string_view profile, const TensorLayout& layout, const ResizeOptions& given,
             Fidelity fidelity);

  // The output's shape if the options are read with these choices.
  [[nodiscard]] Shape output_shape(const Choices& choices) const;

  // "resize: the profile pillow does not model `what`; `why`".
  [[noreturn]] void refuse(const std::string& what, const std::string& why,
                           Ground ground = Ground::no_such_call) const;

  // The same, unless a guess will do.
  void doubt(const std::string& what, const std::string& why,
             Ground ground = Ground::unmodelled) const;

  // Each refuses what is otherwise. The output must be of the input's type.
  void require_type(std::initializer_list<ElementType> types, std::string_view kernel = {}) const;
  void require_transformation(std::initializer_list<CoordinateTransformation> allowed) const;
  void require_one_quantization() const;
  void require_sizes() const;
  void require_onnx_mode() const;
  void require_whole_extrapolation() const;  // Of an integer type.

  // For a library that resizes a quantized tensor's integers as they are.
  void resize_codes(Choices& choices) const;

  // For an importer that drops these attributes without a word.
  void ignore_antialias_and_policy(Choices& choices) const;

  // For a library that takes scales or sizes, and has no aspect ratio policy. It is given the sizes
  // that a policy comes to.
  [[nodiscard]] ScaleReading scale_or_sizes() const;

  // For a library with one filter, which takes the place of what is left out. Refuses other values.
  void fix_filter(Choices& choices, bool antialias, double cubic_coeff_a) const;

  // For a library whose nearest floors a corner's coordinate and rounds any other up. Refuses other
  // modes.
  void fix_nearest(Choices& choices) const;

  // The height and the width of a picture, whose other axes are left alone.
  struct Plane {
    std::size_t height = 0;
    std::size_t width = 1;

    [[nodiscard]] std::uint64_t bits() const {
      return (std::uint64_t{1} << height) | (std::uint64_t{1} << width);
    }
  };
  [[nodiscard]] Plane plane() const;

  [[nodiscard]] std::size_t rank() const { return input.shape.size(); }
  [[nodiscard]] bool is(ElementType type) const { return input.type == type; }
  [[nodiscard]] bool is_8_bit() const { return is(ElementType::uint8) || is(ElementType::int8); }
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_quantized() const {
    return options.input_quantization || options.output_quantization;
  }
  [[nodiscard]] bool requantizes() const;
  [[nodiscard]] bool is_nearest() const { return options.mode == ResizeMode::nearest; }
  [[nodiscard]] bool is_linear() const { return options.mode == ResizeMode::linear; }
  [[nodiscard]] bool is_cubic() const { return options.mode == ResizeMode::cubic; }
  [[nodiscard]] bool is_area() const { return options.mode == ResizeMode::area; }
  [[nodiscard]] bool is_lanczos() const { return options.mode == ResizeMode::lanczos; }
  [[nodiscard]] bool uses(CoordinateTransformation transformation) const {
    return options.coordinate_transformation_mode == transformation;
  }

  // The axes from `first` on, as GeometryChoices::always_resampled has them.
  [[nodiscard]] std::uint64_t axes_from(std::size_t first) const;

  const TensorLayout input;  // With its strides.
  const ResizeOptions& options;
  Shape shape;                 // The answer's.
  std::vector<double> scales;  // For each axis: s, to the nearest double.
  std::vector<bool> cropped;

 private:
  std::string_view profile_;
  Fidelity fidelity_;
};

// The Resize half of each profile.
Choices onnxruntime_resize(const ResizeCall& call);
Choices openvino_resize(const ResizeCall& call);
Choices tvm_resize(const ResizeCall& call);
Choices pytorch_resize(const ResizeCall& call);
Choices tflite_resize(const ResizeCall& call);
Choices opencv_resize(const ResizeCall& call);
Choices pillow_resize(const ResizeCall& call);

// ONNX Runtime applies the aspect ratio policy of such a call to the other entries of `axes` alone.
bool has_policy_on_negative_axes(const ResizeOptions& options);

}  // namespace halfpixel::conventions
