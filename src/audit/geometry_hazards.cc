// One side's choices are turned into the other's a group at a time. Each step that changes what the
// outputs read is a hazard, so no rule here knows of any runtime.
#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "audit/geometry.h"
#include "audit/resize_hazards.h"
#include "conventions/keys.h"
#include "conventions/profiles.h"
#include "conventions/resize_call.h"
#include "core/float_environment.h"
#include "core/layout.h"
#include "core/resize_spec.h"

namespace halfpixel::audit {
namespace {

using namespace conventions;
using std::to_string;

constexpr std::string_view kAttribute = "ignored-attribute";
constexpr std::string_view kExport = "export-mismatch";
constexpr std::string_view kLength = "output-length";
constexpr std::string_view kRatio = "scale-ratio";
constexpr std::string_view kCopy = "same-shape-copy";
constexpr std::string_view kTie = "coordinate-tie";
constexpr std::string_view kFixedPoint = "fixed-point-coordinate";
constexpr std::string_view kWeights = "other-weights";

struct Step {
  std::string_view hazard;
  void (*take)(const Choices& from, Choices& to);
};

template <auto kField>
void take_attribute(const Choices& from, Choices& to) {
  to.attributes.*kField = from.attributes.*kField;
}

// Antialias comes last among the attributes, since dropping it would hide the two before it.
constexpr auto kSteps = std::to_array<Step>({
    {kAttribute, take_attribute<&AttributeChoices::aspect_policy>},
    {kAttribute, take_attribute<&AttributeChoices::transformation>},
    {kAttribute, take_attribute<&AttributeChoices::nearest_mode>},
    {kAttribute, take_attribute<&AttributeChoices::cubic_coeff_a>},
    {kAttribute, take_attribute<&AttributeChoices::exclude_outside>},
    {kAttribute, take_attribute<&AttributeChoices::antialias>},
    {kLength, [](const Choices& from,
                 Choices& to) { to.geometry.output_length = from.geometry.output_length; }},
    {kRatio,
     [](const Choices& from, Choices& to) {
       to.geometry.integer_length = from.geometry.integer_length;
       if (std::max(from.geometry.scale, to.geometry.scale) >= ScaleReading::from_sizes) {
         to.geometry.scale = from.geometry.scale;
       }
     }},
    {kCopy,
     [](const Choices& from, Choices& to) { to.geometry.same_shape = from.geometry.same_shape; }},
    // A stored scale differs from the simplest one only in its last bits, as a float coordinate
    // does.
    {kTie,
     [](const Choices& from, Choices& to) {
       to.geometry.scale = from.geometry.scale;
       to.coordinates = from.coordinates;
     }},
    {kWeights, [](const Choices& from, Choices& to) { to.weights = from.weights; }},
});

// What a runtime that nobody has profiled may well do.
std::vector<Choices> honest_rows(const ResizeOptions& options) {
  std::vector<Choices> rows{
      {.geometry = {.output_length = OutputLength::stored}},
      {.geometry = {.output_length = OutputLength::float32_product}},
      {.geometry = {.scale = ScaleReading::from_sizes}},
      {.geometry = {.scale = ScaleReading::stored}},
      {.coordinates = {.precision = Precision::float64}},
  };
  using enum CoordinateFormula;
  for (const CoordinateFormula formula : {divide, multiply, fused}) {
    rows.push_back({.coordinates = {.precision = Precision::float32, .formula = formula}});
  }
  if (options.nearest_mode <= NearestMode::round_prefer_ceil) {  // round() and rint()
    for (const NearestTies ties : {NearestTies::half_away, NearestTies::half_even}) {
      rows.push_back({.coordinates = {.nearest_ties = ties}});
    }
  }
  return rows;
}

bool is_fixed_point(const Choices& choices) {
  return choices.coordinates.step_bits || choices.coordinates.phase_bits;
}

// A package that reads no ONNX cannot ignore an attribute; the export misstated it.
bool is_framework(const Convention& convention) {
  const Profile* profile = convention.definition().profile;
  return profile != nullptr && profile->package >= Package::pytorch;
}

// The attribute that `first` sets otherwise than `second`, if it sets it at all.
std::optional<Choice> own_attribute(const Choices& first, const Choices& second) {
  const std::vector<Choice> others = print_choices({.attributes = second.attributes});
  for (const Choice& choice : print_choices({.attributes = first.attributes})) {
    if (std::ranges::count(others, choice) == 0) return choice;
  }
  return std::nullopt;
}

// One side of a comparison.
struct Side {
  std::string name;
  Choices choices;
  bool is_source = false;  // The model was exported from it.
};

class Comparer {
 public:
  Comparer(const TensorLayout& input, const ResizeOptions& options, Findings& findings)
      : input_(input), options_(options), findings_(findings) {}

