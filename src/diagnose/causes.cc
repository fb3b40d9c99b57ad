#include "diagnose/causes.h"

#include <algorithm>
#include <array>
#include <vector>

#include "halfpixel/explain.h"

namespace halfpixel {
namespace {

struct Known {
  std::string_view name;
  std::string_view remedy;
};

constexpr auto kCauses = std::to_array<Known>({
    {"scale-from-sizes",
     "Give the node sizes in place of scales, so that the two cannot differ; or have the kernel "
     "use the scale that it was given."},
    {"stored-scale",
     "Give the node sizes in place of scales, or a scale that float32 holds exactly."},
    {"output-length", "Give the node sizes in place of scales."},
    {"fractional-length", "Give the node sizes in place of scales."},
    {"float-coordinate",
     "Choose sizes at which no coordinate is a tie, or let audit --fix write exact indices; or "
     "have the kernel find coordinates in integers."},
    {"fixed-point-coordinate",
     "Keep more fraction bits in the coordinate, or describe the design in a convention file."},
    {"other-attribute",
     "If that value is the one that was meant, state it in the model; if not, mend the converter "
     "or the kernel that drops the attribute."},
    {"same-shape-copy", "Skip the node only where its scales are 1 and it does not crop."},
    {"edge-handling", "Mend the kernel's treatment of the border, or pad the input explicitly."},
    {"truncation", "Round to nearest before the cast to integers."},
    {"tie-rule", "Round ties to even, as nearbyint does; or accept one step at ties."},
    {"fixed-point-weights",
     "Keep more bits in the weights, or describe the design in a convention file."},
    {"rounds-between-passes", "Keep more bits between the passes, and round once at the end."},
    {"other-precision", "Have the runtime compute in float32 or wider."},
    {"reciprocal-scale", "Divide by the scale; or accept one step near ties."},
    {"zero-point-before-rounding",
     "Round first and then add the zero point, or choose an even zero point."},
    {"fake-quantize-lowering", "Keep the quantizer as it is stated; or accept one step near ties."},
    {"ignores-zero-point", "Pass the zero point to the kernel, or quantize symmetrically."},
    {"overflow", "Clamp to the output's range before any cast to a narrower type."},
    {"saturation-range", "Clamp to the range that the node states."},
    {"nan-handling", "Keep NaN and infinity out of the input, or mend the kernel's case for them."},
    {"pair-saturation",
     "Use uint8 weights, which audit --fix writes, or quantize with reduce_range; or run on a "
     "CPU with VNNI."},
    {"float-requantization", "None is needed unless the bits must match; it moves only near ties."},
    {"fixed-point-multiplier",
     "Keep more bits in the multiplier, or describe the design in a convention file."},
    {"double-rounding", "Round once, after the whole shift; or accept one step near ties."},
    {"accumulator-width",
     "Widen the accumulator. If a bias nearly fills it, give that channel's weights a larger "
     "scale."},
    {"ignores-bias-scale",
     "Quantize the bias at the input's scale times the weights', or keep the layer from being "
     "fused."},
    {"quantizes-twice", "Give the layer's input and output the same scale and zero point."},
    {"nudged-range", "Choose bounds of which zero is a level, so that nothing is moved."},
    {"other-filter", "Use the same filter on both sides; halfpixel identify names the call."},
    {"eight-bit-detour",
     "Convert to floats before the resize on both sides, or resize the 8-bit picture on both."},
    {"swapped-axes",
     "Check the order of height and width, in the call and in the kernel's ratios."},
    {"wrong-stride", "Give the kernel the strides that its buffers really have."},
    {"wrong-plane", "Check how the kernel's addresses use the batch and the channel index."},
    {"signedness", "Read the codes in the type that the node declares."},
    {"tile-seam", "Give each tile a margin of its neighbours' samples, as wide as the filter."},
    {"stuck-bit", "Check that bit's wire, mask or register."},
    {"output-type", "Give the output the type that the node declares."},
    {"unwritten-output", "Check the kernel's loop bounds and the output's strides."},
    {"unexplained", "Start from the worked element, and from where the errors lie."},
});

}  // namespace

std::vector<std::string_view> cause_names() {
  std::vector<std::string_view> names(kCauses.size());
  std::ranges::transform(kCauses, names.begin(), &Known::name);
  return names;
}

std::string_view diagnose::remedy_for(std::string_view cause) {
  const auto* const found = std::ranges::find(kCauses, cause, &Known::name);
  return found == kCauses.end() ? std::string_view() : found->remedy;
}

}  // namespace halfpixel
