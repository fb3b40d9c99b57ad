#pragma once

#include <memory>

#include "diagnose/problem.h"
#include "operation/operator.h"
#include "operators/layers/layer.h"

namespace halfpixel::diagnose {

std::unique_ptr<Problem> layer_problem(layers::Kind kind, layers::Form form,
                                       const Operation& operation, const Execution& execution,
                                       const Uncertainty& uncertainty);

}  // namespace halfpixel::diagnose
