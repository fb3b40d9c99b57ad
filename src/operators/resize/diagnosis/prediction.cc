#include "operators/resize/diagnosis/prediction.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "arithmetic/rounding.h"
#include "operators/resize/diagnosis/planar_fill.h"
#include "operators/resize/diagnosis/rounding_bound.h"
#include "operators/resize/spec.h"

namespace halfpixel::diagnose {
namespace {

using conventions::Precision;
using conventions::ResizeEvaluator;
using conventions::Rounding;

class ResizePrediction final : public Prediction {
 public:
  ResizePrediction(ResizeSetting& setting, const ResizeDeparture& departure,
                   std::shared_ptr<const Tensor> input)
      : setting_(setting),
        departure_(departure),
        held_(std::move(input)),
        input_(*held_),
        like_output_(*setting.answer),
        evaluator_(evaluator_of(setting, departure, input_.layout())) {}

  [[nodiscard]] const Shape& shape() const override { return evaluator_.output().shape; }

  [[nodiscard]] std::uint64_t bits_at(std::int64_t position) const override {
    return evaluator_.bits_at(input_.data(), position);
  }

  void run(Tensor& output) const override {
    evaluator_.run(input_.data(), output.data(), setting_.execution);
  }

  bool admits(std::int64_t position, std::uint64_t own, std::uint64_t observed,
              Tolerance tolerance) override {
    const double error = like_output_.difference(observed, own);
    if (tolerance == Tolerance::neighbour) {
      return std::abs(error) == 1 &&
             directed(error > 0).bits_at(input_.data(), position) == observed;
    }
    if (departure_.free_ties && tie_may_give(position, observed, tolerance)) return true;
    if (tolerance == Tolerance::within_one)
      return std::abs(error) <= 1 && !bound().geometry().copies;
    return like_output_.scalar().is_float() ? admits_float(position, own, observed)
                                            : admits_integer(position, observed);
  }

  Bound bound(std::int64_t position, std::uint64_t own) override {
    const Neighbourhood near = bound().at(input_, position);
    const double radius = std::max(near.bound, bound_with_idle_passes(position));
    return {centre_of(position, own, near), radius, radius - near.bound + near.deviation};
  }

  [[nodiscard]] std::optional<double> margin(std::int64_t position) const override {
    const bool only_picks =
        evaluator_.spec().mode == ResizeMode::nearest && !setting_.options.output_quantization;
    if (!like_output_.scalar().is_int() || only_picks) return {};
    return margin_of(evaluator_.sum_at(input_.data(), position).value,
                     truncates(departure_.choices.output));
  }

  // One formula gives each output index one coordinate, whatever the indices on other axes.
  bool admits_whole(const Tensor& observed, Tolerance tolerance) override {
    if (!departure_.free_ties) return true;
    return (!bound().geometry().crops || crops_whole_slices(observed, tolerance)) &&
           (bound().geometry().mode != ResizeMode::nearest || picks_alike(observed, tolerance));
  }

 private:
  bool picks_alike(const Tensor& observed, Tolerance tolerance) {
    std::vector<std::vector<std::uint64_t>> possible;
    for (const std::int64_t length : shape()) possible.emplace_back(length, ~std::uint64_t{0});
    for (std::int64_t position = 0; position < observed.size(); ++position) {
      if (!find_picks(position, observed.bits(position), tolerance, true)) continue;
      for (std::size_t axis = 0; axis < picks_.size(); ++axis) {
        std::uint64_t& left = possible[axis][picks_[axis].j];
        left &= picks_[axis].matching;
        if (left == 0) return false;
      }
    }
    return true;
  }

  // Each element that is extrapolated in doubt lies in a doubtful slice that is so throughout.
  bool crops_whole_slices(const Tensor& observed, Tolerance tolerance) {
    std::vector<std::vector<bool>> outside;
    for (const std::int64_t length : shape()) outside.emplace_back(length, true);
    std::vector<std::int64_t> in_doubt;
    for (std::int64_t position = 0; position < observed.size(); ++position) {
      const bool extrapolated = is_extrapolated(observed.bits(position), tolerance);
      bool doubtful = false;
      std::int64_t rest = position / observed.parts();
      for (std::size_t axis = outside.size(); axis-- > 0; rest /= shape()[axis]) {
        const Reach& reach = bound().reach(axis, rest % shape()[axis]);
        if (!extrapolated || !reach.doubtful) outside[axis][reach.j] = false;
        doubtful |= reach.doubtful;
      }
      if (doubtful && extrapolated &&
          !is_close(bits_at(position), observed.bits(position), tolerance)) {
        in_doubt.push_back(position);
      }
    }
    return std::ranges::all_of(in_doubt, [&](std::int64_t position) {
      const Shape index = observed.index_of(position);
      for (std::size_t axis = 0; axis < index.size(); ++axis) {
        if (outside[axis][index[axis]]) return true;
      }
      return bound().geometry().mode == ResizeMode::nearest &&
             find_picks(position, observed.bits(position), tolerance, false);
    });
  }

