#include "suite.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <utility>

#include "arrays.h"
#include "cases/shrink.h"
#include "cases/suite.h"
#include "cases/traits.h"

namespace halfpixel::binding {
namespace {

using cases::Operation;
using Names = std::vector<std::string>;

constexpr auto kDeliveries = std::to_array<std::string_view>({"initializer", "constant", "input"});

Operator kind_of(std::string_view name) {
  for (const Operator kind : {Operator::quantize, Operator::dequantize, Operator::dynamic_quantize,
                              Operator::fake_quantize}) {
    if (cases::operator_name({.kind = kind}) == name) return kind;
  }
  return Operator::resize;
}

void make_operation(Operation* self, std::string_view name, int opset,
                    decltype(Operation::attributes) attributes, const nb::dict& operands,
                    nb::handle delivery, bool is_text) {
  Operation operation{.kind = kind_of(name), .opset = opset, .attributes = std::move(attributes)};
  for (const auto [key, value] : operands) {
    const auto operand = nb::cast<std::string>(key);
    const Array array({"case", operand.c_str(), value}, Access::read);
    operation.operands.push_back({operand, cases::Tensor::copy_of(array.view(), operand)});
  }
  if (operation.operands.empty()) throw nb::value_error("case: there are no operands");
  read({"case", "delivery", delivery}, kDeliveries, operation.delivery);
  operation.is_text = is_text;
  new (self) Operation(std::move(operation));
}

// The arguments that would make it.
nb::tuple fields_of(const Operation& operation) {
  nb::dict operands;
  for (const auto& [name, tensor] : operation.operands) {
    operands[name.c_str()] = copy_to_ndarray(tensor.view());
  }
  return nb::make_tuple(cases::operator_name(operation), operation.opset, operation.attributes,
                        operands, kDeliveries.at(static_cast<std::size_t>(operation.delivery)),
                        operation.is_text);
}

void define_operation(nb::module_& module) {
  nb::class_<Operation>(module, "Operation")
      .def("__init__", make_operation)
      .def("fields", fields_of)
      .def("answer",
           [](const Operation& operation) {
             nb::list outputs;
             for (const auto& output : cases::answer(operation)) {
               outputs.append(copy_to_ndarray(output.view()));
             }
             return outputs;
           })
      .def("traits",
           [](const Operation& operation) {
             const cases::Traits traits = cases::traits_of(operation);
             return nb::make_tuple(traits.features, traits.rules, traits.left_open);
           })
      .def("vector_count", cases::vector_count)
      .def("vector_at",
           [](const Operation& operation, std::int64_t index, std::uint64_t seed) {
             const cases::Case vector = cases::vector_at(operation, index, seed);
             return nb::make_tuple(vector.name, copy_to_ndarray(vector.operation.data().view()));
           })
      .def("other_data", [](const Operation& operation) {
        return copy_to_ndarray(cases::other_data(operation).view());
      });
  nb::class_<cases::Shrinker>(module, "Shrinker")
      .def(nb::init<Operation>())
      .def("next", &cases::Shrinker::next);
}

}  // namespace

void define_suite(nb::module_& module) {
  define_operation(module);
  module.attr("SUITE_VERSION") = cases::kSuiteVersion;
  module.def("suite_case", [](std::int64_t index, std::uint64_t seed) {
    cases::Case made = cases::case_at(index, seed);
    return nb::make_tuple(made.name, std::move(made.operation));
  });
  using Limit = std::optional<std::int64_t>;
  nb::class_<cases::Filters>(module, "Filters")
      .def(nb::init<Names, Names, Names, Names, Limit>(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg().none())
      .def("admits", &cases::Filters::admits)
      .def("select", &cases::select);
}

}  // namespace halfpixel::binding
