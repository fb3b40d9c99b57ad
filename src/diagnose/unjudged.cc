#include "diagnose/unjudged.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "diagnose/catalogue.h"
#include "diagnose/wording.h"

namespace halfpixel::diagnose {
namespace {

// The finest weights that packages commonly have: OpenCV's.
constexpr int kUsualWeightBits = 11;

// With enough bits, arithmetic comes as near the answer as any digits could tell. So 16-bit floats
// and the usual fixed-point weights stand for all of a Resize's arithmetic.
bool must_be_ruled_out(const Entry& entry, const Call& call) {
  using conventions::Precision;
  const Licence licence = licence_of(entry.variant, call);
  if (licence != Licence::none) return licence == Licence::forbidden;
  if (!call.is_resize()) return true;
  if (!entry.leads) return false;
  const conventions::Choices& choices = entry.variant.change.choices;
  if (entry.variant.slot == Slot::weight_bits) return choices.weights.bits <= kUsualWeightBits;
  const Precision sums = choices.sums.precision;
  return entry.variant.slot == Slot::precision &&
         (sums == Precision::bfloat16 || sums == Precision::float16);
}

// Whether the rival's output would be wrong, if it were seen with all its digits.
bool is_beyond_rounding(Judge& judge, Model& accepted, const Hypothesis& rival) {
  const auto output = judge.on_pool(rival);
  for (std::size_t i = 0; output && i < output->size(); ++i) {
    const std::int64_t position = judge.pool()[i];
    const Leeway honest = accepted.leeway(position, accepted.bits_at(position));
    if (std::abs(judge.observed().value_of((*output)[i]) - honest.centre) > honest.radius)
      return true;
  }
  return false;
}

// Whether the rival's output would pass if it were printed alike. That does not depend on what was
// observed, so a further error cannot earn a pass by ruling the rival out.
bool would_pass(Judge& judge, Model& accepted, const Hypothesis& rival) {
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
  const Elements& output = judge.output_of(rival, *judge.model(rival));
  for (std::int64_t position = 0; position < output.size(); ++position) {
    if (!admits(position, output.bits(position))) return false;
  }
  return true;
}

std::string hidden_by_digits(Judge& judge, const Hypothesis& accepted, Model& model) {
  const Call& call = judge.problem().call();
  for (const Entry& entry : catalogue(call)) {
    if (!must_be_ruled_out(entry, call) || !may_matter(entry.variant, accepted, call)) continue;
    Hypothesis rival = accepted;
    apply(entry.variant, rival);
    if (!is_beyond_rounding(judge, model, rival)) continue;
    if (!would_pass(judge, model, rival) && !judge.reproduces(rival, Tolerance::honest)) continue;
    const Cause cause = describe(entry.variant, call);
    const std::string setting =
        cause.attribute.empty() ? "" : " (" + cause.attribute + "=" + cause.value + ")";
    return "It was printed with too few digits to tell the answer from a fault such as " +
           cause.name + setting + ". Print more digits, as %.9g does, or save the bits.";
  }
  return {};
}

std::string without_a_bound(Judge& judge, Model& model) {
  for (const std::int64_t position : judge.pool()) {
    const std::uint64_t own = model.bits_at(position);
    if (judge.loss(position, own) == 0 || !std::isinf(model.leeway(position, own).radius)) continue;
    return "At " + index_text(judge.observed().index_of(position)) +
           " floating-point arithmetic could give any value, so no difference there shows a " +
           "fault. Try parameters or data of a more usual size.";
  }
  return {};
}

}  // namespace

std::string why_unjudged(Judge& judge, const std::vector<Variant>& accepted) {
  const Call& call = judge.problem().call();
  if (!call.output.is_float()) return {};
  const Hypothesis hypothesis = combine(accepted);
  const std::unique_ptr<Model> model = judge.model(hypothesis);
  const std::string reason = without_a_bound(judge, *model);
  return reason.empty() && has_lost_digits(call) ? hidden_by_digits(judge, hypothesis, *model)
                                                 : reason;
}

}  // namespace halfpixel::diagnose