  bool is_extrapolated(std::uint64_t observed, Tolerance tolerance) {
    const ResizeGeometry& geometry = bound().geometry();
    const double value = geometry.extrapolation_value;
    if (like_output_.scalar().kind == Kind::boolean) return (observed != 0) == (value != 0);
    return is_close(evaluator_.encode(value / geometry.output_quantization.scale), observed,
                    tolerance);
  }

  // The samples that nearest may pick along one axis.
  struct Pick {
    std::int64_t j = 0;
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t sample = 0;
    std::uint64_t matching = 0;  // Bit k: first + k gives the observed value.
  };

  RoundingBound& bound() {
    if (!bound_) bound_.emplace(make_bound(own_working_type()));
    return *bound_;
  }

  [[nodiscard]] RoundingBound make_bound(ElementType working) const {
    ResizeGeometry geometry = geometry_of(evaluator_.spec());
    if (!departure_.choices.coordinates.extrapolates) geometry = without_extrapolation(geometry);
    return {std::move(geometry), working, departure_.choices.weights.edge};
  }

  [[nodiscard]] ElementType own_working_type() const {
    return working_type(input_.layout().type, like_output_.layout().type);
  }

  // Only a value that the departure's narrower type holds gets that type's wider bound.
  RoundingBound& bound_for(double observed) {
    const Precision precision = departure_.choices.sums.precision;
    if (precision == Precision::exact) return bound();
    const ElementType type = conventions::type_of(precision);
    if (facts_of(type).precision >= facts_of(own_working_type()).precision ||
        conventions::round_to(observed, precision) != observed) {
      return bound();
    }
    if (!narrow_bound_) narrow_bound_.emplace(make_bound(type));
    return *narrow_bound_;
  }

  double bound_with_idle_passes(std::int64_t position) {
    if (!std::exchange(idle_is_known_, true)) {
      if (std::optional<ResizeGeometry> geometry = with_idle_passes(bound().geometry())) {
        idle_bound_.emplace(std::move(*geometry), own_working_type());
      }
    }
    return idle_bound_ ? idle_bound_->at(input_, position).bound : 0;
  }

  const ResizeEvaluator& directed(bool up) {
    std::optional<ResizeEvaluator>& evaluator = up ? ceiling_ : floor_;
    if (!evaluator) {
      ResizeDeparture changed = departure_;
      changed.choices.output.rounding = up ? Rounding::ceil : Rounding::floor;
      changed.choices.output.plus_half = false;
      evaluator.emplace(evaluator_of(setting_, changed, input_.layout()));
    }
    return *evaluator;
  }

  // What an input element becomes in the output's type.
  std::uint64_t converted(std::int64_t position) {
    if (bound().geometry().copies) return input_.bits(position);
    if (!converter_) {
      ResizeOptions options{.sizes = input_.shape()};
      options.output_type = setting_.options.output_type;
      options.input_quantization = setting_.options.input_quantization;
      options.output_quantization = setting_.options.output_quantization;
      converter_.emplace(input_.layout(), options,
                         conventions::Choices{.quantizer = departure_.choices.quantizer,
                                              .output = departure_.choices.output});
    }
    return converter_->bits_at(input_.data(), position);
  }

  double centre_of(std::int64_t position, std::uint64_t own, const Neighbourhood& near) const {
    const double expected = like_output_.value_of(own);
    if (!std::isinf(expected)) return expected;
    // A sum that only just overflowed may honestly stay finite.
    return near.all_finite ? evaluator_.sum_at(input_.data(), position).value : std::nan("");
  }

  // A fault's taps lie outside the proof of the bound. Its output is wrong in any case, so this
  // only lets it be named: a few roundings of the largest sample, and of the longest coordinate.
  double slack_of_faults() {
    if (departure_.choices.faults == conventions::FaultChoices{}) return 0;
    const ResizeGeometry& geometry = bound().geometry();
    const auto longest = static_cast<double>(std::ranges::max(input_.shape()));
    return setting_.largest_sample * geometry.input_quantization.scale /
           geometry.output_quantization.scale *
           (rounding_error(facts_of(own_working_type()), 8) +
            rounding_error(facts_of(ElementType::float32), 8 * longest));
  }

  bool admits_float(std::int64_t position, std::uint64_t own, std::uint64_t observed) {
    const double value = like_output_.value_of(observed);
    const Neighbourhood near = bound_for(value).at(input_, position);
    if (!std::isfinite(value)) {
      if (departure_.choices.output.zero_weights_count && !near.all_finite) return true;
      return near.may_overflow && near.all_finite;
    }
    const double centre = centre_of(position, own, near);
    const double error = std::abs(value - centre) - lost_by(setting_.uncertainty, value);
    return error <= near.bound + slack_of_faults() || error <= bound_with_idle_passes(position);
  }

