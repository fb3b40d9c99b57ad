#include "operators/resize/audit/coordinate_estimate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <list>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "operators/resize/conventions/axis_coordinates.h"
#include "operators/resize/geometry/axis_taps.h"
#include "operators/resize/geometry/sampling.h"
#include "operators/resize/spec.h"

namespace halfpixel::audit {
namespace {

using conventions::AxisCoordinates;
using conventions::Precision;

// A coordinate has at most kMostRoundings at the size of its axis (docs/verdicts.md), and the line
// through the two ends has as many.
constexpr double kRoundings = 2 * kMostRoundings;
// Beyond this, a coordinate's error could span two of the points where nearest may switch.
constexpr double kLargestUsefulError = 0.125;
constexpr std::size_t kMostRemembered = 48;
constexpr std::int64_t kLongestRemembered = 1 << 16;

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

// Appends the samples of the outputs that `samples` lacks. They may lie past the end of the axis.
void extend(const AxisView& view, std::vector<std::int64_t>& samples) {
  const AxisSpec& axis = view.spec.axes[view.axis];
  if (std::ssize(samples) >= axis.output_length) return;
  const AxisCoordinates coordinates(view.spec, view.axis, view.choices);
  const CoordinateEstimate line(view);
  const HalfCells cells(coordinates);
  const double error = line.error + view.choices.coordinates.nearest_tolerance;
  // Outside these, an output may be extrapolated, or the line is of no use.
  const bool crops = view.spec.transformation == CoordinateTransformation::tf_crop_and_resize;
  const double margin = crops ? error : -0.75;
  const double lowest = error > kLargestUsefulError ? HUGE_VAL : margin;
  const double highest = static_cast<double>(axis.input_length - 1) - margin;
  // An exact coordinate is a multiple of ½, or at least 1/(2·denominator) from every such multiple.
  const bool near_ties_are_ties = line.denominator != 0 && 8 * error * line.denominator < 1;

  const auto sample_of = [&](std::int64_t j) -> std::optional<std::int64_t> {
    if (const double c = line.at(j); c > lowest && c < highest) {
      const std::int64_t sample = cells.sample(c - error);
      if (sample == cells.sample(c + error)) return sample;
      if (near_ties_are_ties) return coordinates.nearest({.binary = std::floor(2 * c + 0.5) / 2});
    }
    const auto coordinate = coordinates.inside(j);
    return coordinate ? std::optional(coordinates.nearest(*coordinate)) : std::nullopt;
  };
  for (std::int64_t j = std::ssize(samples); j < axis.output_length; ++j) {
    const auto sample = sample_of(j);
    samples.push_back(sample ? std::max<std::int64_t>(*sample, 0) : kExtrapolated);
  }
}

// Then a longer axis has the same coordinates, and some more.
bool depends_on_scale_alone(const AxisView& view) {
  using enum CoordinateTransformation;
  const AxisSpec& axis = view.spec.axes[view.axis];
  const CoordinateTransformation kind = view.spec.transformation;
  return axis.scale != 1 && axis.output_length > 1 &&
         (kind == half_pixel || kind == pytorch_half_pixel || kind == asymmetric ||
          kind == tf_half_pixel_for_nn);
}

// A sweep asks for one scale at thousands of lengths, which would take time quadratic in them.
std::vector<std::int64_t>& remembered_samples(const AxisView& view) {
  using Key =
      std::tuple<CoordinateTransformation, NearestMode, conventions::CoordinateChoices, Fraction>;
  using Entry = std::pair<Key, std::vector<std::int64_t>>;
  thread_local std::list<Entry> recent;
  Key key{view.spec.transformation, view.spec.nearest_mode, view.choices.coordinates,
          view.spec.axes[view.axis].scale};
  if (const auto entry = std::ranges::find(recent, key, &Entry::first); entry != recent.end()) {
    recent.splice(recent.begin(), recent, entry);
  } else {
    if (recent.size() == kMostRemembered) recent.pop_back();
    recent.emplace_front(std::move(key), std::vector<std::int64_t>{});
  }
  return recent.front().second;
}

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
  std::vector<std::int64_t> samples;
  if (!axis.resized) {
    samples.resize(static_cast<std::size_t>(axis.output_length));
    std::iota(samples.begin(), samples.end(), 0);
    return samples;
  }
  if (depends_on_scale_alone(view) && axis.output_length <= kLongestRemembered) {
    std::vector<std::int64_t>& known = remembered_samples(view);
    extend(view, known);
    samples.assign(known.begin(), known.begin() + axis.output_length);
  } else {
    extend(view, samples);
  }
  for (std::int64_t& sample : samples) sample = std::min(sample, axis.input_length - 1);
  return samples;
}

}  // namespace halfpixel::audit
