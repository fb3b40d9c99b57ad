#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "halfpixel/convention.h"
#include "halfpixel/tensor.h"

namespace halfpixel {

// ONNX has the first three.
enum class ResizeMode : std::int32_t { nearest, linear, cubic, area, lanczos };

enum class CoordinateTransformation : std::int32_t {
  half_pixel,
  half_pixel_symmetric,
  pytorch_half_pixel,
  asymmetric,
  tf_half_pixel_for_nn,
  align_corners,
  tf_crop_and_resize,
};

enum class NearestMode : std::int32_t {
  round_prefer_floor,
  round_prefer_ceil,
  floor,
  ceil,
  opset10,  // Upsample and Resize-10: floor where the scale is at least 1, else ceil (R3).
};

enum class AspectRatioPolicy : std::int32_t { stretch, not_larger, not_smaller };

// An integer q of a quantized tensor stands for (q − zero_point) · scale.
struct Quantization {
  double scale = 1;  // Positive and finite, and taken at its stored value.
  std::int64_t zero_point = 0;
};

// An attribute that may be left out. It is set and read as a T, and has ONNX's default until it is
// set. It knows which, since the profile of a package has other defaults (docs/profiles.md).
template <class T>
class Defaulted {
 public:
  constexpr Defaulted() = default;
  constexpr Defaulted(T value) : value_(value), stated_(true) {}  // NOLINT(*-explicit-*)

  static constexpr Defaulted left_out(T default_value) {
    Defaulted attribute;
    attribute.value_ = default_value;
    return attribute;
  }

  [[nodiscard]] constexpr bool is_stated() const { return stated_; }
  [[nodiscard]] constexpr T value() const { return value_; }
  constexpr operator T() const { return value_; }  // NOLINT(*-explicit-*)

  template <std::integral Integer>
    requires std::is_enum_v<T>
  constexpr explicit operator Integer() const {
    return static_cast<Integer>(value_);
  }

 private:
  T value_{};
  bool stated_ = false;
};

// The inputs and attributes of ONNX Resize, with its names and defaults. An empty list is absent,
// and an attribute that the mode does not use is ignored. R1 to R8 are in docs/semantics.md.
struct ResizeOptions {
  std::vector<double> scales{};  // Exactly one of scales and sizes.
  std::vector<std::int64_t> sizes{};
  std::vector<std::int64_t> axes{};
  std::vector<double> roi{};     // All the starts, then all the ends.
  Defaulted<ResizeMode> mode{};  // nearest
  Defaulted<CoordinateTransformation> coordinate_transformation_mode{};  // half_pixel
  Defaulted<NearestMode> nearest_mode{};                                 // round_prefer_floor
  AspectRatioPolicy keep_aspect_ratio_policy = AspectRatioPolicy::stretch;
  Defaulted<bool> antialias{};        // false
  Defaulted<bool> exclude_outside{};  // false
  Defaulted<double> cubic_coeff_a = Defaulted<double>::left_out(-0.75);
  float extrapolation_value = 0;

  // The input's type if absent.
  std::optional<ElementType> output_type{};
  // The output shape that a model declares (R2): one length per axis, -1 where it declares none.
  Shape declared_shape{};
  // R8. A side that has none holds its values as they are.
  std::optional<Quantization> input_quantization{};
  std::optional<Quantization> output_quantization{};

  // Gives that convention's shape and bits, not the answer's.
  std::optional<Convention> like{};
};

}  // namespace halfpixel
