#include "audit.h"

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

#include "audit/portable_form.h"
#include "audit/quantize_hazards.h"
#include "audit/resize_hazards.h"
#include "conventions.h"
#include "core/fraction.h"
#include "halfpixel/resize.h"
#include "quantize_arguments.h"
#include "resize_arguments.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

using audit::Question;

// A name, a convention or None, and whether its optimiser rewrites chains.
using RuntimeFields = std::tuple<std::string, nb::object, bool>;

void make_question(Question* self, nb::handle against, const std::vector<RuntimeFields>& runtimes,
                   bool any_runtime, bool exported_by_pytorch) {
  Question question{.against = to_like({"audit", "against", against}).convention,
                    .any_runtime = any_runtime,
                    .exported_by_pytorch = exported_by_pytorch};
  for (const auto& [name, like, rewrites_chains] : runtimes) {
    question.runtimes.push_back(
        {name, to_like({"audit", "like", like}).convention, rewrites_chains});
  }
  new (self) Question(std::move(question));
}

const Question& question_of(const RawCall& raw) {
  return nb::cast<const Question&>(nb::handle(raw.values[0]));
}

// A model's tensors are dense, whatever strides the array that stands in for one has.
TensorLayout layout_of(const Array& x) { return {x.type(), {x.shape().begin(), x.shape().end()}}; }

// (name, axis, attribute, sentence, runtimes) for each hazard, and each doubt by its runtime.
nb::object to_python(const audit::Findings& findings) {
  nb::list hazards;
  for (const audit::Hazard& each : findings.hazards) {
    hazards.append(
        nb::make_tuple(each.name, each.axis, each.attribute, each.sentence, each.runtimes));
  }
  nb::dict doubts;
  for (const audit::Doubt& each : findings.doubts) doubts[each.runtime.c_str()] = each.reason;
  return nb::make_tuple(hazards, doubts);
}

nb::object hazards_of_resize(const RawCall& raw) {
  const ResizeCall call(ResizeAttributes::bind(raw.after(1)));
  return to_python(audit::resize_hazards(layout_of(call.x), call.options, question_of(raw)));
}

nb::object hazards_of_quantize(const RawCall& raw) {
  const QuantizeCall call(QuantizeCall::bind(raw.after(1)));
  return to_python(audit::quantize_hazards(layout_of(call.x), call.scale.view(),
                                           call.zero_point_view(), call.options, question_of(raw)));
}

// It takes the question, the two freedoms, and then resize's arguments.
nb::object portable_form_of(const RawCall& raw) {
  const ResizeCall call(ResizeAttributes::bind(raw.after(3)));
  const audit::Freedom freedom{raw.values[1] == Py_True, raw.values[2] == Py_True};
  const audit::PortableForm form =
      audit::portable_form(layout_of(call.x), call.options, question_of(raw), freedom);
  return nb::make_tuple(form.gathers, to_dict(form.attributes), form.sizes, form.obstacle);
}

nb::object shape_of_resize(const RawCall& raw) {
  const ResizeCall call(ResizeAttributes::bind(raw));
  return to_tuple(resize_output(layout_of(call.x), call.options).shape);
}

}  // namespace

void define_audit(nb::module_& module) {
  nb::class_<Question>(module, "Question")
      .def("__init__", make_question, nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  define_operator<hazards_of_resize>(module, "resize_hazards", nullptr);
  define_operator<hazards_of_quantize>(module, "quantize_hazards", nullptr);
  define_operator<portable_form_of>(module, "portable_form", nullptr);
  define_operator<shape_of_resize>(module, "resize_shape", nullptr);
  module.def("simplest_fraction", [](double value) {
    if (!std::isfinite(value)) throw Error("a fraction must be finite");
    return halfpixel::to_text(simplest_fraction(value));
  });
}

}  // namespace halfpixel::binding