  bool admits_integer(std::int64_t position, std::uint64_t observed) {
    if (bound().geometry().copies) return false;
    Neighbourhood near = bound().at(input_, position);
    if (!near.inside) return false;
    near.bound += slack_of_faults();
    const double sum = evaluator_.sum_at(input_.data(), position).value;
    const std::uint64_t low = evaluator_.encode(sum - near.bound);
    const std::uint64_t high = evaluator_.encode(sum + near.bound);
    // The ends are tested apart, since a rounding that wraps does not keep their order.
    return observed == low || observed == high ||
           (like_output_.difference(observed, low) > 0 &&
            like_output_.difference(high, observed) > 0 &&
            like_output_.difference(high, low) <= 2 * near.bound + 2);
  }

  [[nodiscard]] bool is_close(std::uint64_t own, std::uint64_t observed, Tolerance tolerance) {
    if (like_output_.same(own, observed)) return true;
    const double error = std::abs(like_output_.difference(observed, own));
    if (like_output_.scalar().is_float()) {
      return error <= lost_by(setting_.uncertainty, like_output_.value_of(observed));
    }
    return tolerance == Tolerance::within_one && !bound().geometry().copies && error <= 1;
  }

  bool tie_may_give(std::int64_t position, std::uint64_t observed, Tolerance tolerance) {
    const ResizeGeometry& geometry = bound().geometry();
    const Neighbourhood near = bound().at(input_, position);
    if (near.may_be_outside && is_extrapolated(observed, tolerance)) return true;
    if (!near.may_be_inside) return false;
    if (geometry.mode == ResizeMode::nearest) {
      return find_picks(position, observed, tolerance, false);
    }
    // The exact coordinate is just outside the crop, so there is no exact sum to compare with.
    const double value = like_output_.value_of(observed);
    return !near.inside && value >= near.low && value <= near.high;
  }

  // Fills picks_, and returns whether any choice of samples gives the observed value.
  bool find_picks(std::int64_t position, std::uint64_t observed, Tolerance tolerance,
                  bool only_if_doubtful) {
    const std::int64_t part = position % input_.parts();
    position /= input_.parts();
    picks_.resize(shape().size());
    bool doubtful = false;
    for (std::size_t axis = picks_.size(); axis-- > 0; position /= shape()[axis]) {
      const Reach& reach = bound().reach(axis, position % shape()[axis]);
      if (only_if_doubtful && (reach.doubtful || !reach.inside)) return false;
      picks_[axis] = {reach.j, reach.first, reach.last, reach.first};
      doubtful |= reach.first != reach.last;
    }
    if (only_if_doubtful && !doubtful) return false;

    bool found = false;
    do {
      std::int64_t source = 0;
      for (std::size_t axis = 0; axis < picks_.size(); ++axis) {
        source = source * input_.shape()[axis] + picks_[axis].sample;
      }
      if (!is_close(converted(source * input_.parts() + part), observed, tolerance)) continue;
      found = true;
      for (Pick& pick : picks_)
        pick.matching |= std::uint64_t{1} << (pick.sample - pick.first) % 64;
    } while (next_picks());
    return found;
  }

  bool next_picks() {
    return std::ranges::any_of(picks_, [](Pick& pick) {
      pick.sample = pick.sample == pick.last ? pick.first : pick.sample + 1;
      return pick.sample != pick.first;
    });
  }

  ResizeSetting& setting_;
  ResizeDeparture departure_;
  std::shared_ptr<const Tensor> held_;
  const Tensor& input_;
  const Tensor& like_output_;  // For its type alone.
  ResizeEvaluator evaluator_;
  std::optional<ResizeEvaluator> floor_;
  std::optional<ResizeEvaluator> ceiling_;
  std::optional<ResizeEvaluator> converter_;
  std::optional<RoundingBound> bound_;
  std::optional<RoundingBound> narrow_bound_;
  std::optional<RoundingBound> idle_bound_;
  bool idle_is_known_ = false;
  std::vector<Pick> picks_;
};

}  // namespace

std::unique_ptr<Prediction> resize_prediction(ResizeSetting& setting,
                                              const ResizeDeparture& departure,
                                              std::shared_ptr<const Tensor> input) {
  const TensorLayout& layout = input->layout();
  auto model = std::make_unique<ResizePrediction>(setting, departure, std::move(input));
  if (!departure.fills_as_planar) return model;
  return filled_as_planar(std::move(model), evaluator_of(setting, departure, layout));
}

}  // namespace halfpixel::diagnose
