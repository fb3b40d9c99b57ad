#include "operators/resize/audit/weight_difference.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "arithmetic/ratio.h"
#include "operators/resize/conventions/axis_table.h"
#include "operators/resize/geometry/sampling.h"
#include "operators/resize/spec.h"

namespace halfpixel::audit {
namespace {

using std::to_string;

// Each weight is the double nearest to a fraction, so equal filters are far closer than this.
constexpr double kExactWeightError = 1e-9;
// A filter's weights, all taken together, move by at most this many times what its coordinate does.
constexpr double kSteepness = 8;
constexpr double kWeightErrorPerLength = kSteepness * kCoordinateError;

// The weight of each sample. It is empty for an extrapolated output.
using Row = std::map<std::int64_t, double>;

class Rows {
 public:
  explicit Rows(const AxisView& view) {
    if (view.spec.axes[view.axis].resized) table_.emplace(view.spec, view.axis, view.choices);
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

bool crops(const AxisView& view) {
  return view.spec.transformation == CoordinateTransformation::tf_crop_and_resize;
}

// R5's g.
double narrowing_of(const AxisView& view) {
  const Fraction& scale = view.spec.axes[view.axis].scale;
  return view.spec.antialias && scale < 1 ? conventions::Ratio::of(scale).nearest() : 1;
}

// The outputs that are sure to have the same weights on both sides, with no need to work them out.
class Agreement {
 public:
  Agreement(const AxisView& found, const AxisView& expected, double tolerance) : line_(expected) {
    const CoordinateEstimate other(found);
    const AxisSpec& axis = expected.spec.axes[expected.axis];
    const std::int64_t last = axis.output_length - 1;
    const double narrowing = narrowing_of(expected);
    const double apart =
        std::max(std::abs(line_.first - other.first), std::abs(line_.at(last) - other.at(last)));
    const bool same_filter = narrowing == narrowing_of(found) &&
                             found.spec.cubic_coeff_a == expected.spec.cubic_coeff_a &&
                             !found.choices.weights.bits && !expected.choices.weights.bits;
    const double error = line_.error + other.error;
    if (!same_filter || !(error < 1) || 2 * kSteepness * apart > tolerance) return;

    const bool same_edges = !crops(found) && !crops(expected) &&
                            found.spec.exclude_outside == expected.spec.exclude_outside &&
                            found.choices.weights.edge == expected.choices.weights.edge;
    const double reach = (expected.spec.mode == ResizeMode::cubic ? 2 : 1) / narrowing;
    lowest_ = same_edges ? -HUGE_VAL : reach - 1 + error + apart;
    highest_ = static_cast<double>(axis.input_length - 1) - lowest_;
  }

  [[nodiscard]] bool is_total() const { return lowest_ == -HUGE_VAL; }
  [[nodiscard]] bool holds(std::int64_t j) const {
    return line_.at(j) > lowest_ && line_.at(j) < highest_;
  }

 private:
  CoordinateEstimate line_;
  // Between these coordinates the filter stays within the axis.
  double lowest_ = 0;
  double highest_ = 0;
};

}  // namespace

std::string weight_difference(const AxisView& found, const AxisView& expected, Detail detail) {
  const AxisSpec& axis = found.spec.axes[found.axis];
  const auto length = static_cast<double>(axis.input_length);
  const double tolerance =
      crops(found) ? std::min(0.5, kWeightErrorPerLength * length) : kExactWeightError;
  const Agreement agreement(found, expected, tolerance);
  if (agreement.is_total()) return {};

  const Rows ours(found);
  const Rows theirs(expected);
  std::int64_t count = 0;
  std::int64_t worst = 0;
  double largest = 0;
  for (std::int64_t j = 0; j < axis.output_length; ++j) {
    if (agreement.holds(j)) continue;
    const double apart = distance(ours[j], theirs[j]);
    if (apart <= tolerance) continue;
    if (detail == Detail::reason) return "outputs have other weights";
    ++count;
    if (apart > largest) std::tie(worst, largest) = std::pair{j, apart};
  }
  if (count == 0) return {};
  const std::string start = to_string(count) + " of " + to_string(axis.output_length) +
                            " outputs " + (count == 1 ? "has" : "have") +
                            " other weights; output " + to_string(worst);
  if (ours[worst].empty() != theirs[worst].empty()) {
    return start + " falls on the other side of the crop's edge";
  }
  // Both rows sum to 1, so samples within a range give sums that differ by at most half of
  // `largest` times that range.
  const auto percent = static_cast<int>(std::ceil(50 * largest - kExactWeightError));
  return start + " can move by " + to_string(percent) + "% of the data's range";
}

}  // namespace halfpixel::audit
