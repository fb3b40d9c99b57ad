// An operation, as the search sees it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/variant.h"
#include "operation/tensor.h"

namespace halfpixel::conventions {
enum class Scope : std::uint8_t;
}

namespace halfpixel::diagnose {

// How near an output must be to a prediction.
enum class Tolerance : std::uint8_t {
  exact,
  honest,      // Floating-point arithmetic, and then the prediction's last rounding, could give it.
  neighbour,   // An integer next to the prediction's sum.
  within_one,  // An integer next to the prediction's output.
};

// An honest finite float is at most `radius` from `centre`. Either is NaN where none is honest.
struct Bound {
  double centre = 0;
  double radius = 0;
  double deviation = radius;  // What the standard deviation of an honest error stays within.
};

// The operator under one hypothesis, on one input. Any call may throw Error. The defaults suit
// integer arithmetic, which has no rounding errors to excuse.
class Prediction {
 public:
  virtual ~Prediction() = default;

  [[nodiscard]] virtual const Shape& shape() const = 0;
  [[nodiscard]] virtual std::uint64_t bits_at(std::int64_t position) const = 0;

  virtual void run(Tensor& output) const {
    for (std::int64_t i = 0; i < output.size(); ++i) output.set_bits(i, bits_at(i));
  }

  // For an element that is not the prediction's `own`, and a tolerance other than exact.
  virtual bool admits(std::int64_t /*position*/, std::uint64_t /*own*/, std::uint64_t /*observed*/,
                      Tolerance /*tolerance*/) {
    return false;
  }

  // For a float element that it gives as `own`.
  virtual Bound bound(std::int64_t /*position*/, std::uint64_t /*own*/) { return {NAN, NAN}; }

  // False where the output depends on memory that is not known. Any value is near that.
  [[nodiscard]] virtual bool knows(std::int64_t /*position*/) const { return true; }

  // How far the value is, before its last rounding, from rounding to another step.
  [[nodiscard]] virtual std::optional<double> margin(std::int64_t /*position*/) const { return {}; }

  // What cannot be judged element by element. It is asked once every element has passed.
  virtual bool admits_whole(const Tensor& /*observed*/, Tolerance /*tolerance*/) { return true; }
};

// What an output is made from.
enum class Reads : std::uint8_t {
  own_element,  // Such an operator has so few variants that the search can try all their sets.
  one_sample,   // It is right or wrong, never near, so losses are a poor guide.
  weighted_samples,
};

// What the search and the verdicts need to know of a call.
struct Facts {
  std::string_view name{};     // Of the operator.
  conventions::Scope scope{};  // That of a convention's keys which holds for it.
  TypeFacts output{};          // Of a scalar.
  Reads reads = Reads::own_element;
  std::vector<std::size_t> resampled_axes{};  // A wrong coordinate moves a whole slice of one.
  // Each index of these gives a plane of its own, in the input and in the output.
  std::vector<std::size_t> plane_axes{};
  bool takes_any_input = false;    // predict() is quick on other data too, but for work_per_input.
  double largest_sample = 0;       // The largest finite size that an output may read.
  double zero = 0;                 // The output that stands for the real zero.
  std::optional<double> filler{};  // What an output that reads nothing is.

  bool rounds_sums = false;        // To integers.
  bool ends_in_quantizer = false;  // That last rounding is QuantizeLinear's, which ONNX defines.
  bool sums_in_16_bits = false;    // Honest arithmetic may, so its worst case is very loose.
  // The same few results recur all over the output. So differences at ties are little evidence, and
  // one wrong code can fill a stretch as garbage would.
  bool results_recur = false;
  std::string_view design{};  // The name of a convention whose bits stand for the answer.
  Uncertainty uncertainty{};  // Of the observed floats.

  // In samples read: for an output among all the others, for one on its own, and to start either.
  double work_per_element = 1;
  double work_per_probe = 1;
  double work_per_prediction = 0;
  double work_per_input = 0;  // To start on data that has not been kept.
};

// What a real package does with the call.
struct ProfileHypothesis {
  std::string_view name;
  Hypothesis whole;  // It gives the package's bits, but may have variants that are no causes.
  Hypothesis parts;  // A variant for each slot in which it departs from the answer.
  double cost = 0;   // Of the parts together. It is more if the package was called otherwise.
};

// A convention whose bits are the truth.
struct Design {
  Hypothesis whole;
  Hypothesis parts;
  Hypothesis undoing;  // For each part, the answer's way in its place.
};

// A kernel's loops stop short where it leaves an axis as it is.
struct SkippedAxis {
  std::size_t axis = 0;
  Hypothesis causes;
  Hypothesis whole;  // Those, and that the axis is left as it is.
};

// The defaults suit an operator that has nothing to say.
class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual const Facts& facts() const = 0;
  // The first data input. An input that tells two explanations apart takes its place.
  [[nodiscard]] virtual const Tensor& input() const = 0;
  [[nodiscard]] virtual const Tensor& answer() const = 0;

  // The variants to search. Those that set the shape come first, and each comes before all whose
  // may_matter() depends on it. Within a slot, the likelier come first.
  virtual const std::vector<Entry>& catalogue() = 0;

  // `data` has the input's layout, and outlives the prediction. Throws Error if the hypothesis does
  // not suit the call.
  virtual std::unique_ptr<Prediction> predict(const Hypothesis& hypothesis, const Tensor& data) = 0;

  // Promises that this data stays until the problem ends, so that work on it may be kept.
  virtual void keep(const Tensor& /*data*/) {}

  // Lines that derive the answer at a position, and say what `fit` makes of it.
  virtual std::string work_out(std::int64_t position, const Hypothesis& fit) = 0;

  // Those that model the call.
  virtual std::vector<ProfileHypothesis> profiles() { return {}; }

  // Throws Error where the convention does not model the call.
  virtual Design design(const Convention& convention) {
    throw Error("explain: " + std::string(facts().name) + " has no choices, so " +
                convention.name() + " says nothing of it");
  }

  // The same call on 8-bit data, with an output of that type. Null if that has no meaning.
  virtual std::unique_ptr<Problem> on_bytes(const Tensor& /*bytes*/) { return nullptr; }

  // For where no profile fits: each package's nearest arithmetic, on the call as it is and as it
  // may have been misread. That finds more causes at once than the search can.
  virtual std::vector<Hypothesis> guesses() { return {}; }

  // The search cannot find these, since most of the output is then garbage. Fewest causes first.
  virtual std::vector<SkippedAxis> skipped_axes() { return {}; }

  // Moves some of a trial input to where the variants of this call differ most.
  virtual void sharpen(Tensor& /*data*/, std::uint64_t /*seed*/) const {}

  // Derives the length of an axis that the output has wrong.
  [[nodiscard]] virtual std::string work_out_shape(const Shape& /*observed*/) const { return {}; }

  // The mean of the output less the unrounded sums, where those are rounded to integers.
  virtual std::optional<double> bias_from_sums(const Tensor& /*observed*/) { return {}; }

  // How the operator's other outputs differ; empty if they do not.
  [[nodiscard]] virtual std::string other_outputs() const { return {}; }
};

// Prediction::margin(), for a value in steps that is truncated, or else rounded to nearest.
inline double margin_of(double steps, bool truncates) {
  const double to_whole = std::abs(steps - std::round(steps));
  return truncates ? to_whole : 0.5 - to_whole;
}

// The most that a float may have lost since the runtime gave it.
inline double lost_by(const Uncertainty& uncertainty, double observed) {
  return std::max(uncertainty.absolute, uncertainty.relative * std::abs(observed));
}

}  // namespace halfpixel::diagnose
