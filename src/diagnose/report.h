#pragma once

#include <string>

#include "halfpixel/explain.h"

namespace halfpixel::diagnose {

// What a report says that an Explanation has no field for.
struct Remarks {
  bool integers = false;
  bool worked_is_first = true;
  bool rivals = false;  // Some fits are alternatives, as against refinements of one another.
  std::string other_outputs{};
  std::string unexplained{};  // More on why nothing fits.
};

std::string report_of(const Explanation& explanation, const Remarks& remarks);

}  // namespace halfpixel::diagnose
