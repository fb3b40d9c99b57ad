#include "diagnosis.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "diagnose/overruling.h"
#include "halfpixel/explain.h"
#include "quantize_arguments.h"
#include "resize_arguments.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

// Each function here takes (y, absolute, relative), and then its operator's own arguments.
struct Observed {
  explicit Observed(const RawCall& call)
      : y(leading(call, 0, "y"), Access::read),
        uncertainty{.absolute = to_real(leading(call, 1, "absolute")),
                    .relative = to_real(leading(call, 2, "relative"))},
        rest{call.values + kCount, call.positional_count - kCount, call.keywords} {}

  static constexpr std::size_t kCount = 3;

  static Argument leading(const RawCall& call, std::size_t index, const char* name) {
    if (call.positional_count < kCount) throw TypeError("explain: the output is missing");
    return {"explain", name, call.values[index]};
  }

  Array y;
  Uncertainty uncertainty;
  RawCall rest;
};

template <class Explain>
nb::object explained(const Explain& explain) {
  Explanation explanation;
  without_gil([&] { explanation = explain(); });
  return nb::cast(std::move(explanation));
}

nb::object of_resize(const RawCall& raw) {
  const Observed observed(raw);
  const ResizeCall call(ResizeAttributes::bind(observed.rest));
  return explained([&] {
    return explain_resize(call.x.view(), call.options, observed.y.view(), call.execution,
                          observed.uncertainty);
  });
}

nb::object of_quantize(const RawCall& raw) {
  const Observed observed(raw);
  const QuantizeCall call(QuantizeCall::bind(observed.rest));
  return explained([&] {
    return explain_quantize(call.x.view(), call.scale.view(), call.zero_point_view(), call.options,
                            observed.y.view(), call.execution);
  });
}

nb::object of_dequantize(const RawCall& raw) {
  const Observed observed(raw);
  const DequantizeCall call(DequantizeCall::bind(observed.rest));
  return explained([&] {
    return explain_dequantize(call.x.view(), call.scale.view(), call.zero_point_view(),
                              call.options, observed.y.view(), call.execution,
                              observed.uncertainty);
  });
}

nb::object of_dynamic_quantize(const RawCall& raw) {
  const Observed observed(raw);
  static const Signature<4> kSignature("explain_dynamic_quantize",
                                       {"x", "scale", "zero_point", "threads"}, 1, 3);
  const Signature<4>::Bound arguments(kSignature, observed.rest);
  const Array x(arguments[0], Access::read);
  std::optional<float> scale;
  std::optional<std::uint8_t> zero_point;
  if (!arguments[1].absent()) scale = static_cast<float>(to_real(arguments[1]));
  if (!arguments[2].absent()) zero_point = static_cast<std::uint8_t>(to_integer(arguments[2]));
  const Execution execution = to_execution(arguments[3]);
  return explained([&] {
    return explain_dynamic_quantize(x.view(), observed.y.view(), scale, zero_point, execution);
  });
}

nb::object of_fake_quantize(const RawCall& raw) {
  const Observed observed(raw);
  const FakeQuantizeCall call(FakeQuantizeCall::bind(observed.rest));
  const FakeQuantizeBounds<TensorView> bounds{call.bounds[0].view(), call.bounds[1].view(),
                                              call.bounds[2].view(), call.bounds[3].view()};
  return explained([&] {
    return explain_fake_quantize(call.x.view(), bounds, call.levels, observed.y.view(),
                                 call.execution, observed.uncertainty);
  });
}

nb::dict fields_of(const Fit& fit) {
  nb::list causes;
  for (const Cause& cause : fit.causes) {
    nb::dict fields;
    fields["name"] = cause.name;
    fields["rule"] = cause.rule;
    fields["sentence"] = cause.sentence;
    fields["attribute"] = cause.attribute;
    fields["value"] = cause.value;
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
  nb::list fits;
  for (const Fit& fit : explanation.fits) fits.append(fields_of(fit));
  nb::dict profiles;
  for (const ProfileFit& fit : explanation.profiles) profiles[fit.name.c_str()] = fit.bit_for_bit;
  nb::dict fields;
  fields["verdict"] = name_of(explanation.verdict);
  fields["causes"] = explanation.causes;
  fields["fits"] = fits;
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
  define_operator<of_resize>(module, "explain_resize", nullptr);
  define_operator<of_quantize>(module, "explain_quantize", nullptr);
  define_operator<of_dequantize>(module, "explain_dequantize", nullptr);
  define_operator<of_dynamic_quantize>(module, "explain_dynamic_quantize", nullptr);
  define_operator<of_fake_quantize>(module, "explain_fake_quantize", nullptr);
}

}  // namespace halfpixel::binding
