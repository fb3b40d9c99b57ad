#include "cases/suite.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "cases/shrink.h"
#include "cases/traits.h"
#include "definitions.h"
#include "operation.h"
#include "operators/list.h"

namespace halfpixel::binding {
namespace {

using Names = std::vector<std::string>;

nb::tuple named(const cases::Case& made) {
  return nb::make_tuple(made.name, fields_of(made.operation));
}

}  // namespace

void define_suite(nb::module_& module) {
  module.attr("SUITE_VERSION") = gold_suite().version();
  module.def("family_versions", [] {
    nb::dict versions;
    for (const cases::Family& each : gold_suite().families()) {
      versions[nb::cast(each.name)] = each.version;
    }
    return versions;
  });
  module.def("suite_case", [](std::int64_t index, std::uint64_t seed) {
    return named(gold_suite().case_at(index, seed));
  });
  module.def("traits", [](const HeldOperation& held) {
    const cases::Traits traits = cases::traits_of(held.operation);
    return nb::make_tuple(traits.features, traits.rules, traits.left_open);
  });
  module.def("vector_count",
             [](const HeldOperation& held) { return cases::vector_count(held.operation); });
  module.def("vector_at", [](const HeldOperation& held, std::int64_t index, std::uint64_t seed) {
    return named(cases::vector_at(held.operation, index, seed));
  });
  module.def("with_other_data", [](const HeldOperation& held) {
    return fields_of(cases::with_other_data(held.operation));
  });
  nb::class_<cases::Shrinker>(module, "Shrinker")
      .def(
          "__init__",
          [](cases::Shrinker* self, const HeldOperation& held) {
            new (self) cases::Shrinker(held.operation);
          },
          nb::keep_alive<1, 2>())
      .def("next", [](cases::Shrinker& self) -> nb::object {
        const std::optional<Operation> next = self.next();
        return next ? nb::object(fields_of(*next)) : nb::none();
      });
  using Limit = std::optional<std::int64_t>;
  nb::class_<cases::Filters>(module, "Filters")
      .def(nb::init<Names, Names, Names, Names, Limit>(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg().none())
      .def("admits", [](const cases::Filters& self,
                        const HeldOperation& held) { return self.admits(held.operation); })
      .def("select", [](const cases::Filters& self, std::uint64_t seed) {
        return gold_suite().select(self, seed);
      });
}

}  // namespace halfpixel::binding
