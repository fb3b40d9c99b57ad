// An input on which explanations that fit the same data part ways.
#pragma once

#include <optional>
#include <vector>

#include "diagnose/findings.h"

namespace halfpixel::diagnose {

struct Separation {
  Tensor input;
  std::vector<int> groups;  // One for each finding. Those in different groups differ on `input`.
};

// Absent if no input tried separates any two.
std::optional<Separation> separate(Judge& judge, const std::vector<Finding>& findings);

}  // namespace halfpixel::diagnose
