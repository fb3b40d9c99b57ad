// An operator's call, as the search sees it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "conventions/profiles.h"
#include "core/operator.h"
#include "diagnose/elements.h"
#include "diagnose/resize_geometry.h"
#include "diagnose/variant.h"

namespace halfpixel::diagnose {

// How near an output must be to a model's.
enum class Tolerance : std::uint8_t {
  exact,
  honest,      // Floating-point arithmetic, and then the model's last rounding, could give it.
  neighbour,   // An integer next to the model's sum.
  within_one,  // An integer next to the model's output.
};

// An honest finite float is at most `radius` from `centre`. Either is NaN where none is honest.
struct Leeway {
  double centre = 0;
  double radius = 0;
  double deviation = radius;  // What the standard deviation of an honest error stays within.
};

// The operator under one hypothesis, on one input. Any call may throw Error.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual const Shape& shape() const = 0;
  [[nodiscard]] virtual std::uint64_t bits_at(std::int64_t position) const = 0;
  virtual void run(Elements& output) const = 0;

  // For an element that is not the model's `own`, and a tolerance other than exact.
  virtual bool admits(std::int64_t position, std::uint64_t own, std::uint64_t observed,
                      Tolerance tolerance) = 0;

  // For a float element that the model gives as `own`.
  virtual Leeway leeway(std::int64_t position, std::uint64_t own) = 0;

  // What cannot be judged element by element. It is asked once every element has passed.
  virtual bool admits_whole(const Elements& observed, Tolerance tolerance) = 0;
};

// What decides which variants are tried, whether ONNX allows them, and how they are worded.
struct Call {
  Operator kind = Operator::resize;
  TypeFacts input{};  // Of scalars.
  TypeFacts output{};
  Elements::Extent extent{};  // Of the input of a Resize.
  bool has_zero_point = false;
  // In samples read: for an output among all the others, and for one on its own.
  double work_per_element = 1;
  double work_per_probe = 1;
  double work_per_model = 0;

  ResizeOptions options{};
  ResizeGeometry geometry{};
  std::vector<std::string> scales{};

  std::int64_t axis = 0;
  std::vector<std::int64_t> other_axes{};  // Those that the scale's shape would also suit.
  bool saturate = true;
  std::int64_t levels = 0;
  bool input_is_zeros = false;  // Set for DynamicQuantizeLinear alone.

  Uncertainty uncertainty{};  // Of the observed floats.

  [[nodiscard]] bool is_resize() const { return kind == Operator::resize; }
  [[nodiscard]] bool rounds_sums() const {
    return is_resize() && output.is_int() && !geometry.copies;
  }
  // The last rounding of such a Resize is QuantizeLinear's, which ONNX defines.
  [[nodiscard]] bool ends_in_quantizer() const {
    return is_resize() && options.output_quantization.has_value();
  }
  [[nodiscard]] bool has_ties() const {
    return is_resize() && (geometry.mode == ResizeMode::nearest || geometry.crops);
  }
};

class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual const Call& call() const = 0;
  [[nodiscard]] virtual const Elements& input() const = 0;
  [[nodiscard]] virtual const Elements& answer() const = 0;

  // `data` has the input's layout, and outlives the model. Throws Error if the hypothesis does not
  // suit the call.
  virtual std::unique_ptr<Model> model(const Hypothesis& hypothesis, const Elements& data) = 0;

  // For the call as `reading` has it. Throws Error if the profile does not model that.
  [[nodiscard]] virtual conventions::Choices choices_of(const Convention& profile,
                                                        const Hypothesis& reading,
                                                        conventions::Fidelity fidelity) const = 0;

  // Moves some of a trial input to where this call is sensitive.
  virtual void aim(Elements& data, std::uint64_t seed) const = 0;

  // Lines that derive the answer at a position, and say what `fit` makes of it.
  virtual std::string work_out(std::int64_t position, const Hypothesis& fit) = 0;

  // Derives the length of an axis that the output has wrong. It may be empty.
  [[nodiscard]] virtual std::string work_out_shape(const Shape& observed) const = 0;

  // The mean of the output less the unrounded sums, where those are rounded to integers.
  virtual std::optional<double> bias_from_sums(const Elements& observed) = 0;

  // How the operator's other outputs differ; empty if they do not.
  [[nodiscard]] virtual std::string other_outputs() const = 0;
};

// The most that a float may have lost since the runtime gave it.
inline double lost_by(const Uncertainty& uncertainty, double observed) {
  return std::max(uncertainty.absolute, uncertainty.relative * std::abs(observed));
}

}  // namespace halfpixel::diagnose