  void compare(const Side& expected, const Side& runtime) {
    const Geometry start(input_, options_, expected.choices);
    const Geometry end(input_, options_, runtime.choices);
    const std::vector<Departure> overall = end.departures_from(start);
    Geometry before = start;
    for (const Step& step : kSteps) {
      Choices choices = before.choices();
      step.take(end.choices(), choices);
      if (overall.empty() || choices == before.choices()) continue;
      Geometry after(input_, options_, choices);
      for (const Departure& departure : after.departures_from(before)) {
        // A later step may undo it.
        if (std::ranges::count(overall, departure.axis, &Departure::axis) == 0) continue;
        findings_.add(hazard_of(step, departure, before, after, expected), runtime.name);
      }
      before = std::move(after);
    }
  }

 private:
  static Hazard hazard_of(const Step& step, const Departure& departure, const Geometry& before,
                          const Geometry& after, const Side& expected) {
    const AxisSpec& axis = before.spec().axes[departure.axis];
    Hazard hazard{step.hazard, static_cast<std::int64_t>(departure.axis)};
    std::string reason;
    if (step.hazard == kAttribute) {
      reason = attribute_reason(before.choices(), after.choices(), expected, hazard);
    } else if (step.hazard == kLength) {
      reason = "the product of the length and the scale is doubtful (R2)";
    } else if (step.hazard == kRatio) {
      reason = "the scale is not the ratio of the lengths, and runtimes mix the two (R3)";
    } else if (step.hazard == kCopy) {
      reason = "a shortcut for this pair of lengths ignores the scale or the crop";
    } else if (step.hazard == kWeights) {
      reason = "the filter has other edges or coarser weights";
    } else if (is_fixed_point(before.choices()) || is_fixed_point(after.choices())) {
      hazard.name = kFixedPoint;
      reason = "the coordinates are rounded to fixed point";
    } else {
      reason = "a coordinate lies on a tie";
    }
    hazard.sentence = "axis " + to_string(departure.axis) + ", " + to_string(axis.input_length) +
                      " to " + to_string(axis.output_length) + ": " + reason + ": " +
                      departure.phrase;
    return hazard;
  }

  static std::string attribute_reason(const Choices& before, const Choices& after,
                                      const Side& expected, Hazard& hazard) {
    const std::optional<Choice> theirs = own_attribute(before, after);
    const Choice choice = theirs ? *theirs : own_attribute(after, before).value_or(Choice{});
    hazard.attribute = choice.key;
    const std::string setting = choice.key + "=" + choice.value;
    if (!theirs) return "the runtime takes " + setting + ", whatever the node says";
    if (expected.is_source) hazard.name = kExport;
    return expected.name + " computes with " + setting + ", which the node does not say";
  }

  const TensorLayout& input_;
  const ResizeOptions& options_;
  Findings& findings_;
};

// PyTorch's exporter writes ONNX's defaults for the two attributes that its antialias fixes.
Choices pytorch_filter(const ResizeOptions& options) {
  Choices choices{.attributes = {.exclude_outside = true}};
  if (options.mode == ResizeMode::cubic) choices.attributes.cubic_coeff_a = -0.5;
  return choices;
}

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
  return Hazard{.name = kAttribute,
                .attribute = "axes",
                .sentence =
                    "with keep_aspect_ratio_policy, ONNX Runtime leaves out the negative axes: "
                    "the shape is " +
                    to_text(other) + ", not " + to_text(right)};
}

// That is no choice of a convention, so the profile refuses such a node.
bool skips_negative_axes(const std::optional<Convention>& convention,
                         const ResizeOptions& options) {
  const Profile* profile = convention ? convention->definition().profile : nullptr;
  return profile != nullptr && profile->package == Package::onnxruntime &&
         conventions::has_policy_on_negative_axes(options);
}

}  // namespace

Findings geometry_hazards(const TensorLayout& input, const ResizeOptions& options,
                          const Question& question) {
  const DefaultFloatEnvironment environment;
  read_resize_options(input, options);  // From here on, an Error is a profile's refusal.
  Findings findings;
  Comparer comparer(input, options, findings);
  const auto guarded = [&](const std::string& name, const auto& work) {
    try {
      work();
    } catch (const Error& refusal) {
      findings.doubt(name, refusal);
    }
  };

  Side expected;
  if (const auto& against = question.against) {
    guarded(against->name(), [&] {
      expected = {against->name(), choices_on_node(against, input, options),
                  is_framework(*against)};
    });
  }
  const bool misstated = expected.name.empty() && question.exported_by_pytorch &&
                         options.antialias && options.mode != ResizeMode::nearest;
  const auto compare = [&](const Side& runtime) {
    if (misstated) comparer.compare({"pytorch", pytorch_filter(options), true}, {runtime.name, {}});
    comparer.compare(expected, runtime);
  };
  for (const Runtime& runtime : question.runtimes) {
    guarded(runtime.name,
            [&] { compare({runtime.name, choices_on_node(runtime.convention, input, options)}); });
    if (skips_negative_axes(runtime.convention, options) !=
        skips_negative_axes(question.against, options)) {
      if (auto hazard = negative_axes_hazard(input, options)) findings.add(*hazard, runtime.name);
    }
  }
  if (findings.need_others(question)) {
    for (const Choices& row : honest_rows(options)) guarded("", [&] { compare({"", row}); });
  }
  return findings;
}

}  // namespace halfpixel::audit
