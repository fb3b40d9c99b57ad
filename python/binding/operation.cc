#include "operation.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <utility>

#include "conventions.h"
#include "definitions.h"
#include "diagnose/diagnose.h"
#include "diagnose/rounding_range.h"
#include "dtypes.h"
#include "operators/list.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

using Words = std::array<std::string_view, 5>;
// In the order of Delivery, Role and Attribute.
constexpr auto kDeliveries = std::to_array<std::string_view>({"initializer", "constant", "input"});
constexpr Words kRoles{"data", "weights", "parameter", "scale", "zero_point"};
constexpr Words kKinds{"INT", "FLOAT", "STRING", "INTS", "FLOATS"};

nb::dict kinds_of(const Settings& settings) {
  nb::dict kinds;
  for (const auto& [name, value] : settings) kinds[name.c_str()] = kKinds.at(value.index());
  return kinds;
}

nb::tuple fields_of(const Spelling& spelling) {
  std::vector<std::vector<int>> codes;
  for (const std::vector<ElementType>& types : spelling.input_types) {
    codes.emplace_back();
    for (const ElementType type : types) codes.back().push_back(static_cast<int>(type));
  }
  return nb::make_tuple(spelling.domain, spelling.op_type, spelling.versions, spelling.inputs,
                        spelling.repeated, codes, kinds_of(spelling.attributes),
                        spelling.required_attributes);
}

nb::dict fields_of(const Schema& schema) {
  nb::list spellings;
  for (const Spelling& each : schema.spellings) spellings.append(fields_of(each));
  nb::list inputs;
  for (const auto& [name, role, is_optional] : schema.inputs) {
    inputs.append(nb::make_tuple(name, kRoles.at(static_cast<std::size_t>(role)), is_optional));
  }
  nb::dict fields;
  fields["name"] = schema.name;
  fields["spellings"] = spellings;
  fields["inputs"] = inputs;
  fields["outputs"] = schema.outputs;
  fields["settings"] = kinds_of(schema.defaults);
  fields["modes"] = schema.modes;
  fields["layouts"] = schema.layouts;
  fields["keeps_shape"] = schema.keeps_shape;
  fields["unit_of"] = schema.unit_of;
  fields["is_layer"] = schema.is_layer;
  fields["takes_codes"] = schema.takes_codes;
  return fields;
}

void make(HeldOperation* self, std::string_view name, int opset, Attributes attributes,
          const nb::dict& operands, nb::handle delivery, Shape declared_shape, bool is_text) {
  HeldOperation held{{},
                     {.op = &operator_named(name),
                      .opset = opset,
                      .attributes = std::move(attributes),
                      .is_text = is_text,
                      .declared_shape = std::move(declared_shape)}};
  Operation& operation = held.operation;
  read({"operation", "delivery", delivery}, kDeliveries, operation.delivery);
  for (const auto [key, value] : operands) {
    const auto operand = nb::cast<std::string>(key);
    held.arrays.emplace_back(Argument{"operation", operand.c_str(), value}, Access::read);
    operation.operands.emplace_back(operand, held.arrays.back().view());
  }
  put_in_order(operation);
  new (self) HeldOperation(std::move(held));
}

nb::list layouts_of(const HeldOperation& self) {
  const DefaultFloatEnvironment environment;
  nb::list layouts;
  for (const TensorLayout& each : self.operation.op->outputs(self.operation, std::nullopt)) {
    layouts.append(nb::make_tuple(numpy_dtype(each.type), to_tuple(each.shape)));
  }
  return layouts;
}

// `write` fills new arrays, with the GIL released.
template <class Write>
nb::list written(const Operation& operation, const Operator::Like& like, const Write& write) {
  const DefaultFloatEnvironment environment;
  nb::list arrays;
  std::vector<void*> places;
  for (const TensorLayout& layout : operation.op->outputs(operation, like)) {
    const nb::object array = make_ndarray(layout.type, layout.shape, {});
    places.push_back(PyArray_DATA(as_array(array)));
    arrays.append(array);
  }
  without_gil([&] { write(places); });
  return arrays;
}

nb::list run(const HeldOperation& self, nb::handle threads, nb::handle given) {
  const Operation& operation = self.operation;
  const Operator::Like like = to_like({"operation", "like", given}).convention;
  const Execution execution = to_execution({"operation", "threads", threads});
  return written(operation, like, [&](std::span<void* const> outputs) {
    operation.op->run(operation, outputs, like, execution);
  });
}

nb::list reference(const HeldOperation& self) {
  const Operation& operation = self.operation;
  return written(operation, std::nullopt, [&](std::span<void* const> outputs) {
    operation.op->reference(operation, outputs);
  });
}

// `later` has the outputs after the first, with None for one that was not seen.
nb::object explain(const HeldOperation& self, nb::handle first, const nb::list& later,
                   double absolute, double relative, nb::handle threads, nb::handle against) {
  const DefaultFloatEnvironment environment;
  const Operation& operation = self.operation;
  const Array y({"explain", "y", first}, Access::read);
  Observation observation{.uncertainty = {.absolute = absolute, .relative = relative}};
  for (const nb::handle each : later) {
    std::optional<Tensor>& output = observation.later_outputs.emplace_back();
    if (each.is_none()) continue;
    output = Tensor::copy_of(Array({"explain", "an output", each}, Access::read).view(), "explain");
  }
  const Execution execution = to_execution({"explain", "threads", threads});
  const Operator::Like design = to_like({"explain", "against", against}).convention;
  return explained([&] {
    return diagnose::diagnose(*operation.op->problem(operation, observation, execution), y.view(),
                              design);
  });
}

nb::tuple bounds(const HeldOperation& self) {
  const DefaultFloatEnvironment environment;
  const Operation& operation = self.operation;
  std::unique_ptr<diagnose::RoundingRange> range;
  without_gil([&] {
    range = std::make_unique<diagnose::RoundingRange>(
        diagnose::rounding_range(*operation.op->problem(operation, {}, {})));
  });
  return nb::make_tuple(copy_to_ndarray(range->least.view()),
                        copy_to_ndarray(range->greatest.view()));
}

}  // namespace

nb::tuple fields_of(const Operation& operation) {
  nb::dict operands;
  for (const Operand& each : operation.operands) {
    operands[each.name().c_str()] = copy_to_ndarray(each.tensor().view());
  }
  return nb::make_tuple(operation.op->schema().name, operation.opset, operation.attributes,
                        operands, kDeliveries.at(static_cast<std::size_t>(operation.delivery)),
                        operation.declared_shape, operation.is_text);
}

void define_operation(nb::module_& module) {
  module.def("schemas", [] {
    nb::list schemas;
    for (const Operator* const each : operators()) schemas.append(fields_of(each->schema()));
    return schemas;
  });
  nb::class_<HeldOperation>(module, "Operation")
      .def("__init__", make)
      .def("settings",
           [](const HeldOperation& self) {
             const DefaultFloatEnvironment environment;
             return self.operation.op->settings(self.operation);
           })
      .def("outputs", layouts_of)
      .def("run", run, nb::arg().none(), nb::arg().none())
      .def("reference", reference)
      .def("explain", explain, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg().none())
      .def("bounds", bounds);
}

}  // namespace halfpixel::binding
