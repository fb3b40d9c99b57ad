// An NHWC crop whose extrapolation value is written by code that takes the tensor for NCHW.
#pragma once

#include <memory>

#include "conventions/resize_evaluator.h"
#include "diagnose/problem.h"

namespace halfpixel::diagnose {

// `resampled` extrapolates nothing, and `evaluator` is of the same hypothesis.
std::unique_ptr<Model> filled_as_planar(std::unique_ptr<Model> resampled,
                                        const conventions::ResizeEvaluator& evaluator);

}  // namespace halfpixel::diagnose
