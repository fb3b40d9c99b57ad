#pragma once

#include <memory>

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

// Throws Error on bad options.
std::unique_ptr<Problem> resize_problem(const TensorView& input, const ResizeOptions& options,
                                        const Execution& execution, const Uncertainty& uncertainty);

}  // namespace halfpixel::diagnose
