#include "halfpixel/preprocess.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "arrays.h"
#include "conventions.h"
#include "definitions.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

Preprocessor from_settings(const nb::dict& settings) {
  std::vector<Choice> all;
  for (const auto& [key, value] : settings) {
    all.push_back({nb::cast<std::string>(key), nb::cast<std::string>(value)});
  }
  return Preprocessor(all);
}

nb::object run(const Preprocessor& plan, const nb::list& pictures, nb::handle out,
               nb::handle threads) {
  const Execution execution = to_execution({"preprocess", "threads", threads});
  std::vector<Array> held;
  std::vector<TensorView> views;
  for (const nb::handle each : pictures) {
    views.push_back(
        held.emplace_back(Argument{"preprocess", "a picture", each}, Access::read).view());
  }
  nb::object result = nb::borrow(out);
  if (out.is_none()) {
    const TensorLayout layout = plan.output(views);
    result = make_ndarray(layout.type, layout.shape, {});
  }
  const Array batch({"preprocess", "out", result}, Access::write);
  const TensorLayout layout = batch.layout();
  without_gil([&] { plan.run(views, batch.data(), layout, execution); });
  return result;
}

}  // namespace

void define_preprocess(nb::module_& module) {
  nb::class_<Preprocessor>(module, "PreprocessPlan")
      .def_static("from_settings", from_settings)
      .def_static("from_text", Preprocessor::from_text)
      .def("text", &Preprocessor::text)
      .def("settings", [](const Preprocessor& plan) { return to_dict(plan.settings()); })
      .def("placement",
           [](const Preprocessor& plan, std::int64_t height, std::int64_t width) {
             const Placement it = plan.placement(height, width);
             return nb::make_tuple(it.top, it.left, it.height, it.width);
           })
      .def("run", run, nb::arg(), nb::arg().none(), nb::arg().none());
}

}  // namespace halfpixel::binding
