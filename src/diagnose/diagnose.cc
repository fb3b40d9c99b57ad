#include "diagnose/diagnose.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.h"
#include "diagnose/causes.h"
#include "diagnose/differences.h"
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

bool refines(const Finding& finer, const Finding& coarser) {
  return finer.tolerance < coarser.tolerance &&
         std::ranges::all_of(
             coarser.variants,
             [&](const Variant* variant) {
               return std::ranges::any_of(finer.variants, [&](const Variant* other) {
                 return same_cause(variant, other);
               });
             });
}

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
    std::vector<Finding> best = findings_.best();
    explanation_.verdict = verdict_of(best);
    if (explanation_.verdict != Verdict::wrong) test_the_pass(best);
    explanation_.wrong_beyond_values =
        explanation_.verdict == Verdict::wrong && other_outputs_are_wrong();
    if (explanation_.verdict == Verdict::unjudged) return;
    for (const Finding& finding : best) name(finding);
    if (best.empty() && explanation_.verdict == Verdict::wrong) {
      explanation_.causes = {"unexplained"};
      remarks_.unexplained = hints(outcome);
    }
    tell_apart(best);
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

  Verdict verdict_of(const std::vector<Finding>& best) {
    if (std::ranges::any_of(best, &Finding::allowed)) return Verdict::allowed;
    const auto is_fault = [&](const Finding& each) { return findings_.is_fault(each); };
    return std::ranges::none_of(best, is_fault) && is_rounding() ? Verdict::rounding
                                                                 : Verdict::wrong;
  }

  // A bound admits much that is not rounding. `best` becomes what shows that the output is wrong.
  void test_the_pass(std::vector<Finding>& best) {
    const auto allowed = std::ranges::find_if(best, &Finding::allowed);
    const Hypothesis accepted = allowed == best.end() ? Hypothesis{} : allowed->variants;
    const bool rests_on_bound = allowed == best.end() || (allowed->tolerance != Tolerance::exact &&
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
    std::string sentence = "From " + index_text(observed_.index_of(stretch.first)) + " to " +
                           index_text(observed_.index_of(stretch.last)) +
                           " the output looks like garbage. This is inferred from position alone.";
    if (stretch.other_differences == 0) return sentence;
    return sentence + " Elsewhere " +
           counted(stretch.other_differences, "element differs", "elements differ") +
           (facts_.rounds_sums ? " too, by 1." : " too, within rounding.");
  }

  void name(const Finding& finding) {
    Fit fit{.allowed = finding.allowed, .bit_for_bit = finding.tolerance == Tolerance::exact};
    for (const Variant* variant : finding.variants) fit.causes.push_back(variant->describe());
    if (finding.unwritten) {
      fit.causes.push_back({.name = "unwritten-output", .sentence = unwritten_});
    }
    const std::vector<double> shares = shares_of(finding, judge_);
    for (std::size_t i = 0; i < shares.size(); ++i) {
      fit.causes[i].share = shares[i];
      fit.causes[i].remedy = remedy_for(fit.causes[i].name);
    }
    std::ranges::stable_sort(fit.causes, std::ranges::greater(), &Cause::share);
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

  // The first difference that is more than rounding, if there is one; else the first of any.
  std::int64_t telling_position() {
    constexpr std::int64_t kLookedAt = 1 << 16;
    const Tensor& answer = problem_.answer();
    std::int64_t first = 0;
    while (judge_.loss(first, answer.bits(first)) == 0) ++first;
    if (!facts_.output.is_float() || findings_.answer_is_honest()) return first;
    const std::unique_ptr<Prediction> prediction = judge_.predict({});
    const auto tells = [&](std::int64_t position) {
      return !judge_.admits(*prediction, position, answer.bits(position), Tolerance::honest);
    };
    std::int64_t position = first;
    while (position < std::min(first + kLookedAt, answer.size()) && !tells(position)) ++position;
    if (position == answer.size() || !tells(position)) {
      const auto found = std::ranges::find_if(judge_.pool(), tells);
      position = found == judge_.pool().end() ? first : *found;
    }
    remarks_.worked_is_first = position == first;
    return position;
  }

  void work_out(const Hypothesis& fit) {
    if (!judge_.same_shape()) {
      explanation_.worked_element = problem_.work_out_shape(observed_.shape());
    } else if (explanation_.differences.count > 0) {
      const std::int64_t position = telling_position();
      explanation_.worked_element = problem_.work_out(position, fit) + "The answer is " +
                                    observed_.text_of(problem_.answer().bits(position)) +
                                    "; the output has " +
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

}  // namespace

void refuse_like(const std::optional<Convention>& like) {
  if (like) {
    throw Error("explain: like is " + like->name() +
                ", but outputs are judged against the answer; leave it out");
  }
}

Explanation diagnose(Problem& problem, const TensorView& output, Packing packing) {
  check(problem.facts().uncertainty);
  const Tensor& answer = problem.answer();
  if (output.layout.type != answer.layout().type) {
    throw TypeError("explain: the observed output is " +
                    std::string(facts_of(output.layout.type).name) + " but the operator gives " +
                    std::string(facts_of(answer.layout().type).name));
  }
  const Tensor observed = Tensor::copy_of(output, "explain: the observed output", packing);
  Explanation explanation{.expected_shape = answer.shape(), .observed_shape = observed.shape()};
  Remarks remarks{.integers = answer.scalar().is_int(), .other_outputs = problem.other_outputs()};
  Differences& differences = explanation.differences;
  const bool same_shape = observed.shape() == answer.shape();
  if (same_shape) differences = differences_between(observed, answer);
  differences.total = answer.size() / answer.parts();
  if (differences.count > 0) differences.mean_bias_from_sum = problem.bias_from_sums(observed);
  if (!same_shape || differences.count > 0 || !remarks.other_outputs.empty()) {
    Diagnosis(problem, observed, explanation, remarks).run();
  } else if (has_lost_digits(problem.facts())) {
    Diagnosis(problem, observed, explanation, remarks).check_evidence({});
  }
  explanation.report = report_of(explanation, remarks);
  return explanation;
}

}  // namespace halfpixel::diagnose
