#include "diagnose/diagnose.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.h"
#include "diagnose/causes.h"
#include "diagnose/designed.h"
#include "diagnose/differences.h"
#include "diagnose/eight_bits.h"
#include "diagnose/faults/suspected.h"
#include "diagnose/hidden_fault.h"
#include "diagnose/report.h"
#include "diagnose/search.h"
#include "diagnose/separation.h"
#include "diagnose/shares.h"
#include "diagnose/unjudged.h"
#include "diagnose/unwritten.h"
#include "diagnose/unwritten_margin.h"

namespace halfpixel::diagnose {
namespace {

class Diagnosis {
 public:
  Diagnosis(Problem& problem, const Tensor& observed, Explanation& explanation, Remarks& remarks)
      : problem_(problem),
        facts_(problem.facts()),
        observed_(observed),
        judge_(problem, observed),
        findings_(judge_),
        explanation_(explanation),
        remarks_(remarks) {}

  void run() {
    SearchOutcome outcome = search(judge_, findings_);
    explanation_.profiles = std::move(outcome.profiles);
    if (findings_.all().empty() && !is_rounding()) look_for_unwritten(outcome.near_misses);
    auto [best, candidates] = findings_.ranked();
    explanation_.verdict = verdict_of(best.empty() ? candidates : best, best.empty());
    if (explanation_.verdict != Verdict::wrong) test_the_pass(best, candidates);
    explanation_.wrong_beyond_values =
        explanation_.verdict == Verdict::wrong && other_outputs_are_wrong();
    if (explanation_.verdict == Verdict::unjudged) return;
    if (explanation_.verdict == Verdict::rounding && facts_.output.is_float()) candidates.clear();
    for (const Finding& finding : best) name(finding);
    for (const Finding& finding : candidates) explanation_.candidates.push_back(fit_of(finding));
    if (best.empty() && (explanation_.verdict == Verdict::wrong || !candidates.empty())) {
      explanation_.causes = {"unexplained"};
      remarks_.unexplained = hints(outcome);
    }
    best.empty() ? decide_on(candidates) : tell_apart(best);
    work_out(best.empty() ? Hypothesis{} : best.front().variants);
  }

  // An output that passes as `accepted` is unjudged if a fault would have passed too.
  void check_evidence(const Hypothesis& accepted) {
    remarks_.unjudged = why_unjudged(judge_, accepted);
    if (!remarks_.unjudged.empty()) explanation_.verdict = Verdict::unjudged;
  }

 private:
  // Outside a unit, ONNX does not say how a sum rounds to an integer.
  [[nodiscard]] Tolerance rounding_tolerance() const {
    const bool rounds_freely = facts_.rounds_sums && !facts_.ends_in_quantizer;
    return rounds_freely ? Tolerance::neighbour : Tolerance::honest;
  }

  bool is_rounding() {
    return judge_.reproduces({}, rounding_tolerance()) &&
           (!facts_.rounds_sums || judge_.reproduces({}, Tolerance::neighbour));
  }

  // A candidate shows that the output may be acceptable, but not that it is faulty.
  Verdict verdict_of(const std::vector<Finding>& fits, bool are_candidates) {
    if (!facts_.design.empty()) return Verdict::wrong;
    if (std::ranges::any_of(fits, &Finding::allowed)) return Verdict::allowed;
    const auto is_fault = [&](const Finding& each) { return findings_.is_fault(each); };
    const bool has_fault = !are_candidates && std::ranges::any_of(fits, is_fault);
    return !has_fault && is_rounding() ? Verdict::rounding : Verdict::wrong;
  }

