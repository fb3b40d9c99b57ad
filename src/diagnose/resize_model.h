#pragma once

#include <memory>

#include "conventions/resize_evaluator.h"
#include "diagnose/problem.h"

namespace halfpixel::diagnose {

// What all the models of one Resize share. It outlives them.
struct ResizeSetting {
  ResizeOptions options;
  const Elements* answer = nullptr;
  Execution execution;
  Uncertainty uncertainty;
  std::unique_ptr<conventions::TableCache> tables{};
  int evaluators = 0;
};

// Throws Error if the hypothesis does not suit them. Its `choices` are still to be applied.
ResizeOptions options_of(const Hypothesis& hypothesis, ResizeOptions options, const Shape& shape);

conventions::ResizeEvaluator evaluator_of(ResizeSetting& setting, const Hypothesis& hypothesis,
                                          const TensorLayout& input);

std::unique_ptr<Model> resize_model(ResizeSetting& setting, const Hypothesis& hypothesis,
                                    const Elements& input);

}  // namespace halfpixel::diagnose
