#include "diagnose/overruling.h"

#include <algorithm>
#include <utility>

#include "diagnose/causes.h"
#include "diagnose/report.h"

namespace halfpixel::diagnose {

Explanation with_output_type(Explanation values, const std::string& output,
                             const std::string& observed, const std::string& declared,
                             bool values_were_judged) {
  const Cause cause{.name = "output-type",
                    .sentence = "Whatever reads it will take its bits for " + declared +
                                ". If the runtime did give " + declared +
                                ", save the output in that type, or as int64 or float64.",
                    .remedy = std::string(remedy_for("output-type"))};
  std::string report =
      "wrong: " + output + " is " + observed + ", where the node gives " + declared;
  add_paragraph(report, "cause:", cause.name + ". " + cause.sentence);
  if (values_were_judged) {
    add_paragraph(report, "then:", "Converted to " + declared + ", its values are");
    report += " " + values.report;
  } else {
    add_paragraph(report, "then:", "Its values were not compared: " + declared + " lacks some.");
  }

  if (values.fits.empty()) values.fits.push_back({.bit_for_bit = values.verdict == Verdict::exact});
  for (Fit& fit : values.fits) {
    fit.causes.insert(fit.causes.begin(), cause);
    fit.allowed = false;
    fit.bit_for_bit &= values_were_judged;
  }
  std::erase(values.causes, cause.name);
  values.causes.insert(values.causes.begin(), cause.name);
  values.profiles.clear();
  values.verdict = Verdict::wrong;
  values.wrong_beyond_values = true;
  values.report = std::move(report);
  return values;
}

Explanation with_hidden_codes(Explanation values) {
  if (values.verdict == Verdict::wrong) return values;
  Explanation unjudged{.verdict = Verdict::unjudged,
                       .expected_shape = std::move(values.expected_shape),
                       .observed_shape = std::move(values.observed_shape),
                       .differences = std::move(values.differences)};
  unjudged.report = report_of(
      unjudged, {.unjudged = "It was printed with too few digits to tell one quantized level from "
                             "the next. Print more digits, as %.9g does, or save the bits."});
  return unjudged;
}

}  // namespace halfpixel::diagnose