  // A bound admits much that is not rounding. `best` becomes what shows that the output is wrong.
  void test_the_pass(std::vector<Finding>& best, const std::vector<Finding>& candidates) {
    const std::vector<Finding>& fits = best.empty() ? candidates : best;
    const auto allowed = std::ranges::find_if(fits, &Finding::allowed);
    const Hypothesis accepted = allowed == fits.end() ? Hypothesis{} : allowed->variants;
    const bool rests_on_bound = allowed == fits.end() || (allowed->tolerance != Tolerance::exact &&
                                                          facts_.output.is_float() &&
                                                          !any_has(accepted, &Nature::frees_ties));
    const bool is_reproduced = std::ranges::count(best, Tolerance::exact, &Finding::tolerance) > 0;
    if (rests_on_bound && !is_reproduced) {
      Hypothesis fault = find_hidden_fault(judge_, accepted, rounding_tolerance());
      if (!fault.empty()) {
        best = {{.variants = std::move(fault), .tolerance = rounding_tolerance()}};
        explanation_.verdict = Verdict::wrong;
        return;
      }
    }
    if (rests_on_bound && !errors_are_usual(judge_, accepted)) {
      std::erase_if(best, [](const Finding& each) { return each.tolerance != Tolerance::exact; });
      explanation_.verdict = Verdict::wrong;
      errors_are_unusual_ = true;
      return;
    }
    check_evidence(accepted);
  }

  bool other_outputs_are_wrong() {
    return !remarks_.other_outputs.empty() &&
           !problem_.predict({}, problem_.input())->admits_whole(observed_, Tolerance::honest);
  }

  void look_for_unwritten(std::vector<Hypothesis> suspects) {
    // The garbage would blur any subtle cause, so only a gross one is named with it.
    for (Hypothesis& variants : suspects) {
      std::erase_if(variants, is_arithmetic);
    }
    if (facts_.results_recur) suspects.clear();
    suspects.emplace_back();
    std::ranges::stable_sort(suspects, {}, [](const auto& variants) { return variants.size(); });
    suspects.erase(std::ranges::unique(suspects).begin(), suspects.end());
    for (const Hypothesis& variants : suspects) {
      if (const std::optional<Stretch> stretch = find_unwritten(judge_, variants)) {
        unwritten_ = sentence_of(*stretch);
        findings_.add_unwritten(variants);
        return;
      }
    }
    if (const std::optional<Corner> corner = find_written_corner(judge_, suspects)) {
      unwritten_ = sentence_of(*corner);
      findings_.add_unwritten(corner->variants);
    } else if (facts_.rounds_sums) {
      look_beside_packages();
    }
  }

  // A package's own arithmetic may be more than a step off. It must then give all that is written.
  void look_beside_packages() {
    const auto stretch_beside = [&](const Hypothesis& variants) {
      const std::optional<Stretch> stretch = find_unwritten(judge_, variants);
      return stretch && stretch->other_differences == 0 ? stretch : std::nullopt;
    };
    for (const ProfileHypothesis& profile : problem_.profiles()) {
      const std::optional<Stretch> stretch = stretch_beside(profile.parts);
      if (!stretch) continue;
      Hypothesis needed = profile.parts;
      for (const Variant* variant : profile.parts) {
        Hypothesis fewer = needed;
        std::erase(fewer, variant);
        if (stretch_beside(fewer)) needed = std::move(fewer);
      }
      unwritten_ = sentence_of(*stretch);
      findings_.add_unwritten(std::move(needed));
      return;
    }
  }

  [[nodiscard]] std::string sentence_of(Corner corner) const {
    for (std::int64_t& length : corner.lengths) --length;
    const std::string box =
        "from " + index_text(Shape(corner.lengths.size())) + " to " + index_text(corner.lengths);
    return (corner.skipped_axis
                ? "The box " + box + " is the " + std::string(facts_.name) + " with axis " +
                      std::to_string(*corner.skipped_axis) + " left as it is"
                : "Only the box " + box + " is sound") +
           ". The rest looks like memory that was never written, which is inferred, not evaluated.";
  }

  [[nodiscard]] std::string sentence_of(const Stretch& stretch) const {
    std::string sentence =
        "From " + index_text(observed_.index_of(stretch.first)) + " to " +
        index_text(observed_.index_of(stretch.last)) +
        " the output looks like memory that was never written, which is inferred, not evaluated.";
    if (stretch.other_differences == 0) return sentence;
    return sentence + " Elsewhere " +
           counted(stretch.other_differences, "element differs", "elements differ") +
           (facts_.rounds_sums ? " too, by 1." : " too, within rounding.");
  }

