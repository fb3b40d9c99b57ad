#include "operators/resize/audit/geometry.h"

#include <algorithm>

#include "core/element_type.h"
#include "operators/resize/audit/weight_difference.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/spec.h"

namespace halfpixel::audit {
namespace {

using conventions::Choices;
using conventions::Precision;
using conventions::ScaleReading;
using std::to_string;

std::string source_text(std::int64_t sample) {
  return sample == kExtrapolated ? "nothing" : to_string(sample);
}

std::string sample_difference(const std::vector<std::int64_t>& found,
                              const std::vector<std::int64_t>& expected) {
  const auto [ours, theirs] = std::ranges::mismatch(found, expected);
  if (ours == found.end()) return {};
  std::size_t count = 0;
  for (std::size_t j = 0; j < found.size(); ++j) count += found[j] != expected[j] ? 1 : 0;
  return to_string(count) + " of " + to_string(found.size()) + " outputs " +
         (count == 1 ? "reads" : "read") + " another sample; output " +
         to_string(ours - found.begin()) + " reads " + source_text(*ours) + ", not " +
         source_text(*theirs);
}

bool is_same_axis(const AxisSpec& first, const AxisSpec& second) {
  return first.resized == second.resized && first.scale == second.scale &&
         first.resized_length == second.resized_length && first.roi_start == second.roi_start &&
         first.roi_end == second.roi_end;
}

bool is_same_filter(const ResizeSpec& first, const ResizeSpec& second) {
  const auto fields = [](const ResizeSpec& spec) {
    return std::tie(spec.mode, spec.transformation, spec.nearest_mode, spec.antialias,
                    spec.exclude_outside, spec.cubic_coeff_a);
  };
  return fields(first) == fields(second);
}

}  // namespace

Choices geometric_part(const TensorLayout& input, const ResizeOptions& options, Choices choices) {
  const conventions::WeightChoices weights = choices.weights;
  choices = {choices.attributes, choices.geometry, choices.coordinates};
  choices.geometry.always_resampled = 0;
  if (options.mode == ResizeMode::nearest) return choices;

  choices.weights.edge = weights.edge;
  if (facts_of(input.type).is_int()) {  // Fixed point is then a part of how it rounds.
    choices.coordinates.step_bits = choices.coordinates.phase_bits = std::nullopt;
  } else {
    choices.weights.bits = weights.bits;
  }
  // A filter is continuous, but for the ends of a crop.
  if (options.coordinate_transformation_mode != CoordinateTransformation::tf_crop_and_resize) {
    choices.coordinates.precision = choices.coordinates.stored_as = Precision::exact;
    choices.coordinates.formula = {};
    if (choices.geometry.scale == ScaleReading::stored) {
      choices.geometry.scale = ScaleReading::simplest;
    }
  }
  return choices;
}

Geometry::Geometry(const TensorLayout& input, const ResizeOptions& options, const Choices& choices)
    : choices_(geometric_part(input, options, choices)),
      spec_(std::make_shared<ResizeSpec>(conventions::read_resize_like(input, options, choices_))),
      samples_(std::make_shared<decltype(samples_)::element_type>()) {}

std::vector<Departure> Geometry::departures_from(const Geometry& expected, Detail detail) const {
  const bool same_method = is_same_filter(spec(), expected.spec()) &&
                           choices_.coordinates == expected.choices_.coordinates &&
                           choices_.weights == expected.choices_.weights;
  const bool copies = spec().mode == ResizeMode::nearest;
  const bool is_empty = std::ranges::count(spec().axes, 0, &AxisSpec::output_length) != 0;
  std::vector<Departure> departures;
  for (std::size_t axis = 0; axis < spec().axes.size(); ++axis) {
    const AxisSpec& ours = spec().axes[axis];
    const AxisSpec& theirs = expected.spec().axes[axis];
    std::string phrase;
    if (ours.output_length != theirs.output_length) {
      phrase = "the length is " + to_string(ours.output_length) + ", not " +
               to_string(theirs.output_length);
    } else if (!is_empty && (ours.resized || theirs.resized) &&
               !(same_method && is_same_axis(ours, theirs))) {
      phrase = copies ? sample_difference(samples(axis), expected.samples(axis))
                      : weight_difference(view(axis), expected.view(axis), detail);
    }
    if (!phrase.empty()) departures.push_back({axis, phrase});
  }
  return departures;
}

const std::vector<std::int64_t>& Geometry::samples(std::size_t axis) const {
  if (!samples_->contains(axis)) samples_->emplace(axis, nearest_samples(view(axis)));
  return samples_->at(axis);
}

}  // namespace halfpixel::audit
