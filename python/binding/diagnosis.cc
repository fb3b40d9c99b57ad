#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arrays.h"
#include "core/float_environment.h"
#include "definitions.h"
#include "diagnose/causes.h"
#include "diagnose/distance.h"
#include "diagnose/overruling.h"
#include "halfpixel/explain.h"

namespace halfpixel::binding {
namespace {

nb::dict fields_of(const Fit& fit) {
  nb::list causes;
  for (const Cause& cause : fit.causes) {
    nb::dict fields;
    fields["name"] = cause.name;
    fields["rule"] = cause.rule;
    fields["sentence"] = cause.sentence;
    fields["attribute"] = cause.attribute;
    fields["value"] = cause.value;
    fields["share"] = cause.share;
    fields["remedy"] = cause.remedy;
    causes.append(fields);
  }
  nb::dict fields;
  fields["causes"] = causes;
  fields["allowed"] = fit.allowed;
  fields["bit_for_bit"] = fit.bit_for_bit;
  return fields;
}

nb::dict fields_of(const Differences& differences) {
  nb::dict fields;
  fields["total"] = differences.total;
  fields["count"] = differences.count;
  fields["non_finite"] = differences.non_finite;
  fields["max_error"] = differences.max_error;
  fields["mean_bias"] = differences.mean_bias;
  fields["mean_bias_from_sum"] = differences.mean_bias_from_sum;
  fields["first"] = to_tuple(differences.first);
  fields["worst"] = to_tuple(differences.worst);
  fields["low"] = to_tuple(differences.low);
  fields["high"] = to_tuple(differences.high);
  fields["place"] = differences.place;
  return fields;
}

nb::dict fields_of(const Explanation& explanation) {
  const auto listed = [](const std::vector<Fit>& fits) {
    nb::list all;
    for (const Fit& fit : fits) all.append(fields_of(fit));
    return all;
  };
  nb::dict profiles;
  for (const ProfileFit& fit : explanation.profiles) profiles[fit.name.c_str()] = fit.bit_for_bit;
  nb::dict fields;
  fields["verdict"] = name_of(explanation.verdict);
  fields["causes"] = explanation.causes;
  fields["fits"] = listed(explanation.fits);
  fields["candidates"] = listed(explanation.candidates);
  fields["profiles"] = profiles;
  fields["expected_shape"] = to_tuple(explanation.expected_shape);
  fields["observed_shape"] = to_tuple(explanation.observed_shape);
  fields["differences"] = fields_of(explanation.differences);
  fields["worked_element"] = explanation.worked_element;
  const auto& separating = explanation.separating_input;
  fields["separating_input"] =
      separating ? copy_to_ndarray({separating->data.data(), separating->layout}) : nb::none();
  fields["separated_groups"] = explanation.separated_groups;
  fields["report"] = explanation.report;
  return fields;
}

nb::tuple distance_between(nb::handle observed, nb::handle reference) {
  const DefaultFloatEnvironment environment;
  const auto copy = [](nb::handle array) {
    return Tensor::copy_of(Array({"audit", "tensor", array}, Access::read).view(), "audit");
  };
  const diagnose::Distance it = diagnose::distance_between(copy(observed), copy(reference));
  return nb::make_tuple(it.count, it.standing_out, it.max_error, it.squared_error,
                        it.squared_spread, it.relative_slack, it.absolute_slack);
}

}  // namespace

void define_diagnosis(nb::module_& module) {
  nb::class_<Explanation>(module, "Diagnosis")
      .def("fields", [](const Explanation& self) { return fields_of(self); })
      .def(
          "failures",
          [](const Explanation& self, bool strict, std::vector<std::string> fail_on,
             std::optional<double> max_error, std::optional<double> max_bias, bool allow_unjudged) {
            return failures(self,
                            {strict, std::move(fail_on), max_error, max_bias, allow_unjudged});
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg())
      .def("with_output_type", diagnose::with_output_type)
      .def("with_hidden_codes", diagnose::with_hidden_codes);
  module.def("cause_names", cause_names);
  module.def("remedy_for", diagnose::remedy_for);
  module.def("distance", distance_between);
}

}  // namespace halfpixel::binding
