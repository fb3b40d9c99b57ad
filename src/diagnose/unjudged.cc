#include "diagnose/unjudged.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace halfpixel::diagnose {
namespace {

bool must_be_ruled_out(const Entry& entry, const Facts& facts) {
  if (entry.variant->openness != Openness::bounded) return is_forbidden(entry.variant);
  if (facts.reads == Reads::own_element) return true;
  return entry.leads && entry.variant->nature.stands_for_arithmetic;
}

// Whether the rival's output would be wrong, if it were seen with all its digits.
bool is_beyond_rounding(Judge& judge, Prediction& accepted, const Hypothesis& rival) {
  const auto output = judge.on_pool(rival);
  for (std::size_t i = 0; output && i < output->size(); ++i) {
    const std::int64_t position = judge.pool()[i];
    const Bound honest = accepted.bound(position, accepted.bits_at(position));
    if (std::abs(judge.observed().value_of((*output)[i]) - honest.centre) > honest.radius)
      return true;
  }
  return false;
}

// Whether the rival's output would pass if it were printed alike. That does not depend on what was
// observed, so a further error cannot earn a pass by ruling the rival out.
bool would_pass(Judge& judge, Prediction& accepted, const Hypothesis& rival) {
  const auto admits = [&](std::int64_t position, std::uint64_t bits) {
    const std::uint64_t own = accepted.bits_at(position);
    return judge.observed().same(own, bits) ||
           accepted.admits(position, own, bits, Tolerance::honest);
  };
  const auto sample = judge.on_pool(rival);
  if (!sample) return false;
  for (std::size_t i = 0; i < sample->size(); ++i) {
    if (!admits(judge.pool()[i], (*sample)[i])) return false;
  }
  const Tensor& output = judge.output_of(rival, *judge.predict(rival));
  for (std::int64_t position = 0; position < output.size(); ++position) {
    if (!admits(position, output.bits(position))) return false;
  }
  return true;
}

std::string hidden_by_digits(Judge& judge, const Hypothesis& accepted, Prediction& prediction) {
  for (const Entry& entry : judge.problem().catalogue()) {
    if (!must_be_ruled_out(entry, judge.problem().facts()) || !entry.variant->may_matter(accepted))
      continue;
    Hypothesis rival = accepted;
    std::erase_if(rival, [&](const Variant* other) { return other->slot == entry.variant->slot; });
    rival.push_back(entry.variant);
    if (!is_beyond_rounding(judge, prediction, rival)) continue;
    if (!would_pass(judge, prediction, rival) && !judge.reproduces(rival, Tolerance::honest))
      continue;
    const Cause cause = entry.variant->describe();
    const std::string setting =
        cause.attribute.empty() ? "" : " (" + cause.attribute + "=" + cause.value + ")";
    return "It was printed with too few digits to tell the answer from a fault such as " +
           cause.name + setting + ". Print more digits, as %.9g does, or save the bits.";
  }
  return {};
}

std::string without_a_bound(Judge& judge, Prediction& prediction) {
  for (const std::int64_t position : judge.pool()) {
    const std::uint64_t own = prediction.bits_at(position);
    if (judge.loss(position, own) == 0 || !std::isinf(prediction.bound(position, own).radius))
      continue;
    return "At " + index_text(judge.observed().index_of(position)) +
           " floating-point arithmetic could give any value, so no difference there shows a " +
           "fault. Try parameters or data of a more usual size.";
  }
  return {};
}

}  // namespace

std::string why_unjudged(Judge& judge, const Hypothesis& accepted) {
  const Facts& facts = judge.problem().facts();
  if (!facts.output.is_float()) return {};
  const std::unique_ptr<Prediction> prediction = judge.predict(accepted);
  const std::string reason = without_a_bound(judge, *prediction);
  return reason.empty() && has_lost_digits(facts) ? hidden_by_digits(judge, accepted, *prediction)
                                                  : reason;
}

}  // namespace halfpixel::diagnose
