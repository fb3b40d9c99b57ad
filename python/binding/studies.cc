#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <optional>
#include <vector>

#include "conventions.h"
#include "definitions.h"
#include "dtypes.h"
#include "halfpixel/explain.h"
#include "quantize_arguments.h"
#include "resize_arguments.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

template <class Measure>
nb::object measured(const Measure& measure) {
  Deviation deviation;
  without_gil([&] { deviation = measure(); });
  nb::dict fields;
  fields["elements"] = deviation.elements;
  fields["differing"] = deviation.differing;
  fields["non_finite"] = deviation.non_finite;
  fields["worst_error"] = deviation.worst_error;
  fields["worst_index"] = to_tuple(deviation.worst_index);
  fields["mean_error"] = deviation.mean_error;
  fields["mean_bias"] = deviation.mean_bias;
  return fields;
}

nb::object deviation_of_resize(const RawCall& raw) {
  const ResizeCall call(ResizeAttributes::bind(raw));
  return measured([&] { return resize_deviation(call.x.view(), call.options, call.execution); });
}

nb::object deviation_of_quantize(const RawCall& raw) {
  const QuantizeCall call(QuantizeCall::bind(raw));
  const auto zero_point = call.zero_point_view();
  return measured([&] {
    return quantize_deviation(call.x.view(), call.scale.view(), zero_point ? &*zero_point : nullptr,
                              call.options, call.execution);
  });
}

// (axis, input length, outputs) for each table.
nb::object tables_of(const RawCall& raw) {
  const ResizeCall call(ResizeAttributes::bind(raw));
  std::vector<TapTable> tables;
  without_gil([&] { tables = tap_tables(call.x.layout(), call.options); });
  nb::list axes;
  for (const TapTable& table : tables) {
    nb::list outputs;
    for (const OutputTaps& taps : table.outputs) {
      outputs.append(
          nb::make_tuple(taps.coordinate, taps.samples, taps.numerators, taps.denominator));
    }
    axes.append(nb::make_tuple(table.axis, table.input_length, outputs));
  }
  return axes;
}

nb::object choices_of(const RawCall& raw) {
  const ResizeCall call(ResizeAttributes::bind(raw));
  return call.options.like ? to_dict(resize_choices(call.x.layout(), call.options)) : nb::dict();
}

// (low, high, count, first, second) for each interval.
nb::object differences_of(const RawCall& raw) {
  static const Signature<5> kSignature(
      "compare_quantizers", {"first", "second", "scale", "zero_point", "output_dtype"}, 3, 4);
  const Signature<5>::Bound arguments(kSignature, raw);
  const Like first = to_like(arguments[0]);
  const Like second = to_like(arguments[1]);
  const nb::object scale = real_parameter(arguments[2]);
  if (const auto type = element_type(dtype_of(scale), arguments[2]); type != ElementType::float32) {
    arguments[2].fail_type("has type " + name_of(type) + ", but must be float32");
  }
  const ZeroPoint zero_point(arguments[3]);
  const ElementType type =
      to_type_attribute(arguments[4]).value_or(zero_point.own_type().value_or(ElementType::uint8));
  if (const auto own = zero_point.own_type(); own && *own != type) {
    arguments[3].fail_type("has type " + name_of(*own) + ", but output_dtype is " + name_of(type));
  }
  const auto only_number = [&](nb::handle array, std::size_t index) {
    if (PyArray_SIZE(as_array(array)) != 1) arguments[index].fail("must be one value");
    return to_real({arguments[index].function, arguments[index].name, array.attr("item")()});
  };
  const auto step = static_cast<float>(only_number(scale, 2));
  const double offset = arguments[3].absent() ? 0 : only_number(zero_point.ndarray(type), 3);
  if (offset != std::trunc(offset) || std::abs(offset) > 0x1p32) {
    arguments[3].fail("must be a whole number of at most 16 bits");
  }

  std::vector<QuantizerDifference> differences;
  without_gil([&] {
    differences = compare_quantizers(first.convention, second.convention, step,
                                     static_cast<std::int64_t>(offset), type);
  });
  nb::list rows;
  for (const QuantizerDifference& each : differences) {
    rows.append(nb::make_tuple(each.low, each.high, each.count, each.first, each.second));
  }
  return rows;
}

}  // namespace

void define_studies(nb::module_& module) {
  define_operator<deviation_of_resize>(module, "resize_deviation", nullptr);
  define_operator<deviation_of_quantize>(module, "quantize_deviation", nullptr);
  define_operator<tables_of>(module, "tap_tables", nullptr);
  define_operator<choices_of>(module, "resize_choices", nullptr);
  define_operator<differences_of>(module, "compare_quantizers", nullptr);
}

}  // namespace halfpixel::binding
