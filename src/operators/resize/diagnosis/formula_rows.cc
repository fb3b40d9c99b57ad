// The rows in which a runtime computes something else: other lengths, scales, edges and ties.
#include <numeric>

#include "core/fraction.h"
#include "operators/resize/diagnosis/rows.h"
#include "operators/resize/names.h"

namespace halfpixel::diagnose::rows {
namespace {

using namespace conventions;
using std::to_string;

std::string scale_sentence(ScaleReading reading, Call call) {
  if (reading == ScaleReading::from_corners) {
    return "It took (m - 1)/(n - 1) for the scale, from the two lengths.";
  }
  if (reading == ScaleReading::stored) {
    return "It used the stored binary value of a parameter, not the simplest fraction that rounds "
           "to it.";
  }
  for (std::size_t axis = call.scales.size(); axis-- > 0;) {
    const AxisGeometry& line = call.geometry.axes[axis];
    if (line.scale_is_ratio) continue;
    const std::int64_t common = std::gcd(line.output_length, line.input_length);
    std::string ratio = to_string(line.output_length / common);
    if (line.input_length != common)
      ratio.append("/").append(to_string(line.input_length / common));
    return "It used " + ratio + ", the ratio of the sizes, where the model says " +
           call.scales[axis] + ".";
  }
  return "It used the ratio of the sizes for the scale.";
}

}  // namespace

ResizeRow output_length(int turn) {
  using enum OutputLength;
  return {
      .turn = turn,
      .sets_shape = true,
      .copy_keys = keys([](auto& d) { return std::tie(d.choices.geometry.output_length); }),
      .candidates =
          [](Call call, List& list) {
            if (call.options.scales.empty()) return;
            for (const auto value :
                 {simplest, stored, float32_product, float64_product, nudged, rounded}) {
              list.add().choices.geometry.output_length = value;
            }
            if (call.geometry.crops) list.add().choices.geometry.output_length = cropped;
          },
      .cause = always<"output-length">,
      .sentence =
          [](Change change, Call /*call*/) {
            return because(
                "R2",
                "It took the output's length from " +
                    phrase(change.choices.geometry.output_length,
                           {{simplest, "the scale as a simple fraction."},
                            {stored, "the scale's stored value."},
                            {float32_product, "a float32 product."},
                            {float64_product, "a float64 product."},
                            {cropped,
                             "the scale times the length of the crop, as ONNX's formula has it."},
                            {nudged, "the scale plus 1e-6."},
                            {rounded, "the product rounded to nearest."}}));
          },
      .openness =
          [](Change change, Call /*call*/) {
            const OutputLength length = change.choices.geometry.output_length;
            return length == nudged || length == rounded ? Openness::forbidden : Openness::open;
          }};
}

ResizeRow fractional_length(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.geometry.integer_length); }),
          .candidates =
              [](Call call, List& list) {
                list.add().choices.geometry.integer_length = call.options.scales.empty();
              },
          .cause = always<"fractional-length">,
          .sentence =
              [](Change, Call) {
                return because(
                    "R3",
                    "It took the input's length times the scale for the output's length, "
                    "without rounding it down.");
              },
          .openness = [](Change, Call) { return Openness::open; }};
}

ResizeRow same_shape(int turn) {
  using enum SameShape;
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.geometry.same_shape); }),
          .candidates =
              [](Call call, List& list) {
                const auto stays = [](const AxisGeometry& axis) {
                  return axis.resized && axis.input_length == axis.output_length;
                };
                if (std::ranges::none_of(call.geometry.axes, stays)) return;
                for (const auto value : {copy_tensor, copy_axis, copy_unit_scale}) {
                  list.add().choices.geometry.same_shape = value;
                }
              },
          .cause = always<"same-shape-copy">,
          .sentence =
              [](Change change, Call /*call*/) {
                return because("R3",
                               change.choices.geometry.same_shape == copy_or_double
                                   ? "It copied or repeated the input where the length stays or "
                                     "doubles, though the scale is not 1 or 2."
                                   : "It copied the input where the length stays the same, though "
                                     "the coordinates do not.");
              }};
}

ResizeRow scale(int turn) {
  using enum ScaleReading;
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.geometry.scale); }),
          .candidates =
              [](Call /*call*/, List& list) {
                for (const auto value : {stored, from_sizes})
                  list.add().choices.geometry.scale = value;
              },
          .cause = [](Change change) -> std::string_view {
            return change.choices.geometry.scale == stored ? "stored-scale" : "scale-from-sizes";
          },
          .sentence =
              [](Change change, Call call) {
                return because("R1", scale_sentence(change.choices.geometry.scale, call));
              },
          .openness =
              [](Change change, Call /*call*/) {
                return change.choices.geometry.scale == stored ? Openness::open
                                                               : Openness::forbidden;
              },
          .nature =
              [](Change change, Call call) {
                const auto is_rounded = [](double value) {
                  return simplest_fraction(value) != stored_value(value);
                };
                // A stored scale tips a coarse coordinate over a whole step.
                return Nature{.hides_until_refined = true,
                              .hides_others = change.choices.geometry.scale == stored &&
                                              std::ranges::any_of(call.options.scales, is_rounded)};
              }};
}

