#include "conventions.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "operators/profiles.h"

namespace halfpixel::binding {
namespace {

struct Numbered {
  explicit Numbered(Convention value) : convention(std::move(value)), number(++count) {}

  static inline std::int64_t count = 0;  // The GIL guards it.
  Convention convention;
  std::int64_t number;
};

const std::vector<Numbered>& profiles() {
  static const std::vector<Numbered> kProfiles = [] {
    std::vector<Numbered> all;
    for (const auto name : Convention::profile_names()) all.emplace_back(Convention::profile(name));
    return all;
  }();
  return kProfiles;
}

Numbered from_choices(const std::vector<std::pair<std::string, std::string>>& pairs,
                      const std::string& name) {
  std::vector<Choice> choices;
  choices.reserve(pairs.size());
  for (const auto& [key, value] : pairs) choices.push_back({key, value});
  return Numbered(Convention(choices, name));
}

nb::object reader() { return nb::module_::import_("halfpixel._conventions").attr("convention"); }

// For pickle, by which a data loader's workers get one.
nb::tuple reduced(const Numbered& self) {
  const Convention& convention = self.convention;
  const bool is_profile = convention.definition().profile != nullptr;
  if (is_profile) return nb::make_tuple(reader(), nb::make_tuple(convention.name()));
  const nb::dict fields = to_dict(convention.choices());
  fields["name"] = convention.name();
  return nb::make_tuple(reader(), nb::make_tuple(fields));
}

}  // namespace

nb::dict to_dict(const std::vector<Choice>& choices) {
  nb::dict result;
  for (const Choice& choice : choices) result[choice.key.c_str()] = choice.value;
  return result;
}

Like given_like(const Argument& argument) {
  nb::object value = nb::borrow(argument.value);
  if (PyUnicode_Check(value.ptr())) {
    for (const Numbered& profile : profiles()) {
      if (PyUnicode_CompareWithASCIIString(value.ptr(), profile.convention.name().c_str()) == 0) {
        return {profile.convention, profile.number};
      }
    }
  }
  if (!nb::isinstance<Numbered>(value)) value = reader()(value);
  const auto& given = nb::cast<const Numbered&>(value);
  return {given.convention, given.number};
}

void define_conventions(nb::module_& module) {
  nb::class_<Numbered>(module, "Convention",
                       "The answer with some choices changed, for like=. convention() gives one.")
      .def_prop_ro("name", [](const Numbered& self) { return self.convention.name(); })
      .def_prop_ro(
          "checked_against", [](const Numbered& self) { return self.convention.checked_against(); },
          "The releases that a profile was checked against.")
      .def_prop_ro(
          "choices", [](const Numbered& self) { return to_dict(self.convention.choices()); },
          "Those that differ from the answer's. A profile's depend on the call.")
      .def("__reduce__", reduced)
      .def("__repr__",
           [](const Numbered& self) { return "<Convention " + self.convention.name() + ">"; });
  module.def("make_convention", from_choices);
  module.def("profile",
             [](std::string_view label) { return Numbered(Convention::profile(label)); });
  module.def("profiles", [] { return profiles(); });
  module.def("choice_keys", [] {
    nb::list keys;
    for (const ChoiceKey& key : choice_keys())
      keys.append(nb::make_tuple(key.key, key.allowed, key.answer));
    return keys;
  });
}

}  // namespace halfpixel::binding
