// The choices that a runtime may make in a layer.
#pragma once

#include <vector>

#include "operators/last_step_rows.h"
#include "operators/layers/layer.h"
#include "operators/misreading.h"

namespace halfpixel::diagnose {

struct LayerDeparture {
  conventions::Choices choices{};
  Misreading misreading = Misreading::none;
  bool misreads_weights = false;  // In place of the data.

  bool operator==(const LayerDeparture&) const = default;
};

struct LayerFacts : LastStep {
  const layers::Layer* layer = nullptr;
  TypeFacts input{};
  TypeFacts weights{};                // Or a second data input.
  bool has_other_bias_scale = false;  // Than the sum's, by more than its rounding.
  double largest_sum = 0;             // In size, with the bias.
};

using LayerTable = ChoiceTable<LayerDeparture, LayerFacts>;

const std::vector<LayerTable::Row>& layer_rows();

}  // namespace halfpixel::diagnose
