// The arguments of resize, for every function that takes them.
#pragma once

#include <cstdint>
#include <optional>

#include "arguments.h"
#include "arrays.h"
#include "conventions.h"
#include "destination.h"
#include "halfpixel/resize_options.h"
#include "plan_cache.h"

namespace halfpixel::binding {

// ResizeOptions, held on the stack.
class ResizeAttributes {
 public:
  // The indices of resize's parameters.
  enum Parameter : std::uint8_t {
    kX,
    kScales,
    kSizes,
    kRoi,
    kAxes,
    kMode,
    kTransformation,
    kNearestMode,
    kCubicCoeffA,
    kExcludeOutside,
    kAntialias,
    kExtrapolationValue,
    kAspectRatioPolicy,
    kXScale,
    kXZeroPoint,
    kYScale,
    kYZeroPoint,
    kDtype,
    kOut,
    kThreads,
    kLike,
    kParameterCount,
  };
  using Arguments = Signature<kParameterCount>::Bound;

  static Arguments bind(const RawCall& call);

  explicit ResizeAttributes(const Arguments& arguments);

  // Reads what depends on the input's type: the output's type, out= and R8's parameters.
  Destination read_types(const Arguments& arguments, ElementType input_type);

  [[nodiscard]] ResizeMode mode() const;  // The one that is stated, unless a choice overrides it.
  [[nodiscard]] ResizeOptions options() const;
  [[nodiscard]] PlanKey key(const Array& input, const Array* out) const;

 private:
  static const ResizeOptions kDefaults;

  FixedList<double> scales_;
  FixedList<std::int64_t> sizes_;
  FixedList<double> roi_;
  FixedList<std::int64_t> axes_;
  Defaulted<ResizeMode> mode_ = kDefaults.mode;
  Defaulted<CoordinateTransformation> transformation_ = kDefaults.coordinate_transformation_mode;
  Defaulted<NearestMode> nearest_mode_ = kDefaults.nearest_mode;
  AspectRatioPolicy policy_ = kDefaults.keep_aspect_ratio_policy;
  Defaulted<bool> exclude_outside_ = kDefaults.exclude_outside;
  Defaulted<bool> antialias_ = kDefaults.antialias;
  Defaulted<double> cubic_coeff_a_ = kDefaults.cubic_coeff_a;
  double extrapolation_value_ = kDefaults.extrapolation_value;
  ElementType output_type_{};
  std::optional<Quantization> input_quantization_;
  std::optional<Quantization> output_quantization_;
  Like like_;
};

// A whole call, for the functions that study a Resize and cache no plan.
struct ResizeCall {
  explicit ResizeCall(const ResizeAttributes::Arguments& arguments);

  Array x;
  ResizeOptions options;
  Execution execution;
};

}  // namespace halfpixel::binding
