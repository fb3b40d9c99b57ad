#include "diagnose/rounding_range.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "conventions/rounding.h"

namespace halfpixel::diagnose {
namespace {

using conventions::Rounding;

// The float furthest from `own` in a direction, 1 or −1, that the leeway holds.
std::uint64_t furthest_float(const Elements& answer, std::uint64_t own, const Leeway& leeway,
                             double direction) {
  constexpr double kGreatest = std::numeric_limits<double>::max();
  double end = std::clamp(leeway.centre + direction * leeway.radius, -kGreatest, kGreatest);
  if (!std::isfinite(leeway.centre) || std::isnan(end)) return own;
  // The sum may have been rounded outward.
  if (std::abs(end - leeway.centre) > leeway.radius) end = std::nextafter(end, leeway.centre);
  const std::uint64_t bits =
      conventions::encode_float(answer.scalar(), conventions::binary_of(end),
                                direction > 0 ? Rounding::floor : Rounding::ceil);
  return direction * answer.difference(bits, own) > 0 ? bits : own;
}

std::uint64_t furthest_integer(const Call& call, Model& model, std::int64_t position,
                               std::uint64_t own, std::int64_t direction) {
  const std::uint64_t next = (own + direction) & (~std::uint64_t{0} >> (64 - call.output.bits));
  const bool admitted =
      model.admits(position, own, next, Tolerance::neighbour) &&
      (!call.ends_in_quantizer() || model.admits(position, own, next, Tolerance::honest));
  return admitted ? next : own;
}

}  // namespace

RoundingRange rounding_range(Problem& problem) {
  const Elements& answer = problem.answer();
  RoundingRange range{answer, answer};
  if (!answer.scalar().is_float() && !problem.call().rounds_sums()) return range;
  const std::unique_ptr<Model> model = problem.model({}, problem.input());
  if (model->shape() != answer.shape()) throw Error("rounding: the answer has another shape");
  for (std::int64_t position = 0; position < answer.size(); ++position) {
    const std::uint64_t own = answer.bits(position);
    if (answer.scalar().is_float()) {
      const Leeway leeway = model->leeway(position, own);
      range.least.set_bits(position, furthest_float(answer, own, leeway, -1));
      range.greatest.set_bits(position, furthest_float(answer, own, leeway, 1));
    } else {
      range.least.set_bits(position, furthest_integer(problem.call(), *model, position, own, -1));
      range.greatest.set_bits(position, furthest_integer(problem.call(), *model, position, own, 1));
    }
  }
  return range;
}

}  // namespace halfpixel::diagnose
