#include "diagnose/report.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "core/layout.h"
#include "core/text.h"
#include "diagnose/causes.h"
#include "operation/tensor.h"

namespace halfpixel::diagnose {
namespace {

using std::to_string;

constexpr std::size_t kIndent = 7;
constexpr std::size_t kWidth = 100;
constexpr std::size_t kFitsInFull = 3;

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : separator).append(item);
  return text;
}

std::string all_elements(std::int64_t count) {
  if (count == 0) return "the empty output";
  return count == 1 ? "the one element" : "all " + to_string(count) + " elements";
}

std::string size_text(double value, const Remarks& remarks) {
  return rounded_text(value, remarks.integers ? 17 : 3);
}

std::string headline(const Explanation& explanation, const Remarks& remarks) {
  const Differences& differences = explanation.differences;
  if (explanation.observed_shape != explanation.expected_shape) {
    return "the output has shape " + to_text(explanation.observed_shape) + ", where " +
           (remarks.design.empty() ? "the answer" : remarks.design) + " has " +
           to_text(explanation.expected_shape);
  }
  std::string text;
  if (differences.count == 0) {
    text = all_elements(differences.total) + (differences.total > 1 ? " agree" : " agrees");
    if (!remarks.design.empty()) text += " with " + remarks.design;
    return remarks.other_outputs.empty() ? text : text + ", but " + remarks.other_outputs;
  }
  text = to_string(differences.count) + " of " + counted(differences.total, "element", "elements") +
         (differences.count == 1 ? " differs" : " differ");
  if (!remarks.design.empty()) text += " from " + remarks.design;
  if (differences.count > differences.non_finite) {
    text += differences.max_error == 0 ? ", in the sign of zero"
                                       : (differences.count == 1 ? ", by " : ", by up to ") +
                                             size_text(differences.max_error, remarks);
  }
  if (differences.non_finite > 0) {
    text += "; NaN or infinity is involved in " + to_string(differences.non_finite);
  }
  return remarks.other_outputs.empty() ? text : text + "; " + remarks.other_outputs;
}

std::string names_of(const Fit& fit) {
  std::vector<std::string> names;
  names.reserve(fit.causes.size());
  for (const Cause& cause : fit.causes) {
    names.push_back(cause.name +
                    (cause.attribute.empty() ? "" : " " + cause.attribute + "=" + cause.value));
  }
  return joined(names, " + ");
}

std::string share_text(double share) {
  const auto percent = static_cast<int>(std::round(100 * share));
  const std::string size = percent == 0     ? "under 1"
                           : percent == 100 ? "over 99"
                                            : to_string(percent);
  return ", " + size + "% of the error";
}

void add_candidates(std::string& report, const Explanation& explanation, const Remarks& remarks) {
  add_paragraph(report, "cause:",
                "unexplained. The differences are too few to name a cause." + remarks.unexplained);
  std::vector<std::string> names;
  for (const Fit& fit : explanation.candidates) {
    if (names.size() <= kFitsInFull) names.push_back(names_of(fit));
  }
  add_paragraph(report, "maybe:",
                joined(names, "; ") + (names.size() == 1 ? ". That" : ". Each") +
                    " reproduces the output, but could do so by chance. Run the node on " +
                    (explanation.separating_input ? "the separating input" : "more data") +
                    " to decide.");
}

void add_fit(std::string& report, const Fit& fit, const char* label, std::int64_t total) {
  for (const Cause& cause : fit.causes) {
    add_paragraph(report, label,
                  cause.name + (cause.rule.empty() ? "" : " (" + cause.rule + ")") +
                      (fit.causes.size() > 1 ? share_text(cause.share) : "") + ". " +
                      cause.sentence);
    label = "  and";
  }
  if (std::ranges::count(fit.causes, "unwritten-output", &Cause::name) > 0) return;
  add_paragraph(
      report, "",
      (fit.causes.size() == 1 ? "Evaluating that reproduces " : "Evaluating those reproduces ") +
          all_elements(total) + (fit.bit_for_bit ? "." : ", to within rounding."));
}

std::string ambiguity(const Explanation& explanation) {
  const std::vector<int>& groups = explanation.separated_groups;
  const std::string start = "This data cannot tell these apart";
  if (groups.empty()) return start + ", and nor can any other input that was tried for this node.";
  const int count = std::ranges::max(groups) + 1;
  return start + ". Run the node on the separating input, " +
         (count == std::ssize(groups) ? "on which they all differ."
                                      : "which splits them into " + to_string(count) + " groups.");
}

