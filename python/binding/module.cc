#define HALFPIXEL_DEFINE_NUMPY_API
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <exception>

#include "arrays.h"
#include "conventions.h"
#include "definitions.h"
#include "halfpixel/error.h"
#include "halfpixel/execution.h"
#include "numpy_api.h"
#include "plan_cache.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

void translate_error(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    set_python_error(error);
  }
}

nb::dict plan_cache_info() {
  const RecentCache::Counts& info = plan_cache().counts();
  nb::dict result;
  result["hits"] = info.hits;
  result["misses"] = info.misses;
  result["plans"] = info.values;
  result["bytes"] = info.bytes;
  result["max_plans"] = kMostPlans;
  result["max_bytes"] = kMostPlanBytes;
  return result;
}

// Calls its first argument with the rest, in the floating-point environment of every operator.
nb::object call_in_default_floats(const RawCall& raw) {
  const RawCall rest = raw.after(1);
  return checked(
      PyObject_Vectorcall(raw.values[0], rest.values, rest.positional_count, rest.keywords));
}

void define_module(nb::module_& module) {
  // Other packages' caches keep objects past the interpreter's end, which is no news for a user.
  nb::set_leak_warnings(false);
  if (PyArray_ImportNumPyAPI() != 0) throw nb::python_error();
  nb::register_exception_translator(translate_error);

  module.attr("__version__") = version();
  module.def("max_bytes", max_bytes,
             "The most bytes that a tensor, or the tables of a plan, may take.\n\n"
             "It starts at HALFPIXEL_MAX_BYTES if that is set, or else at 16 GiB.");
  module.def(
      "set_max_bytes",
      [](nb::handle limit) { set_max_bytes(to_integer({"set_max_bytes", "the limit", limit})); },
      nb::arg("n"), nb::sig("def set_max_bytes(n: int) -> None"),
      "Change max_bytes() for the whole process. Anything larger is refused with ValueError.");
  module.def("available_targets", available_targets);
  module.def("active_target", active_target);
  module.def("default_threads", default_threads);
  define_operator<call_in_default_floats>(module, "call_in_default_floats", nullptr);
  module.def("plan_cache_info", plan_cache_info);
  module.def(
      "as_ndarray",
      [](const char* function, const char* name, nb::handle value) {
        return to_ndarray({function, name, value}, Access::read);
      },
      nb::arg(), nb::arg(), nb::arg().none());
  define_conventions(module);
  define_resize(module);
  define_quantize(module);
  define_fake_quantize(module);
  define_cuda_hooks(module);
  define_pictures(module);
  define_preprocess(module);
  define_studies(module);
  define_operation(module);
  define_plan(module);
  define_suite(module);
  define_diagnosis(module);
  define_audit(module);
  define_fitting(module);
}

}  // namespace
}  // namespace halfpixel::binding

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro writes the signature.
NB_MODULE(_native, extension) { halfpixel::binding::define_module(extension); }
