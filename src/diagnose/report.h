#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/explain.h"

namespace halfpixel::diagnose {

// What a report says that an Explanation has no field for.
struct Remarks {
  bool integers = false;
  std::string design{};  // Its name, if its bits stand for the answer.
  bool worked_is_first = true;
  // For each fit: whether it only adds to the first, as against being an alternative to it.
  std::vector<bool> refines{};
  std::string other_outputs{};
  std::string unexplained{};  // More on why nothing fits.
  std::string unjudged{};     // Why the evidence is not enough.
};

// Appends a new line, and a labelled paragraph that is wrapped at its spaces.
void add_paragraph(std::string& report, std::string_view label, std::string_view text);

std::string report_of(const Explanation& explanation, const Remarks& remarks);

}  // namespace halfpixel::diagnose
