// One side's choices are turned into the other's a group at a time. Each step that changes what the
// outputs read is a hazard, so no rule here knows of any runtime.
#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "core/float_environment.h"
#include "operators/keys.h"
#include "operators/resize/audit/geometry.h"
#include "operators/resize/audit/hazards.h"
#include "operators/resize/audit/node_choices.h"
#include "operators/resize/spec.h"

namespace halfpixel::audit {
namespace {

using namespace conventions;
using std::to_string;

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
    {kIgnoredAttribute, take_attribute<&AttributeChoices::aspect_policy>},
    {kIgnoredAttribute, take_attribute<&AttributeChoices::transformation>},
    {kIgnoredAttribute, take_attribute<&AttributeChoices::nearest_mode>},
    {kIgnoredAttribute, take_attribute<&AttributeChoices::cubic_coeff_a>},
    {kIgnoredAttribute, take_attribute<&AttributeChoices::exclude_outside>},
    {kIgnoredAttribute, take_attribute<&AttributeChoices::antialias>},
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

// The attribute that `first` sets otherwise than `second`, if it sets it at all.
std::optional<Choice> own_attribute(const Choices& first, const Choices& second) {
  const std::vector<Choice> others = print_choices({.attributes = second.attributes});
  for (const Choice& choice : print_choices({.attributes = first.attributes})) {
    if (std::ranges::count(others, choice) == 0) return choice;
  }
  return std::nullopt;
}

// What the runtimes are compared with.
struct Expected {
  std::string name;
  Geometry geometry;
  // The model was exported from it. It reads no ONNX, so it cannot have ignored an attribute.
  bool is_source = false;
};

class Comparer {
 public:
  Comparer(const TensorLayout& input, const ResizeOptions& options, Detail detail,
           Findings& findings)
      : input_(input), options_(options), detail_(detail), findings_(findings) {}

  void compare(const Expected& expected, const Choices& found, const std::string& runtime) {
    if (geometric_part(input_, options_, found) == expected.geometry.choices()) return;
    const Geometry end(input_, options_, found);
    const std::vector<Departure> overall = end.departures_from(expected.geometry, Detail::reason);
    Geometry before = expected.geometry;
    for (const Step& step : kSteps) {
      Choices choices = before.choices();
      step.take(end.choices(), choices);
      if (overall.empty() || choices == before.choices()) continue;
      Geometry after = choices == end.choices() ? end : Geometry(input_, options_, choices);
      for (const Departure& departure : after.departures_from(before, detail_)) {
        // A later step may undo it.
        if (std::ranges::count(overall, departure.axis, &Departure::axis) == 0) continue;
        findings_.add(hazard_of(step, departure, before, after, expected), runtime);
      }
      before = std::move(after);
    }
  }

 private:
  [[nodiscard]] Hazard hazard_of(const Step& step, const Departure& departure,
                                 const Geometry& before, const Geometry& after,
                                 const Expected& expected) const {
    const AxisSpec& axis = before.spec().axes[departure.axis];
    Hazard hazard{step.hazard, static_cast<std::int64_t>(departure.axis)};
    std::string reason;
    if (step.hazard == kIgnoredAttribute) {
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
    hazard.sentence =
        detail_ == Detail::reason
            ? reason
            : "axis " + to_string(departure.axis) + ", " + to_string(axis.input_length) + " to " +
                  to_string(axis.output_length) + ": " + reason + ": " + departure.phrase;
    return hazard;
  }

  static std::string attribute_reason(const Choices& before, const Choices& after,
                                      const Expected& expected, Hazard& hazard) {
    const std::optional<Choice> theirs = own_attribute(before, after);
    const Choice choice = theirs ? *theirs : own_attribute(after, before).value_or(Choice{});
    hazard.attribute = choice.key;
    const std::string setting = choice.key + "=" + choice.value;
    if (!theirs) return "the runtime takes " + setting + ", whatever the node says";
    if (!expected.is_source) {
      return expected.name + " computes with " + setting + ", which the node does not say";
    }
    hazard.name = kExportMismatch;
    return expected.name + " has no such call and computes with " + setting +
           ", so the export is at fault";
  }

  const TensorLayout& input_;
  const ResizeOptions& options_;
  Detail detail_;
  Findings& findings_;
};

// What PyTorch computes with, where its exporters are known to write something else: ONNX's
// defaults for the two attributes that its antialias fixes, and operators from before opset 11.
AttributeChoices misstated_by_pytorch(const ResizeOptions& options) {
  const bool is_nearest = options.mode == ResizeMode::nearest;
  AttributeChoices own;
  if (options.nearest_mode == NearestMode::opset10) {
    if (is_nearest) {
      own.nearest_mode = NearestMode::floor;
    } else {
      own.transformation = CoordinateTransformation::half_pixel;
    }
  } else if (options.antialias && !is_nearest) {
    own.exclude_outside = true;
    if (options.mode == ResizeMode::cubic) own.cubic_coeff_a = -0.5;
  }
  return own;
}

}  // namespace

Findings geometry_hazards(const TensorLayout& input, const ResizeOptions& options,
                          const Question& question) {
  const DefaultFloatEnvironment environment;
  Expected expected{"", Geometry(input, options, {})};  // It throws Error on bad options.
  Findings findings;
  NodeChoices choices(input, options, question, findings);
  Comparer comparer(input, options, question.detail, findings);
  // A convention's choices may overflow on this node, or give weights that sum to zero.
  const auto guarded = [&](const std::string& name, const auto& work) {
    try {
      work();
    } catch (const Error& error) {
      findings.doubt(name, error);
    }
  };

  std::optional<Expected> exporter;
  if (const auto source = choices.of_source(); source && question.against) {
    const Convention& against = *question.against;
    guarded(against.name(), [&] {
      expected = {against.name(), Geometry(input, options, *source), is_framework(against)};
    });
  } else if (const AttributeChoices own = misstated_by_pytorch(options);
             question.exported_by_pytorch && own != AttributeChoices{}) {
    exporter = {"pytorch", Geometry(input, options, {.attributes = own}), true};
  }
  const auto compare = [&](const std::optional<Choices>& found, const std::string& runtime) {
    guarded(runtime, [&] {
      if (exporter) comparer.compare(*exporter, {}, runtime);
      if (found) comparer.compare(expected, *found, runtime);
    });
  };
  for (const Runtime& runtime : question.runtimes) compare(choices.of(runtime), runtime.name);
  if (findings.need_others(question)) {
    for (const Choices& row : honest_rows(options)) compare(row, "");
  }
  return findings;
}

}  // namespace halfpixel::audit
