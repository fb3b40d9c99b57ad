// The one measure by which a cause is named: the bits that it saves in describing the output, less
// the bits that it takes to state. docs/verdicts.md has the method.
#pragma once

#include <map>
#include <utility>

#include "diagnose/judge.h"

namespace halfpixel::diagnose {

// Of stating these variants together.
double cost_of(const Hypothesis& variants);

class Evidence {
 public:
  explicit Evidence(Judge& judge);

  // What it takes to describe where the output is not `rest`'s, and what it has there. `fit`
  // reproduces it within the tolerance, and what that leaves open is not counted.
  double saved(const Hypothesis& rest, const Hypothesis& fit, Tolerance tolerance);

  // The same, with nothing left open.
  double left_by(const Hypothesis& variants);

  // What one variant of a fit saves, less what it costs there.
  double margin_of(const Variant* variant, const Hypothesis& fit, Tolerance tolerance);

 private:
  struct Element;
  using Elements = std::vector<Element>;

  double describe(const Hypothesis& rest, const Hypothesis& fit, Tolerance tolerance);
  double as_slices(const Elements& elements, const Hypothesis& rest);
  std::optional<double> as_tipped_roundings(const Elements& elements, const Prediction& rest);
  [[nodiscard]] double as_values(const Elements& elements) const;

  Judge& judge_;
  const Facts& facts_;
  std::map<Hypothesis, double> left_;
};

}  // namespace halfpixel::diagnose
