// How far honest floating-point arithmetic can take each output of a Resize from its answer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "arithmetic/choices.h"
#include "arithmetic/error_growth.h"
#include "operation/tensor.h"
#include "operators/resize/diagnosis/geometry.h"

namespace halfpixel::diagnose {

// The type whose arithmetic is honest for a Resize: the narrower of its float types, or float32.
ElementType working_type(ElementType input, ElementType output);

// A runtime may filter an axis that is not resized, with the weights 0, 1, 0, 0. Returns the
// geometry that has such passes, if floating point can get those weights wrong.
std::optional<ResizeGeometry> with_idle_passes(ResizeGeometry geometry);

// What output j of one axis may read, given the error of its coordinate.
struct Reach {
  std::int64_t j = -1;
  std::int64_t first = 0;  // These samples may lie outside the axis.
  std::int64_t last = 0;
  double gain = 1;        // G = Σ|weight|.
  double shift = 0;       // S bounds Σ|change of weight| that the coordinate's error makes.
  double noise = 0;       // N bounds Σ|error of weight| from evaluating it.
  bool inside = true;     // The exact coordinate is not extrapolated,
  bool doubtful = false;  // though a computed one may say otherwise.
};

// The finite samples within reach of one output.
struct Neighbourhood {
  double low = 0;
  double high = 0;
  bool all_finite = true;
  bool inside = true;
  bool may_be_inside = true;
  bool may_be_outside = false;
  bool may_overflow = false;  // An intermediate may, which gives an infinity or a NaN.
  double bound = 0;           // In the output's units.
  double deviation = 0;       // Like `bound`, for the standard deviation of an honest error.
};

// It keeps the reaches that it has worked out, so only one thread may use it.
class RoundingBound {
 public:
  RoundingBound(ResizeGeometry geometry, ElementType working,
                conventions::Edge edge = conventions::Edge::clamp);

  [[nodiscard]] const ResizeGeometry& geometry() const { return geometry_; }

  const Reach& reach(std::size_t axis, std::int64_t j);

  // For the output at a position. An honest float is within `bound` of the answer; an honest sum
  // that is yet to be rounded to an integer is within it of the exact sum.
  Neighbourhood at(const Tensor& input, std::int64_t position);

 private:
  struct Span {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t length = 0;
    std::int64_t stride = 0;
  };

  [[nodiscard]] Reach work_out(const AxisGeometry& axis, std::int64_t j) const;
  void weigh(const AxisGeometry& axis, double c, double drift, Reach& reach) const;
  void gather(const Tensor& input, std::size_t depth, std::int64_t offset,
              Neighbourhood& near) const;
  [[nodiscard]] double counted_terms(double terms) const;
  [[nodiscard]] double working_roundings(double terms) const;
  [[nodiscard]] double arithmetic_error(double terms) const;

  ResizeGeometry geometry_;
  conventions::Edge edge_;
  TypeFacts working_;  // Of products and sums.
  TypeFacts wide_;     // Of coordinates and weights: float32 at least.
  double unit_;        // The working type's u.
  double wide_unit_;
  double underflow_;  // What one operation may lose below the normal numbers.
  double greatest_;
  std::vector<std::vector<Reach>> reaches_;
  std::vector<Span> spans_;
};

}  // namespace halfpixel::diagnose