void add_causes(std::string& report, const Explanation& explanation, const Remarks& remarks) {
  std::int64_t total = 1;
  for (const std::int64_t length : explanation.observed_shape) total *= length;
  std::vector<std::string> others;
  for (std::size_t i = 0; i < explanation.fits.size(); ++i) {
    const bool larger = explanation.fits[i].causes.size() > explanation.fits[0].causes.size();
    if (i < kFitsInFull && (!larger || remarks.refines[i] || explanation.fits[i].allowed)) {
      const char* const later = remarks.refines[i] ? "fully:" : "or:";
      add_fit(report, explanation.fits[i], i == 0 ? "cause:" : later, total);
    } else {
      others.push_back(names_of(explanation.fits[i]));
    }
  }
  if (!others.empty()) add_paragraph(report, "or:", joined(others, "; ") + ".");
  if (std::ranges::count(remarks.refines, false) > 0)
    add_paragraph(report, "which:", ambiguity(explanation));
  if (explanation.fits.empty() && !explanation.candidates.empty()) {
    add_candidates(report, explanation, remarks);
  }
  if (explanation.verdict == Verdict::rounding) {
    add_paragraph(report, "bound:",
                  remarks.integers && explanation.differences.count > 0
                      ? "Each element is one of the two integers next to its exact sum."
                      : "Each value is within the bound of honest floating-point arithmetic.");
  } else if (explanation.fits.empty() && explanation.candidates.empty()) {
    add_paragraph(
        report, "cause:",
        "unexplained. No known cause, alone or with one or two others, was found to reproduce "
        "it." +
            remarks.unexplained);
  }
}

std::string signed_text(double value) {
  return std::string(value > 0 ? "+" : "").append(rounded_text(value, 3));
}

}  // namespace

void add_paragraph(std::string& report, std::string_view label, std::string_view text) {
  std::string line(label);
  line.resize(kIndent, ' ');
  while (!text.empty()) {
    std::size_t end = std::min(text.find('\n'), text.size());
    if (end > kWidth - kIndent) end = std::min(end, text.rfind(' ', kWidth - kIndent));
    report.append("\n").append(line).append(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    line.assign(kIndent, ' ');
  }
}

std::string report_of(const Explanation& explanation, const Remarks& remarks) {
  std::string report =
      std::string(name_of(explanation.verdict)) + ": " + headline(explanation, remarks);
  if (explanation.verdict == Verdict::exact) return report;
  if (explanation.verdict == Verdict::unjudged) {
    add_paragraph(report, "why:", remarks.unjudged);
    return report;
  }
  add_causes(report, explanation, remarks);
  add_paragraph(report, remarks.worked_is_first ? "first:" : "e.g.:", explanation.worked_element);

  const Differences& differences = explanation.differences;
  if (differences.count > 0) {
    const bool has_worst = differences.count > 1 && differences.max_error > 0;
    add_paragraph(report, "where:",
                  differences.place +
                      (has_worst ? "; the worst is " + index_text(differences.worst) : "") + ".");
    std::string bias = signed_text(differences.mean_bias) + " on average";
    if (differences.mean_bias_from_sum) {
      bias += "; " + signed_text(*differences.mean_bias_from_sum) + " from the unrounded sums";
    }
    if (differences.max_error > 0) add_paragraph(report, "bias:", bias + ".");
  }
  if (!explanation.profiles.empty()) {
    std::vector<std::string> names;
    names.reserve(explanation.profiles.size());
    for (const ProfileFit& profile : explanation.profiles) names.push_back(profile.name);
    add_paragraph(
        report, "like:",
        joined(names, ", ") + (explanation.profiles.front().bit_for_bit ? ", bit for bit."
                                                                        : ", to within rounding."));
  }
  if (!explanation.fits.empty()) {
    add_paragraph(report, "to do:", explanation.fits.front().causes.front().remedy);
  } else if (explanation.verdict == Verdict::wrong && explanation.candidates.empty()) {
    add_paragraph(report, "to do:", remedy_for("unexplained"));
  }
  return report;
}

}  // namespace halfpixel::diagnose
