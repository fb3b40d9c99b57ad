// Finding a device's convention, and the call that made a picture.
#include "operators/fitting.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "conventions.h"
#include "definitions.h"
#include "operation.h"
#include "operators/resize/diagnosis/identify.h"
#include "running.h"

namespace halfpixel::binding {
namespace {

Tensor copy_of(const char* function, nb::handle array) {
  return Tensor::copy_of(Array({function, "an array", array}, Access::read).view(), function);
}

// Each item is an operation and its output. They borrow the list's arrays.
std::vector<conventions::Sample> samples_of(const nb::list& pairs) {
  std::vector<conventions::Sample> samples;
  for (const nb::handle pair : pairs) {
    samples.push_back(
        {nb::cast<const HeldOperation&>(pair[0]).operation, copy_of("check", pair[1])});
  }
  return samples;
}

nb::tuple fit_convention(const nb::list& pairs) {
  const DefaultFloatEnvironment environment;
  const std::vector<conventions::Sample> samples = samples_of(pairs);
  conventions::Fitted fitted;
  without_gil([&] { fitted = conventions::fit_convention(samples); });
  return nb::make_tuple(to_dict(fitted.choices), fitted.missed);
}

std::vector<std::size_t> separating_operations(const nb::list& pairs, nb::handle like,
                                               const nb::list& fresh) {
  const DefaultFloatEnvironment environment;
  const std::vector<conventions::Sample> samples = samples_of(pairs);
  const Convention convention =
      to_like({"check", "like", like}).convention.value_or(Convention({}));
  std::vector<Operation> operations;
  for (const nb::handle each : fresh)
    operations.push_back(nb::cast<const HeldOperation&>(each).operation);
  std::vector<std::size_t> chosen;
  without_gil(
      [&] { chosen = conventions::separating_operations(samples, convention, operations); });
  return chosen;
}

nb::tuple fields_of(const diagnose::Recipe& recipe) {
  constexpr std::array kRoutes{"bytes", "floats", "rounded", "truncated"};
  constexpr std::array kAgreements{"bits", "rounding", "none"};
  const auto box = [](const diagnose::Box& it) {
    return nb::make_tuple(it.top, it.left, it.height, it.width);
  };
  return nb::make_tuple(recipe.package, recipe.words, box(recipe.source), box(recipe.resized),
                        box(recipe.kept), kRoutes.at(static_cast<std::size_t>(recipe.route)),
                        recipe.reverses_channels, recipe.divisor,
                        kAgreements.at(static_cast<std::size_t>(recipe.agreement)),
                        recipe.mean_error, recipe.max_error);
}

nb::list identify(nb::handle x, nb::handle y, nb::handle stored) {
  const DefaultFloatEnvironment environment;
  diagnose::Storage storage;
  if (!stored.is_none()) {
    storage = [&](const Tensor& picture) {
      Tensor loaded = copy_of("identify", stored(copy_to_ndarray(picture.view())));
      if (loaded.shape() != picture.shape())
        throw Error("identify: the file's format changes the shape");
      return loaded;
    };
  }
  nb::list found;
  for (const diagnose::Recipe& each :
       diagnose::identify(copy_of("identify", x), copy_of("identify", y), storage)) {
    found.append(fields_of(each));
  }
  return found;
}

}  // namespace

void define_fitting(nb::module_& module) {
  module.def("fit_convention", fit_convention);
  module.def("separating_operations", separating_operations);
  module.def("identify", identify, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace halfpixel::binding
