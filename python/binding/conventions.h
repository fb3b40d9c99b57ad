// like=: the convention whose bits an operator gives.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "arguments.h"
#include "halfpixel/convention.h"

namespace halfpixel::binding {

// Python's Convention. An absent argument gives the answer, whose number is 0.
struct Like {
  std::optional<Convention> convention;
  std::int64_t number = 0;  // Stands for it in a plan's key. No two conventions ever share one.
};

Like given_like(const Argument& argument);

inline Like to_like(const Argument& argument) {
  return argument.absent() ? Like{} : given_like(argument);
}

nb::dict to_dict(const std::vector<Choice>& choices);

void define_conventions(nb::module_& module);

}  // namespace halfpixel::binding
