// The quantizers' part of the gold suite.
#pragma once

#include <span>

#include "cases/data.h"
#include "cases/families.h"
#include "cases/shrink.h"
#include "cases/traits.h"
#include "operators/quantize/operators.h"

namespace halfpixel::cases {

std::span<const Family> quantize_families();
std::span<const Family> quantize_counter_families();

// For the three that quantize: each input is placed on the grid that its own parameters give it.
void fill_quantizer(Quantizer kind, Operation& operation, Data data, Draw& draw);

void describe_quantizer(Quantizer kind, const Operation& node, Traits& traits);
Edits quantizer_edits(Quantizer kind, const Operation& node);

}  // namespace halfpixel::cases