  Fit fit_of(const Finding& finding) {
    Fit fit{.allowed = finding.allowed, .bit_for_bit = finding.tolerance == Tolerance::exact};
    for (const Variant* variant : finding.variants) fit.causes.push_back(variant->describe());
    if (finding.unwritten) {
      fit.causes.push_back({.name = "unwritten-output", .sentence = unwritten_});
    }
    const std::vector<double> shares = shares_of(finding, judge_);
    for (std::size_t i = 0; i < shares.size(); ++i) {
      fit.causes[i].share = shares[i];
      // The usual remedies lead to the answer, which is not what a design wants.
      const bool is_choice = i < finding.variants.size() && !finding.variants[i]->is_of_any_kernel;
      fit.causes[i].remedy = is_choice && !facts_.design.empty()
                                 ? "Make the kernel and its design agree on this."
                                 : remedy_for(fit.causes[i].name);
    }
    std::ranges::stable_sort(fit.causes, std::ranges::greater(), &Cause::share);
    return fit;
  }

  void name(const Finding& finding) {
    Fit fit = fit_of(finding);
    std::vector<std::string>& names = explanation_.causes;
    for (const Cause& cause : fit.causes) {
      if (std::ranges::find(names, cause.name) == names.end()) names.push_back(cause.name);
    }
    explanation_.fits.push_back(std::move(fit));
  }

  [[nodiscard]] std::string hints(const SearchOutcome& outcome) const {
    std::string text;
    if (!judge_.same_shape() && !outcome.near_misses.empty()) {
      for (const Variant* variant : outcome.near_misses.front()) {
        if (!variant->sets_shape) continue;
        text += " The shape alone is what ";
        text.append(variant->cause).append(" gives.");
      }
    } else if (!judge_.same_shape() && observed_.size() == problem_.answer().size()) {
      text += " The number of elements is right, so check the order of the axes.";
    }
    if (errors_are_unusual_) {
      text +=
          " Each element is within the worst case of rounding, but together they are too far off.";
    } else if (findings_.answer_is_honest()) {
      text += " Each element is within what float32 arithmetic could give.";
    }
    if (outcome.cut_short) text += " The search stopped at its limit on work.";
    return text;
  }

  void tell_apart(const std::vector<Finding>& best) {
    for (const Finding& finding : best) {
      remarks_.refines.push_back(&finding == best.data() || refines(finding, best.front()));
    }
    if (std::ranges::count(remarks_.refines, false) == 0) return;
    if (std::optional<Separation> separation = separate(judge_, best)) {
      explanation_.separating_input = std::move(separation->input).release();
      explanation_.separated_groups = std::move(separation->groups);
    }
  }

  // A lone candidate is to be told from the answer.
  void decide_on(std::vector<Finding> candidates) {
    if (candidates.empty() || !judge_.same_shape()) return;
    candidates.emplace_back();
    if (std::optional<Separation> separation = separate(judge_, candidates)) {
      explanation_.separating_input = std::move(separation->input).release();
    }
  }

  // The first large error; else the first that is more than rounding; else the first of any.
  std::int64_t telling_position() {
    constexpr std::int64_t kLookedAt = 1 << 16;
    const Tensor& answer = problem_.answer();
    const auto first_above = [&](double least) {
      std::int64_t position = 0;
      while (!is_off(observed_, answer, position, least)) ++position;
      return position;
    };
    const std::int64_t first = first_above(-1);
    std::int64_t position = first_above(small_error(explanation_.differences, answer));
    if (facts_.output.is_float() && !findings_.answer_is_honest()) {
      const std::unique_ptr<Prediction> prediction = judge_.predict({});
      const auto tells = [&](std::int64_t each) {
        return !judge_.admits(*prediction, each, answer.bits(each), Tolerance::honest);
      };
      const std::int64_t start = position;
      while (position < std::min(start + kLookedAt, answer.size()) && !tells(position)) ++position;
      if (position == answer.size() || !tells(position)) {
        const auto found = std::ranges::find_if(judge_.pool(), tells);
        position = found == judge_.pool().end() ? start : *found;
      }
    }
    remarks_.worked_is_first = position == first;
    return position;
  }

