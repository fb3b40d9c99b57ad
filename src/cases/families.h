// A family is one kind of case, aimed at one kind of fault.
//
// Any change to what a family draws changes the suite's bytes, and so needs a new kSuiteVersion.
#pragma once

#include <span>
#include <string_view>

#include "cases/draw.h"
#include "cases/operation.h"

namespace halfpixel::cases {

struct Family {
  std::string_view name;
  int count;
  Operation (*make)(Draw& draw);
};

std::span<const Family> resize_geometry_families();
std::span<const Family> resize_value_families();
std::span<const Family> quantize_families();
std::span<const Family> counter_families();

// Most are initializers, which every runtime takes.
inline Delivery draw_delivery(Draw& draw) {
  if (draw.percent(80)) return Delivery::initializer;
  return draw.pick({Delivery::constant_node, Delivery::graph_input});
}

}  // namespace halfpixel::cases
