// How far repeated roundings can take a float.
#pragma once

#include <cmath>
#include <limits>

#include "core/element_type.h"

namespace halfpixel::diagnose {

inline double unit_of(const TypeFacts& type) { return std::ldexp(1.0, -type.precision); }

// γ_n = n·u/(1 − n·u) ≥ (1 + u)^n − 1.
inline double gamma(double unit, double count) {
  if (count * unit >= 1) return std::numeric_limits<double>::infinity();
  return count * unit / (1 - count * unit);
}

// The relative error of that many roundings to a type, or a little more.
inline double rounding_error(const TypeFacts& type, double count) {
  return gamma(unit_of(type), count);
}

}  // namespace halfpixel::diagnose