  void work_out(const Hypothesis& fit) {
    if (!judge_.same_shape()) {
      explanation_.worked_element = problem_.work_out_shape(observed_.shape());
    } else if (explanation_.differences.count > 0) {
      const std::int64_t position = telling_position();
      explanation_.worked_element =
          problem_.work_out(position, fit) +
          (facts_.design.empty() ? "The answer is " : "The design gives ") +
          observed_.text_of(problem_.answer().bits(position)) + "; the output has " +
          observed_.text_of(observed_.bits(position)) + ".";
    }
  }

  Problem& problem_;
  const Facts& facts_;
  const Tensor& observed_;
  Judge judge_;
  Findings findings_;
  Explanation& explanation_;
  Remarks& remarks_;
  bool errors_are_unusual_ = false;
  std::string unwritten_;  // Where the garbage lies.
};

void check(const Uncertainty& uncertainty) {
  for (const double each : {uncertainty.absolute, uncertainty.relative}) {
    if (!std::isfinite(each) || each < 0) {
      throw Error("explain: an uncertainty is " + number_text(each) +
                  "; it must be finite, and 0 or more");
    }
  }
}

// All but the report.
Explanation judged(Problem& problem, const Tensor& observed, Remarks& remarks);

// If the output is that of an 8-bit kernel, with that kernel's own causes.
bool explain_as_bytes(Problem& problem, const Tensor& observed, Explanation& explanation,
                      Remarks& remarks) {
  for (const Detour& detour : detours_of(problem, observed)) {
    Remarks own;
    const Explanation inner = judged(*detour.problem, detour.observed, own);
    if (!add_detour(detour, inner, problem.answer(), explanation)) continue;
    remarks.refines = own.refines;
    remarks.refines.resize(explanation.fits.size(), true);
    return true;
  }
  return false;
}

Explanation judged(Problem& problem, const Tensor& observed, Remarks& remarks) {
  const Facts& facts = problem.facts();
  const Tensor& answer = problem.answer();
  Explanation explanation{.expected_shape = answer.shape(), .observed_shape = observed.shape()};
  remarks = {.integers = answer.scalar().is_int(),
             .design = std::string(facts.design),
             .other_outputs = problem.other_outputs()};
  Differences& differences = explanation.differences;
  const bool same_shape = observed.shape() == answer.shape();
  if (same_shape) differences = differences_between(observed, answer, facts.resampled_axes);
  differences.total = answer.size() / answer.parts();
  if (differences.count > 0) differences.mean_bias_from_sum = problem.bias_from_sums(observed);
  const bool differs = !same_shape || differences.count > 0 || !remarks.other_outputs.empty();
  if (!facts.design.empty() && has_lost_digits(facts) &&
      Judge(problem, observed).reproduces({}, Tolerance::honest)) {
    explanation.verdict = Verdict::unjudged;
    remarks.unjudged =
        "It was printed with too few digits to give its bits. Print more digits, "
        "as %.9g does, or save the bits.";
  } else if (differs && !explain_as_bytes(problem, observed, explanation, remarks)) {
    Diagnosis(*with_suspected_faults(problem, observed), observed, explanation, remarks).run();
  } else if (!differs && has_lost_digits(facts)) {
    Diagnosis(problem, observed, explanation, remarks).check_evidence({});
  }
  return explanation;
}

}  // namespace

Explanation diagnose(Problem& problem, const TensorView& output,
                     const std::optional<Convention>& design, Packing packing) {
  check(problem.facts().uncertainty);
  const ElementType type = problem.answer().layout().type;
  if (output.layout.type != type) {
    throw TypeError("explain: the observed output is " +
                    std::string(facts_of(output.layout.type).name) + " but the operator gives " +
                    std::string(facts_of(type).name));
  }
  const Tensor observed = Tensor::copy_of(output, "explain: the observed output", packing);
  const std::unique_ptr<Problem> designed = design ? as_designed(problem, *design) : nullptr;
  Remarks remarks;
  Explanation explanation = judged(designed ? *designed : problem, observed, remarks);
  explanation.report = report_of(explanation, remarks);
  return explanation;
}

}  // namespace halfpixel::diagnose
