#pragma once

#include <string>
#include <vector>

#include "halfpixel/explain.h"

namespace halfpixel::diagnose {

// What a report says that an Explanation has no field for.
struct Remarks {
  bool integers = false;
  bool worked_is_first = true;
  // For each fit: whether it only adds to the first, as against being an alternative to it.
  std::vector<bool> refines{};
  std::string other_outputs{};
  std::string unexplained{};  // More on why nothing fits.
};

std::string report_of(const Explanation& explanation, const Remarks& remarks);

}  // namespace halfpixel::diagnose
