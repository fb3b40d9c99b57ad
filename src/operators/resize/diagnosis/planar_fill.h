// An NHWC crop whose extrapolation value is written by code that takes the tensor for NCHW.
#pragma once

#include <memory>

#include "diagnose/problem.h"
#include "operators/resize/conventions/evaluator.h"

namespace halfpixel::diagnose {

// `resampled` extrapolates nothing, and `evaluator` is of the same departure.
std::unique_ptr<Prediction> filled_as_planar(std::unique_ptr<Prediction> resampled,
                                             const conventions::ResizeEvaluator& evaluator);

}  // namespace halfpixel::diagnose
