// Numbers as a worked element shows them.
#pragma once

#include <string>

#include "core/fraction.h"
#include "core/text.h"

namespace halfpixel::diagnose {

inline constexpr std::size_t kShortFraction = 13;  // In characters.

inline std::string decimal(const Fraction& value) {
  return rounded_text(value.convert_to<double>(), 10);
}

// A fraction that is hard to read gets a decimal beside it, and one that is too long gives way.
inline std::string readable(const Fraction& value) {
  constexpr std::size_t kLongFraction = 56;
  std::string text = to_text(value);
  if (text.size() > kLongFraction) return "about " + decimal(value);
  if (text.size() <= kShortFraction || denominator(value) == 1) return text;
  return text + " (" + decimal(value) + ")";
}

}  // namespace halfpixel::diagnose
