#include "operators/resize/audit/node_choices.h"

#include <string>
#include <vector>

#include "arithmetic/refusal.h"
#include "core/layout.h"
#include "operators/resize/conventions/call.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/profiles/profiles.h"
#include "operators/resize/spec.h"

namespace halfpixel::audit {
namespace {

using namespace conventions;

const Profile* profile_of(const std::optional<Convention>& convention) {
  return convention ? convention->definition().profile : nullptr;
}

bool is_package(const Convention& convention, Package package) {
  const Profile* profile = convention.definition().profile;
  return profile != nullptr && profile->package == package;
}

Choices choices_on_node(const Convention& convention, const TensorLayout& input,
                        ResizeOptions options) {
  // A converter gives the output's lengths to a package that takes no scales.
  if (is_package(convention, Package::tflite) || is_package(convention, Package::pillow)) {
    if (options.sizes.empty()) {
      options = with_sizes(options, read_resize_options(input, options).output_shape());
    }
  }
  Choices choices = choices_for(convention, input, options);
  // PyTorch had the scale that its user typed; only the export narrowed it to float32.
  if (is_package(convention, Package::pytorch) && choices.geometry.scale == ScaleReading::stored) {
    choices.geometry.scale = ScaleReading::simplest;
  }
  return choices;
}

// Each row of `rows`, followed by its variants with each of the other values of one attribute.
template <class Value>
void vary(std::vector<AttributeChoices>& rows, std::optional<Value> AttributeChoices::* attribute,
          Value given, std::initializer_list<Value> values) {
  std::vector<AttributeChoices> varied;
  for (AttributeChoices row : rows) {
    varied.push_back(row);
    for (const Value value : values) {
      row.*attribute = value;
      if (value != given) varied.push_back(row);
    }
  }
  rows = std::move(varied);
}

// What an exporter may have misstated, with the node's own coordinates first. One whose opset has
// no word for half_pixel writes another mode, but none makes up align_corners or a crop.
std::vector<AttributeChoices> restatements(const ResizeOptions& options) {
  using enum CoordinateTransformation;
  std::vector<AttributeChoices> rows(1);
  const CoordinateTransformation given = options.coordinate_transformation_mode;
  if (given != align_corners && given != tf_crop_and_resize) {
    vary<CoordinateTransformation>(rows, &AttributeChoices::transformation, given, {half_pixel});
  }
  vary<bool>(rows, &AttributeChoices::antialias, options.antialias, {false, true});
  vary<bool>(rows, &AttributeChoices::exclude_outside, options.exclude_outside, {false, true});
  if (options.mode == ResizeMode::nearest) {
    vary<NearestMode>(rows, &AttributeChoices::nearest_mode, options.nearest_mode,
                      {NearestMode::floor, NearestMode::round_prefer_ceil});
  } else if (options.mode == ResizeMode::cubic) {
    vary<double>(rows, &AttributeChoices::cubic_coeff_a, options.cubic_coeff_a, {-0.75, -0.5});
  }
  rows.erase(rows.begin());
  return rows;
}

std::optional<Choices> nearest_call(const Convention& framework, const TensorLayout& input,
                                    const ResizeOptions& options) {
  for (const AttributeChoices& restated : restatements(options)) {
    Choices choices;
    try {
      choices = choices_on_node(framework, input, with_attributes(options, restated));
    } catch (const Error&) {
      continue;
    }
    AttributeChoices& own = choices.attributes;
    if (!own.transformation) own.transformation = restated.transformation;
    if (!own.nearest_mode) own.nearest_mode = restated.nearest_mode;
    if (!own.antialias) own.antialias = restated.antialias;
    if (!own.exclude_outside) own.exclude_outside = restated.exclude_outside;
    if (!own.cubic_coeff_a) own.cubic_coeff_a = restated.cubic_coeff_a;
    return choices;
  }
  return std::nullopt;
}

// Absent if the shape comes out right all the same.
std::optional<Hazard> negative_axes_hazard(const TensorLayout& input,
                                           const ResizeOptions& options) {
  ResizeOptions rest = options;
  rest.axes = rest.sizes = rest.declared_shape = Shape{};
  rest.coordinate_transformation_mode = {};  // So that it needs no roi.
  for (std::size_t i = 0; i < options.axes.size(); ++i) {
    if (options.axes[i] < 0) continue;
    rest.axes.push_back(options.axes[i]);
    rest.sizes.push_back(options.sizes[i]);
  }
  const Shape right = read_resize_options(input, options).output_shape();
  const Shape other =
      rest.axes.empty() ? input.shape : read_resize_options(input, rest).output_shape();
  if (other == right) return std::nullopt;
  return Hazard{.name = kIgnoredAttribute,
                .attribute = "axes",
                .sentence =
                    "with keep_aspect_ratio_policy, ONNX Runtime leaves out the negative axes: "
                    "the shape is " +
                    to_text(other) + ", not " + to_text(right)};
}

std::optional<Hazard> fault_hazard(const Convention& convention, const Refusal& refusal,
                                   const TensorLayout& input, const ResizeOptions& options) {
  if (refusal.ground() != Ground::fault) return std::nullopt;
  if (is_package(convention, Package::onnxruntime) && has_policy_on_negative_axes(options)) {
    return negative_axes_hazard(input, options);
  }
  return Hazard{.name = kKnownFault,
                .sentence = convention.name() + " is known to go wrong on " + refusal.account()};
}

}  // namespace

bool is_framework(const Convention& convention) {
  const Profile* profile = convention.definition().profile;
  return profile != nullptr && profile->package >= Package::pytorch;
}

ResizeOptions with_sizes(ResizeOptions options, const Shape& output) {
  options.scales.clear();
  options.keep_aspect_ratio_policy = AspectRatioPolicy::stretch;
  options.sizes = output;
  if (!options.axes.empty()) options.sizes.clear();
  for (const std::int64_t axis : options.axes) {
    options.sizes.push_back(output[axis < 0 ? axis + std::ssize(output) : axis]);
  }
  return options;
}

Choices source_choices(const std::optional<Convention>& source, const TensorLayout& input,
                       const ResizeOptions& options) {
  if (!source) return {};
  try {
    return choices_on_node(*source, input, options);
  } catch (const Refusal& refusal) {
    if (is_framework(*source) && refusal.ground() != Ground::fault) {
      if (const auto choices = nearest_call(*source, input, options)) return *choices;
    }
    throw;
  }
}

std::optional<Choices> NodeChoices::of_source() {
  if (!question_.against) return std::nullopt;
  const Convention& source = *question_.against;
  try {
    return source_choices(source, input_, options_);
  } catch (const Refusal& refusal) {
    std::optional<Hazard> hazard = fault_hazard(source, refusal, input_, options_);
    // The quantizers around a node may have been put there after its export.
    if (is_framework(source) && refusal.ground() == Ground::no_such_call &&
        !options_.input_quantization) {
      hazard = {.name = kExportMismatch,
                .sentence = source.name() +
                            " has no such call, so the export is at fault: " + refusal.account()};
    }
    if (!hazard) {
      findings_.doubt(source.name(), refusal);
      return std::nullopt;
    }
    for (const Runtime& runtime : question_.runtimes) {
      const bool shares_fault =
          refusal.ground() == Ground::fault && profile_of(runtime.convention) == profile_of(source);
      if (!shares_fault) findings_.add(*hazard, runtime.name);
    }
    if (question_.any_runtime) findings_.add(*hazard, "");
  } catch (const Error& error) {
    findings_.doubt(source.name(), error);
  }
  return std::nullopt;
}

std::optional<Choices> NodeChoices::of(const Runtime& runtime) {
  if (!runtime.convention) return Choices{};
  try {
    return choices_on_node(*runtime.convention, input_, options_);
  } catch (const Refusal& refusal) {
    const auto hazard = fault_hazard(*runtime.convention, refusal, input_, options_);
    if (!hazard) {
      findings_.doubt(runtime.name, refusal);
    } else if (profile_of(runtime.convention) != profile_of(question_.against)) {
      findings_.add(*hazard, runtime.name);
    }
  } catch (const Error& error) {
    findings_.doubt(runtime.name, error);
  }
  return std::nullopt;
}

}  // namespace halfpixel::audit
