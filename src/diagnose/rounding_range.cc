#include "diagnose/rounding_range.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "arithmetic/rounding.h"

namespace halfpixel::diagnose {
namespace {

using conventions::Rounding;

// The float furthest from `own` in a direction, 1 or −1, that the bound holds.
std::uint64_t furthest_float(const Tensor& answer, std::uint64_t own, const Bound& bound,
                             double direction) {
  constexpr double kGreatest = std::numeric_limits<double>::max();
  double end = std::clamp(bound.centre + direction * bound.radius, -kGreatest, kGreatest);
  if (!std::isfinite(bound.centre) || std::isnan(end)) return own;
  // The sum may have been rounded outward.
  if (std::abs(end - bound.centre) > bound.radius) end = std::nextafter(end, bound.centre);
  const std::uint64_t bits =
      conventions::encode_float(answer.scalar(), conventions::binary_of(end),
                                direction > 0 ? Rounding::floor : Rounding::ceil);
  return direction * answer.difference(bits, own) > 0 ? bits : own;
}

std::uint64_t furthest_integer(const Facts& facts, Prediction& prediction, std::int64_t position,
                               std::uint64_t own, std::int64_t direction) {
  const std::uint64_t next = (own + direction) & (~std::uint64_t{0} >> (64 - facts.output.bits));
  const bool admitted =
      prediction.admits(position, own, next, Tolerance::neighbour) &&
      (!facts.ends_in_quantizer || prediction.admits(position, own, next, Tolerance::honest));
  return admitted ? next : own;
}

}  // namespace

RoundingRange rounding_range(Problem& problem) {
  const Tensor& answer = problem.answer();
  RoundingRange range{answer, answer};
  if (!answer.scalar().is_float() && !problem.facts().rounds_sums) return range;
  const std::unique_ptr<Prediction> prediction = problem.predict({}, problem.input());
  if (prediction->shape() != answer.shape()) throw Error("rounding: the answer has another shape");
  for (std::int64_t position = 0; position < answer.size(); ++position) {
    const std::uint64_t own = answer.bits(position);
    if (answer.scalar().is_float()) {
      const Bound bound = prediction->bound(position, own);
      range.least.set_bits(position, furthest_float(answer, own, bound, -1));
      range.greatest.set_bits(position, furthest_float(answer, own, bound, 1));
    } else {
      range.least.set_bits(position,
                           furthest_integer(problem.facts(), *prediction, position, own, -1));
      range.greatest.set_bits(position,
                              furthest_integer(problem.facts(), *prediction, position, own, 1));
    }
  }
  return range;
}

}  // namespace halfpixel::diagnose
