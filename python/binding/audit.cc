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

#include "audit/node_choices.h"
#include "audit/portable_form.h"
#include "audit/quantize_hazards.h"
#include "audit/resize_hazards.h"
#include "conventions.h"
#include "conventions/keys.h"
#include "core/float_environment.h"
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

const Question& question_of(const RawCall& raw) {
  return nb::cast<const Question&>(nb::handle(raw.values[0]));
}

// A model's tensors are dense, whatever strides the array that stands in for one has.
TensorLayout layout_of(const Array& x) { return {x.type(), {x.shape().begin(), x.shape().end()}}; }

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

nb::object hazards_of_resize(const RawCall& raw) {
  const ResizeCall call(ResizeAttributes::bind(raw.after(1)));
  return to_python(audit::resize_hazards(layout_of(call.x), call.options, question_of(raw)));
}

nb::object hazards_of_quantize(const RawCall& raw) {
  const QuantizeCall call(QuantizeCall::bind(raw.after(1)));
  return to_python(audit::quantize_hazards(layout_of(call.x), call.scale.view(),
                                           call.zero_point_view(), call.options, question_of(raw)));
}

nb::object hazards_of_dequantize(const RawCall& raw) {
  const DequantizeCall call(DequantizeCall::bind(raw.after(1)));
  const auto zero_point = call.zero_point_view();
  const QuantizeSpec spec =
      read_dequantize(layout_of(call.x), call.scale.view().layout,
                      zero_point ? std::optional(zero_point->layout) : std::nullopt, call.options);
  std::vector parameters{call.scale.view().data};
  if (zero_point) parameters.push_back(zero_point->data);
  return to_python(audit::quantizer_doubts(spec, parameters, question_of(raw)));
}

nb::object hazards_of_fake_quantize(const RawCall& raw) {
  const FakeQuantizeCall call(FakeQuantizeCall::bind(raw.after(1)));
  const auto bound = [&](std::size_t index) { return call.bounds[index].view().layout; };
  const QuantizeSpec spec =
      read_fake_quantize(layout_of(call.x), {bound(0), bound(1), bound(2), bound(3)}, call.levels);
  std::vector<const void*> parameters;
  parameters.reserve(call.bounds.size());
  for (const Array& each : call.bounds) parameters.push_back(each.view().data);
  return to_python(audit::quantizer_doubts(spec, parameters, question_of(raw)));
}

// It has no parameter, and its input is always float32.
nb::object hazards_of_dynamic_quantize(const Question& question) {
  const QuantizeSpec spec = read_dynamic_quantize({ElementType::float32, {1}});
  return to_python(audit::quantizer_doubts(spec, {}, question));
}

// It takes a convention, and then resize's arguments.
nb::object choices_of_source(const RawCall& raw) {
  const ResizeCall call(ResizeAttributes::bind(raw.after(1)));
  const Like source = to_like({"audit", "against", raw.values[0]});
  const DefaultFloatEnvironment environment;
  return to_dict(conventions::print_choices(
      audit::source_choices(source.convention, layout_of(call.x), call.options)));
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
      .def("__init__", make_question, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  define_operator<hazards_of_resize>(module, "resize_hazards", nullptr);
  define_operator<hazards_of_quantize>(module, "quantize_hazards", nullptr);
  define_operator<hazards_of_dequantize>(module, "dequantize_hazards", nullptr);
  define_operator<hazards_of_fake_quantize>(module, "fake_quantize_hazards", nullptr);
  module.def("dynamic_quantize_hazards", hazards_of_dynamic_quantize);
  define_operator<choices_of_source>(module, "source_choices", nullptr);
  define_operator<portable_form_of>(module, "portable_form", nullptr);
  define_operator<shape_of_resize>(module, "resize_shape", nullptr);
  module.def("simplest_fraction", [](double value) {
    if (!std::isfinite(value)) throw Error("a fraction must be finite");
    return halfpixel::to_text(simplest_fraction(value));
  });
}

}  // namespace halfpixel::binding
