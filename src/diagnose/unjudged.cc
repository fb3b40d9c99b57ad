#include "diagnose/unjudged.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "diagnose/catalogue.h"
#include "diagnose/wording.h"

namespace halfpixel::diagnose {
namespace {

// With enough bits, arithmetic comes as near the answer as any digits could tell. So the 8 bits of
// bfloat16 stand for all of a Resize's arithmetic.
bool must_be_ruled_out(const Entry& entry, const Call& call) {
  const Licence licence = licence_of(entry.variant, call);
  if (licence != Licence::none) return licence == Licence::forbidden;
  return !call.is_resize() ||
         (entry.leads && entry.variant.slot == Slot::precision &&
          entry.variant.change.choices.sums.precision == conventions::Precision::bfloat16);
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

std::string hidden_by_digits(Judge& judge, const Hypothesis& accepted, Model& model) {
  const Call& call = judge.problem().call();
  for (const Entry& entry : catalogue(call)) {
    if (!must_be_ruled_out(entry, call) || !may_matter(entry.variant, accepted, call)) continue;
    Hypothesis rival = accepted;
    apply(entry.variant, rival);
    if (!judge.screens(rival, Tolerance::honest) || !is_beyond_rounding(judge, model, rival) ||
        !judge.reproduces(rival, Tolerance::honest)) {
      continue;
    }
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
