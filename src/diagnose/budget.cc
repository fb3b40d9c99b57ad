// The names of verdicts, and what a user's budget makes of them.
#include <algorithm>
#include <cmath>
#include <string>

#include "core/text.h"
#include "halfpixel/explain.h"

namespace halfpixel {
namespace {

void check_limit(const std::optional<double>& limit, const char* name) {
  if (limit && !(*limit >= 0)) {
    throw Error("explain: " + (name + (" is " + number_text(*limit))) + "; it must be 0 or more");
  }
}

void check_cause(const std::string& name) {
  const std::vector<std::string_view> known = cause_names();
  if (std::ranges::find(known, name) != known.end()) return;
  std::string message = "explain: there is no cause named '" + name + "'; the causes are ";
  for (const std::string_view each : known) {
    message.append(each).append(each == known.back() ? "" : ", ");
  }
  throw Error(message);
}

void add_beyond_limits(const Differences& differences, const Budget& budget,
                       std::vector<std::string>& reasons) {
  if (budget.max_error && differences.non_finite > 0) {
    reasons.push_back("NaN or infinity is involved in " +
                      counted(differences.non_finite, "difference", "differences") +
                      ", which no limit on the error covers");
  }
  if (budget.max_error && differences.max_error > *budget.max_error) {
    reasons.push_back("the largest error is " + number_text(differences.max_error) +
                      ", above the limit of " + number_text(*budget.max_error));
  }
  if (budget.max_bias && std::abs(differences.mean_bias) > *budget.max_bias) {
    reasons.push_back("the mean bias is " + number_text(differences.mean_bias) +
                      ", beyond the limit of " + number_text(*budget.max_bias));
  }
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::exact: return "exact";
    case Verdict::allowed: return "allowed";
    case Verdict::rounding: return "rounding";
    case Verdict::unjudged: return "unjudged";
    case Verdict::wrong: break;
  }
  return "wrong";
}

std::vector<std::string> failures(const Explanation& explanation, const Budget& budget) {
  check_limit(budget.max_error, "max_error");
  check_limit(budget.max_bias, "max_bias");
  std::ranges::for_each(budget.fail_on, check_cause);

  std::vector<std::string> reasons;
  const bool same_shape = explanation.observed_shape == explanation.expected_shape;
  const bool measured = budget.max_error && same_shape && !explanation.wrong_beyond_values;
  if (explanation.verdict == Verdict::unjudged) {
    if (budget.strict && explanation.differences.count > 0) {
      reasons.emplace_back("it differs from the answer, and only exact passes when strict");
    }
  } else if (budget.strict && explanation.verdict != Verdict::exact) {
    reasons.push_back("the verdict is " + std::string(name_of(explanation.verdict)) +
                      ", and only exact passes when strict");
  } else if (explanation.verdict == Verdict::wrong && !measured) {
    reasons.emplace_back("the verdict is wrong");
  }
  for (const std::string& cause : explanation.causes) {
    if (std::ranges::find(budget.fail_on, cause) != budget.fail_on.end()) {
      reasons.push_back(cause + " is among the causes to fail on");
    }
  }
  if (same_shape) {
    add_beyond_limits(explanation.differences, budget, reasons);
  } else if (budget.max_error || budget.max_bias) {
    reasons.emplace_back("the shapes differ, so no error or bias can be measured");
  }
  if (explanation.verdict == Verdict::unjudged && !budget.allow_unjudged) {
    reasons.emplace_back("1 output is unjudged");
  }
  return reasons;
}

}  // namespace halfpixel
