#include "audit/coordinate_estimate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "conventions/axis_coordinates.h"
#include "core/resize_spec.h"
#include "geometry/axis_taps.h"

namespace halfpixel::audit {
namespace {

using conventions::AxisCoordinates;
using conventions::Precision;

// A coordinate has at most 12 roundings at the size of its axis (docs/verdicts.md), and the line
// through the two ends has as many.
constexpr double kRoundings = 2 * 12;
// Beyond this, a coordinate's error could span two of the points where nearest may switch.
constexpr double kLargestUsefulError = 0.125;

double unit_roundoff(Precision precision) {
  if (precision == Precision::float32) return 0x1p-24;
  return precision == Precision::exact || precision == Precision::float64 ? 0x1p-53 : HUGE_VAL;
}

bool is_near_a_line(const conventions::CoordinateChoices& choices) {
  return !choices.step_bits && !choices.phase_bits &&
         choices.formula != conventions::CoordinateFormula::accumulate;
}

// Every rule of R4 is constant between two neighbouring multiples of ½.
class HalfCells {
 public:
  explicit HalfCells(const AxisCoordinates& coordinates)
      : offsets_{coordinates.nearest({.binary = 0.25}), coordinates.nearest({.binary = 0.75})} {}

  // For c > −1, where the conversion is a floor.
  [[nodiscard]] std::int64_t sample(double c) const {
    const auto cell = static_cast<std::int64_t>(2 * c + 2);
    return cell / 2 - 1 + offsets_[cell & 1];
  }

 private:
  std::array<std::int64_t, 2> offsets_;
};

}  // namespace

CoordinateEstimate::CoordinateEstimate(const AxisView& view) {
  const AxisSpec& axis = view.spec.axes[view.axis];
  if (!axis.resized) return;
  const conventions::CoordinateChoices& choices = view.choices.coordinates;
  error = HUGE_VAL;
  if (!is_near_a_line(choices)) return;

  const AxisCoordinates coordinates(view.spec, view.axis, view.choices);
  const auto value_of = [](const conventions::Coordinate& c) {
    return c.binary ? *c.binary : c.ratio.nearest();
  };
  const conventions::Coordinate start = coordinates.at(0);
  const std::int64_t steps = std::max<std::int64_t>(axis.output_length - 1, 1);
  const double last = value_of(coordinates.at(axis.output_length - 1));
  first = value_of(start);
  step = (last - first) / static_cast<double>(steps);
  if (!start.binary) denominator = start.ratio.bottom.convert_to<double>();
  const double size = 1 + static_cast<double>(axis.input_length) + std::abs(first) + std::abs(last);
  error = kRoundings * size *
          std::max(unit_roundoff(choices.precision), unit_roundoff(choices.stored_as));
}

std::vector<std::int64_t> nearest_samples(const AxisView& view) {
  const AxisSpec& axis = view.spec.axes[view.axis];
  require_affordable_tables(static_cast<double>(axis.output_length) * sizeof(std::int64_t));
  std::vector<std::int64_t> samples(static_cast<std::size_t>(axis.output_length));
  if (!axis.resized) {
    std::iota(samples.begin(), samples.end(), 0);
    return samples;
  }

  const AxisCoordinates coordinates(view.spec, view.axis, view.choices);
  const CoordinateEstimate line(view);
  const HalfCells cells(coordinates);
  const double error = line.error + view.choices.coordinates.nearest_tolerance;
  const std::int64_t last = axis.input_length - 1;
  // Outside these, an output may be extrapolated, or the line is of no use.
  const bool crops = view.spec.transformation == CoordinateTransformation::tf_crop_and_resize;
  const double lowest = error > kLargestUsefulError ? HUGE_VAL : crops ? error : -0.75;
  const double highest = static_cast<double>(last) + (crops ? -error : 1);
  // An exact coordinate is a multiple of ½, or at least 1/(2·denominator) from every such multiple.
  const bool near_ties_are_ties = line.denominator != 0 && 8 * error * line.denominator < 1;

  for (std::int64_t j = 0; j < axis.output_length; ++j) {
    const double c = line.at(j);
    const bool is_inside = c > lowest && c < highest;
    std::int64_t sample = is_inside ? cells.sample(c - error) : 0;
    if (is_inside && sample == cells.sample(c + error)) {
      // The whole interval reads this sample.
    } else if (is_inside && near_ties_are_ties) {
      sample = coordinates.nearest({.binary = std::floor(2 * c + 0.5) / 2});
    } else if (const auto coordinate = coordinates.inside(j)) {
      sample = coordinates.nearest(*coordinate);
    } else {
      samples[static_cast<std::size_t>(j)] = kExtrapolated;
      continue;
    }
    samples[static_cast<std::size_t>(j)] = std::clamp<std::int64_t>(sample, 0, last);
  }
  return samples;
}

}  // namespace halfpixel::audit
