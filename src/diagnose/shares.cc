#include "diagnose/shares.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace halfpixel::diagnose {
namespace {

// The sum of the errors' sizes. No error counts for more than the samples' whole range, which is
// also what a NaN costs, and each element of an output of another shape.
double error_of(const Hypothesis& hypothesis, Judge& judge) {
  const Tensor& observed = judge.observed();
  const double most = 2 * std::max({judge.problem().facts().largest_sample,
                                    judge.problem().answer().extent().largest, 0.5});
  const double worst = most * static_cast<double>(observed.size());
  const std::unique_ptr<Prediction> prediction = judge.predict(hypothesis);
  if (!prediction) return worst;
  double sum = 0;
  try {
    const Tensor& output = judge.output_of(hypothesis, *prediction);
    for (std::int64_t i = 0; i < observed.size(); ++i) {
      if (observed.same(observed.bits(i), output.bits(i))) continue;
      sum += std::fmin(std::abs(observed.difference(observed.bits(i), output.bits(i))), most);
    }
  } catch (const Error&) {
    return worst;  // Its weights sum to zero somewhere.
  }
  return sum;
}

}  // namespace

std::vector<double> shares_of(const Finding& finding, Judge& judge) {
  const std::size_t count = finding.variants.size() + (finding.unwritten ? 1 : 0);
  std::vector<double> shares(count, 1.0 / static_cast<double>(count));
  if (count < 2) return shares;
  const double left = finding.tolerance == Tolerance::exact ? 0 : error_of(finding.variants, judge);
  std::vector<double> errors;
  for (const Variant* variant : finding.variants) {
    Hypothesis others = finding.variants;
    std::erase(others, variant);
    errors.push_back(std::max(error_of(others, judge) - left, 0.0));
  }
  if (finding.unwritten) errors.push_back(left);
  const double total = std::accumulate(errors.begin(), errors.end(), 0.0);
  if (total > 0 && std::isfinite(total)) {
    std::ranges::transform(errors, shares.begin(), [&](double each) { return each / total; });
  }
  return shares;
}

}  // namespace halfpixel::diagnose
