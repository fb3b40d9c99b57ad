#pragma once

#include <memory>

#include "arithmetic/choices.h"
#include "cpu/targets.h"
#include "operation/plan.h"
#include "operators/layers/layer.h"

namespace halfpixel::layers {

// It packs the layer's weights, and so does not need them afterwards.
std::unique_ptr<Plan> plan_layer(Layer layer, const conventions::Choices& choices,
                                 const cpu::Target& target = cpu::chosen_target());

// Runs a plan into a row-major output.
void run_row_major(const Plan& plan, std::span<const void* const> data, void* output,
                   const Execution& execution);

// The pointers of data_of().
std::vector<const void*> pointers_to_data(const Operation& operation);

}  // namespace halfpixel::layers