ResizeRow edge(int turn) {
  using enum Edge;
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.weights.edge); }),
          .candidates =
              [](Call /*call*/, List& list) {
                for (const auto value : {zero, wrap, reflect, symmetric}) {
                  list.add().choices.weights.edge = value;
                }
              },
          .cause = always<"edge-handling">,
          .sentence =
              [](Change change, Call /*call*/) {
                return because(
                    "R5",
                    "Beyond the edge it " +
                        phrase(change.choices.weights.edge,
                               {{zero, "read zeros."},
                                {wrap, "wrapped round."},
                                {reflect, "reflected about the edge sample."},
                                {symmetric, "mirrored the input, the edge sample included."}}));
              },
          .may_matter = has_weights};
}

ResizeRow outside(int turn) {
  return {
      .turn = turn,
      .copy_keys = keys(
          [](auto& d) { return std::tie(d.choices.coordinates.extrapolates, d.fills_as_planar); }),
      .candidates =
          [](Call call, List& list) {
            if (!call.geometry.crops) return;
            list.add().choices.coordinates.extrapolates = false;
            const auto& all = call.geometry.axes;
            if (all.size() == 4 && all[1].resized && !all[3].resized) {
              list.add() = {.choices = {.coordinates = {.extrapolates = false}},
                            .fills_as_planar = true};
            }
          },
      .cause = always<"edge-handling">,
      .sentence =
          [](Change change, Call /*call*/) {
            return because("R3", change.fills_as_planar
                                     ? "It put the extrapolation value where it belongs in NCHW, "
                                       "though the tensor is NHWC."
                                     : "Outside the crop it resampled, and did not extrapolate.");
          }};
}

ResizeRow nearest_ties(int turn) {
  using enum NearestTies;
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.coordinates.nearest_ties); }),
          .candidates =
              [](Call call, List& list) {
                list.add().choices.coordinates.nearest_ties = half_even;
                if (call.options.nearest_mode == NearestMode::round_prefer_floor) {
                  list.add().choices.coordinates.nearest_ties = half_away;
                }
              },
          .cause = always<"tie-rule">,
          .sentence =
              [](Change change, Call call) {
                return because("R4", "It rounded coordinates to nearest with ties " +
                                         phrase(change.choices.coordinates.nearest_ties,
                                                {{half_even, "to even, as rint does"},
                                                 {half_away, "away from zero, as round does"}}) +
                                         ", where the model says " +
                                         std::string(name_of(call.options.nearest_mode.value())) +
                                         ".");
              },
          .may_matter =
              [](Change change, Change rest, Call call) {
                return is_nearest(rest, call) && !rest.choices.attributes.nearest_mode &&
                       !both_settle_ties(change, rest, call);
              }};
}

ResizeRow zero_weights(int turn) {
  return {.turn = turn,
          .copy_keys =
              [](Change from, ResizeDeparture& to) {
                to.choices.output.zero_weights_count = from.choices.output.zero_weights_count;
                // These two windows decide which samples at a border have a weight of zero.
                const Window window = from.choices.weights.window;
                if (from.choices.output.zero_weights_count &&
                    (window == Window::clamped || window == Window::halved)) {
                  to.choices.weights.window = window;
                }
              },
          .candidates =
              [](Call call, List& list) {
                if (!call.may_be_nan) return;
                for (const Window window : {Window::neighbours, Window::clamped}) {
                  list.add().choices = {.weights = {.window = window},
                                        .output = {.zero_weights_count = true}};
                }
              },
          .cause = always<"nan-handling">,
          .sentence =
              [](Change, Call) {
                return because("R7", "It multiplied a NaN or an infinity by a weight of zero.");
              },
          .may_matter = has_weights,
          .nature = [](Change, Call) { return Nature{.lets_errors_through = true}; }};
}

ResizeRow input_overflow(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.wraps_input); }),
          .candidates =
              [](Call call, List& list) {
                list.add().wraps_input =
                    call.output.is_int() && call.input.is_int() && call.input.bits > 32;
              },
          .cause = always<"overflow">,
          .sentence =
              [](Change, Call) {
                return because("R6", "It kept only the low 32 bits of each input.");
              }};
}

}  // namespace halfpixel::diagnose::rows
