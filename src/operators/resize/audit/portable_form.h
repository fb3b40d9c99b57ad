// Another way to state a Resize, which reads the same samples in every runtime.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "halfpixel/resize_options.h"
#include "operation/hazards.h"

namespace halfpixel::audit {

// What the node's place in its model permits.
struct Freedom {
  bool fixed_shape = false;  // Else the form must hold for other inputs too.
  bool takes_sizes = false;  // Its opset has that input.
};

// An obstacle, or Gathers, or else a Resize with these changes and with no negative axis.
struct PortableForm {
  std::map<std::int64_t, std::vector<std::int64_t>> gathers{};  // The indices for each axis.
  std::vector<Choice> attributes{};
  Shape sizes{};  // In place of the scales, and with no aspect ratio policy.
  std::string obstacle{};
};

// It stands for what `question.against` computes, or else for the answer.
PortableForm portable_form(const TensorLayout& input, const ResizeOptions& options,
                           const Question& question, Freedom freedom);

}  // namespace halfpixel::audit
