#pragma once

#include <memory>

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

// Takes the answer from the caller, who has thereby checked the options. `given` is the input's
// layout as the runtime had it, which some profiles depend on.
std::unique_ptr<Problem> resize_problem(Elements input, const TensorLayout& given,
                                        const ResizeOptions& options, Elements answer,
                                        const Execution& execution, const Uncertainty& uncertainty);

}  // namespace halfpixel::diagnose
