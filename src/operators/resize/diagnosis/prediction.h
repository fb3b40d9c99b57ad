#pragma once

#include <memory>

#include "diagnose/problem.h"
#include "operators/resize/conventions/evaluator.h"
#include "operators/resize/diagnosis/departure.h"

namespace halfpixel::diagnose {

// What all the predictions of one Resize share. It outlives them.
struct ResizeSetting {
  ResizeOptions options;
  const Tensor* answer = nullptr;
  Execution execution;
  Uncertainty uncertainty;
  double largest_sample = 0;
  std::unique_ptr<conventions::TableCache> tables{};
  int evaluators = 0;
};

conventions::ResizeEvaluator evaluator_of(ResizeSetting& setting, const ResizeDeparture& departure,
                                          const TensorLayout& input);

std::unique_ptr<Prediction> resize_prediction(ResizeSetting& setting,
                                              const ResizeDeparture& departure,
                                              std::shared_ptr<const Tensor> input);

}  // namespace halfpixel::diagnose
