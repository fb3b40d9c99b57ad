#include "audit/geometry.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "conventions/axis_table.h"
#include "conventions/profiles.h"
#include "conventions/resize_evaluator.h"
#include "core/element_type.h"
#include "core/resize_spec.h"

namespace halfpixel::audit {
namespace {

using conventions::Choices;
using conventions::Precision;
using conventions::ScaleReading;
using std::to_string;

// Each weight is the double nearest to a fraction, so equal filters are far closer than this.
constexpr double kExactWeightError = 1e-9;
// docs/verdicts.md allows a float32 coordinate 12 roundings at the size of its axis. A filter's
// weights, all taken together, move by at most 8 times as much as the coordinate does.
constexpr double kWeightErrorPerLength = 8 * 12 * 0x1p-24;

void keep_geometric_part(const TensorLayout& input, const ResizeOptions& options, Choices& part) {
  const conventions::WeightChoices weights = part.weights;
  part = {part.attributes, part.geometry, part.coordinates};
  part.geometry.always_resampled = 0;
  if (options.mode == ResizeMode::nearest) return;

  part.weights.edge = weights.edge;
  if (facts_of(input.type).is_int()) {  // Fixed point is then a part of how it rounds.
    part.coordinates.step_bits = part.coordinates.phase_bits = std::nullopt;
  } else {
    part.weights.bits = weights.bits;
  }
  // A filter is continuous, but for the ends of a crop.
  if (options.coordinate_transformation_mode != CoordinateTransformation::tf_crop_and_resize) {
    part.coordinates.precision = part.coordinates.stored_as = Precision::exact;
    part.coordinates.formula = {};
    if (part.geometry.scale == ScaleReading::stored) part.geometry.scale = ScaleReading::simplest;
  }
}

// The weight of each sample. It is empty for an extrapolated output.
using Row = std::map<std::int64_t, double>;

class Rows {
 public:
  Rows(const ResizeSpec& spec, std::size_t axis, const Choices& choices) {
    if (spec.axes[axis].resized) table_.emplace(spec, axis, choices);
  }

  Row operator[](std::int64_t j) const {
    if (!table_) return {{j, 1.0}};
    const conventions::Taps taps = table_->at(j);
    Row row;
    for (std::size_t i = 0; !taps.outside && i < taps.samples.size(); ++i) {
      row[taps.samples[i]] += taps.weights[i];
    }
    return row;
  }

 private:
  std::optional<conventions::AxisTable> table_;
};

// Σ|difference of weights|
double distance(Row first, const Row& second) {
  for (const auto& [sample, weight] : second) first[sample] -= weight;
  double sum = 0;
  for (const auto& [sample, weight] : first) sum += std::abs(weight);
  return sum;
}

std::string source_of(const Row& row) {
  return row.empty() ? "nothing" : to_string(row.begin()->first);
}

std::string difference_of(const Rows& found, const Rows& expected, std::int64_t outputs,
                          bool copies, double tolerance) {
  std::int64_t count = 0;
  std::int64_t worst = 0;
  double largest = 0;
  for (std::int64_t j = 0; j < outputs; ++j) {
    const double apart = distance(found[j], expected[j]);
    if (apart <= tolerance) continue;
    ++count;
    if (apart > largest) std::tie(worst, largest) = std::pair{j, apart};
  }
  if (count == 0) return {};
  const std::string share = to_string(count) + " of " + to_string(outputs) + " outputs ";
  if (copies) {
    return share + (count == 1 ? "reads" : "read") + " another sample; output " + to_string(worst) +
           " reads " + source_of(found[worst]) + ", not " + source_of(expected[worst]);
  }
  // Both rows sum to 1, so samples within a range give sums that differ by at most half of
  // `largest` times that range.
  const auto percent = static_cast<int>(std::ceil(50 * largest - kExactWeightError));
  const std::string start = share + (count == 1 ? "has" : "have") + " other weights; output ";
  if (found[worst].empty() != expected[worst].empty()) {
    return start + to_string(worst) + " falls on the other side of the crop's edge";
  }
  return start + to_string(worst) + " can move by " + to_string(percent) + "% of the data's range";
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

Choices choices_on_node(const std::optional<Convention>& convention, const TensorLayout& input,
                        const ResizeOptions& options) {
  if (!convention) return {};
  Choices choices = conventions::choices_for(*convention, input, options);
  // PyTorch had the scale that its user typed; only the export narrowed it to float32.
  const conventions::Profile* profile = convention->definition().profile;
  if (profile != nullptr && profile->package == conventions::Package::pytorch &&
      choices.geometry.scale == ScaleReading::stored) {
    choices.geometry.scale = ScaleReading::simplest;
  }
  return choices;
}

Geometry::Geometry(const TensorLayout& input, const ResizeOptions& options, const Choices& choices)
    : choices_(choices) {
  keep_geometric_part(input, options, choices_);
  spec_ = std::make_shared<ResizeSpec>(conventions::read_resize_like(input, options, choices_));
}

std::vector<Departure> Geometry::departures_from(const Geometry& expected) const {
  const bool same_method = is_same_filter(spec(), expected.spec()) &&
                           choices_.coordinates == expected.choices_.coordinates &&
                           choices_.weights == expected.choices_.weights;
  const bool copies = spec().mode == ResizeMode::nearest;
  const bool crops = spec().transformation == CoordinateTransformation::tf_crop_and_resize;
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
      const auto length = static_cast<double>(ours.input_length);
      phrase = difference_of(
          {spec(), axis, choices_}, {expected.spec(), axis, expected.choices_}, ours.output_length,
          copies, crops ? std::min(0.5, kWeightErrorPerLength * length) : kExactWeightError);
    }
    if (!phrase.empty()) departures.push_back({axis, phrase});
  }
  return departures;
}

std::optional<std::vector<std::int64_t>> Geometry::samples(std::size_t axis) const {
  const Rows rows(spec(), axis, choices_);
  std::vector<std::int64_t> samples;
  for (std::int64_t j = 0; j < spec().axes[axis].output_length; ++j) {
    const Row row = rows[j];
    if (row.empty()) return std::nullopt;
    samples.push_back(row.begin()->first);
  }
  return samples;
}

}  // namespace halfpixel::audit
