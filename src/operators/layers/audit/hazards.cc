#include "operators/layers/audit/hazards.h"

#include <cstdlib>
#include <string>

#include "operators/layers/conventions/profiles.h"
#include "operators/layers/cpu/summer.h"

namespace halfpixel::audit {
namespace {

using layers::Layer;

// Codes reach 255, and 255 · 128 is the most that int16 holds.
std::int64_t risky_pairs(const Layer& layer) {
  const layers::Products& products = layer.products;
  if (layer.work() != layers::Work::products || products.is_depthwise() ||
      products.weights.layout.type != ElementType::int8 ||
      facts_of(layer.inputs.front().layout.type).bits != 8) {
    return 0;
  }
  const layers::Weights weights(layer);
  std::int64_t count = 0;
  for (std::int64_t group = 0; group < products.groups; ++group) {
    for (std::int64_t column = 0; column < products.columns; ++column) {
      const std::span<const std::int16_t> own = weights.of(group, column);
      const double zero = products.weight_zeros.at(0, products.first_column(group) + column);
      for (std::size_t term = 0; term + 1 < own.size(); term += 2) {
        count += std::abs(own[term] + own[term + 1] + (2 * zero)) > 128 ? 1 : 0;
      }
    }
  }
  return count;
}

}  // namespace

Findings layer_hazards(const Layer& layer, const Question& question) {
  Findings findings;
  const std::int64_t pairs = risky_pairs(layer);
  if (pairs == 0) return findings;
  const Hazard hazard{.name = "pair-saturation",
                      .sentence = std::to_string(pairs) +
                                  " of its pairs of weights can take two products beyond int16, "
                                  "which x86 without VNNI clamps (I1)"};
  for (const Runtime& runtime : question.runtimes) {
    try {
      const conventions::Choices choices = layers::choices_for(runtime.convention, layer, "audit");
      if (choices.layer.pair_saturation != conventions::Pairs::none) {
        findings.add(hazard, runtime.name);
      }
    } catch (const Error&) {
      continue;  // Its profile does not model the layer, which stays unjudged.
    }
  }
  if (question.any_runtime) findings.add(hazard, "");
  return findings;
}

}  // namespace halfpixel::audit
