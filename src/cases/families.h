// A family is one kind of case, aimed at one kind of fault.
//
// A family's version is that of the suite in which it was added, or last drew other bytes. The
// suite's own is the highest. So a baseline still holds for each family that is no newer than it.
#pragma once

#include <string_view>

#include "cases/draw.h"
#include "operation/operation.h"

namespace halfpixel::cases {

struct Family {
  std::string_view name;
  int count;
  Operation (*make)(Draw& draw);
  int version = 1;
};

// A little more than 2^bits, to overflow a counter of that width. 9/8 of it is whole.
inline std::int64_t length_past(int bits, Draw& draw) {
  return (std::int64_t{1} << bits) + (8 * draw.between(2, 4));
}

// Most are initializers, which every runtime takes.
inline Delivery draw_delivery(Draw& draw) {
  if (draw.percent(80)) return Delivery::initializer;
  return draw.pick({Delivery::constant_node, Delivery::graph_input});
}

}  // namespace halfpixel::cases
