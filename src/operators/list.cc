#include "operators/list.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "core/made_once.h"

// Adds what src/operators/NAME/ defines as NAME_operators().
#define HALFPIXEL_FOLDER(name)                            \
  extern std::vector<const Operator*> name##_operators(); \
  std::ranges::copy(name##_operators(), std::back_inserter(all))

namespace halfpixel {

// Filters and reports keep this order, and the suite breaks ties by it.
static std::vector<const Operator*> listed() {
  std::vector<const Operator*> all;
  HALFPIXEL_FOLDER(resize);
  HALFPIXEL_FOLDER(quantize);
  HALFPIXEL_FOLDER(layers);
  return all;
}

namespace {

cases::Suite whole_suite() { return cases::Suite(operators()); }

}  // namespace

std::span<const Operator* const> operators() {
  return made_once<std::vector<const Operator*>, listed>();
}

const cases::Suite& gold_suite() { return made_once<cases::Suite, whole_suite>(); }

const Operator& operator_named(std::string_view name) {
  std::string names;
  for (const Operator* const each : operators()) {
    if (each->schema().name == name) return *each;
    names.append(names.empty() ? "" : ", ").append(each->schema().name);
  }
  throw Error("there is no operator '" + std::string(name) + "'; use " + names);
}

}  // namespace halfpixel
