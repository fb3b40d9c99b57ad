#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <string>
#include <tuple>
#include <vector>

#include "conventions.h"
#include "core/float_environment.h"
#include "core/fraction.h"
#include "definitions.h"
#include "operation.h"
#include "operators/keys.h"
#include "operators/resize/audit/node_choices.h"
#include "operators/resize/audit/portable_form.h"
#include "operators/resize/operators.h"

namespace halfpixel::binding {
namespace {

using audit::Question;

// A name, a convention or None, and whether its optimiser rewrites chains.
using RuntimeFields = std::tuple<std::string, nb::object, bool>;

void make_question(Question* self, nb::handle against, const std::vector<RuntimeFields>& runtimes,
                   bool any_runtime, bool exported_by_pytorch, bool with_figures) {
  Question question{.against = to_like({"audit", "against", against}).convention,
                    .any_runtime = any_runtime,
                    .exported_by_pytorch = exported_by_pytorch,
                    .detail = with_figures ? audit::Detail::figures : audit::Detail::reason};
  for (const auto& [name, like, rewrites_chains] : runtimes) {
    question.runtimes.push_back(
        {name, to_like({"audit", "like", like}).convention, rewrites_chains});
  }
  new (self) Question(std::move(question));
}

// (name, axis, attribute, sentence, runtimes) for each hazard, and (runtime, reason, is_refused)
// for each doubt.
nb::object to_python(const audit::Findings& findings) {
  nb::list hazards;
  for (const audit::Hazard& each : findings.hazards) {
    hazards.append(
        nb::make_tuple(each.name, each.axis, each.attribute, each.sentence, each.runtimes));
  }
  nb::list doubts;
  for (const audit::Doubt& each : findings.doubts) {
    doubts.append(nb::make_tuple(each.runtime, each.reason, each.is_refused));
  }
  return nb::make_tuple(hazards, doubts);
}

nb::object hazards_of(const HeldOperation& held, const Question& question) {
  const DefaultFloatEnvironment environment;
  return to_python(held.operation.op->hazards(held.operation, question));
}

// This and the next are for a Resize alone, which is all that `audit --fix` restates.
nb::object choices_of_source(const HeldOperation& held, nb::handle against) {
  const DefaultFloatEnvironment environment;
  const Operation& resize = held.operation;
  const Like source = to_like({"audit", "against", against});
  return to_dict(conventions::print_choices(audit::source_choices(
      source.convention, dense_layout(resize.operands.front()), resize_options(resize))));
}

nb::object portable_form_of(const HeldOperation& held, const Question& question, bool fixed_shape,
                            bool takes_sizes) {
  const DefaultFloatEnvironment environment;
  const Operation& resize = held.operation;
  const audit::PortableForm form =
      audit::portable_form(dense_layout(resize.operands.front()), resize_options(resize), question,
                           {fixed_shape, takes_sizes});
  return nb::make_tuple(form.gathers, to_dict(form.attributes), form.sizes, form.obstacle);
}

}  // namespace

void define_audit(nb::module_& module) {
  nb::class_<Question>(module, "Question")
      .def("__init__", make_question, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.def("hazards", hazards_of);
  module.def("source_choices", choices_of_source);
  module.def("portable_form", portable_form_of);
  module.def("simplest_fraction", [](double value) {
    if (!std::isfinite(value)) throw Error("a fraction must be finite");
    return halfpixel::to_text(simplest_fraction(value));
  });
}

}  // namespace halfpixel::binding
