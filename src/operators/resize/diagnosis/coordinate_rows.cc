// The rows in which a runtime keeps coordinates in too few bits.
#include "core/text.h"
#include "operators/resize/diagnosis/arithmetic_sizes.h"

namespace halfpixel::diagnose::rows {
namespace {

using namespace conventions;

void add_float_coordinates(Call /*call*/, List& list) {
  using enum CoordinateFormula;
  for (const Precision precision : kPrecisions) {
    for (const auto formula :
         {divide, multiply, fused, divide_ratio, reciprocal, offset, accumulate}) {
      const bool leads = precision == Precision::float32 || precision == Precision::float64 ||
                         formula == divide || formula == multiply;
      list.add(static_cast<int>(precision), leads).choices.coordinates = {.precision = precision,
                                                                          .formula = formula};
    }
  }
  list.add().choices.coordinates = {.stored_as = Precision::float32};
  for (const auto& [formula, tolerance] : {std::pair{divide, 1e-6}, {multiply, 1e-5}}) {
    list.add().choices.coordinates = {
        .precision = Precision::float32, .formula = formula, .nearest_tolerance = tolerance};
  }
  list.add().free_ties = true;
}

Cause describe_float_coordinates(Change change, Call /*call*/) {
  using enum CoordinateFormula;
  if (change.free_ties) {
    return because("R3",
                   "It computed coordinates in floating point, and some that lie on a tie fell the "
                   "other way.");
  }
  const CoordinateChoices& coordinates = change.choices.coordinates;
  std::string sentence = "It computed coordinates in " + text_of(coordinates.precision);
  if (coordinates.precision != Precision::exact) {
    sentence +=
        phrase(coordinates.formula, {{divide, ", dividing by the scale"},
                                     {divide_ratio, ", dividing by the scale"},
                                     {multiply, ", multiplying by the step"},
                                     {fused, ", in a fused multiply-add"},
                                     {reciprocal, ", multiplying by the reciprocal of the scale"},
                                     {offset, ", as an offset plus a multiple of the step"},
                                     {accumulate, ", adding up the steps"}});
  }
  if (coordinates.stored_as != Precision::exact) {
    sentence += ", and kept them in " + text_of(coordinates.stored_as);
  }
  if (coordinates.nearest_tolerance != 0) {
    sentence += ", with a tolerance of " + number_text(coordinates.nearest_tolerance);
  }
  return because("R3", sentence + ".");
}

// Calls add(bits, rounding, whether that rounding is usual), in a round of its own each time.
template <class Add>
void for_each_fixed_point(List& list, const Add& add) {
  for (const int bits : kWidths) {
    for (const Rounding rounding : kRoundings) {
      add(bits, rounding, rounding == Rounding::half_up || rounding == Rounding::floor);
      ++list.round;
    }
  }
}

Openness harmless_between_samples(Change change, Call call) {
  return call.reads == Reads::one_sample ? Openness::bounded : kHarmlessInSums(change, call);
}

}  // namespace

ResizeRow float_coordinate(int turn) {
  return {.turn = turn,
          .aspect = Aspect::arithmetic,
          .copy_keys = keys([](auto& d) {
            auto& own = d.choices.coordinates;
            return std::tie(own.precision, own.formula, own.stored_as, own.nearest_tolerance,
                            d.free_ties);
          }),
          .candidates = add_float_coordinates,
          .cause = always<"float-coordinate">,
          .sentence = describe_float_coordinates,
          .openness =
              [](Change change, Call call) {
                return call.has_ties() ? Openness::if_harmless : kHarmlessInSums(change, call);
              },
          .may_matter =
              [](Change change, Change rest, Call call) {
                if (rest.choices.coordinates.step_bits || both_settle_ties(change, rest, call)) {
                  return false;
                }
                if (is_nearest(rest, call)) return true;
                return change.free_ties ? call.geometry.crops
                                        : change.choices.coordinates.nearest_tolerance == 0;
              },
          .largest_effect =
              [](Change change, Change /*rest*/, Call call) {
                const CoordinateChoices& own = change.choices.coordinates;
                const double outputs = Extents(call).outputs;
                const double steps = own.formula == CoordinateFormula::accumulate ? outputs : 1;
                return effect_of_share(
                    steps * outputs * (unit_of(own.precision) + unit_of(own.stored_as)), call);
              },
          .is_ordinary =
              [](Change change, Call call) {
                const CoordinateChoices& own = change.choices.coordinates;
                return call.output.is_float() && !call.has_ties() &&
                       is_wide_enough(own.precision, call) && is_wide_enough(own.stored_as, call) &&
                       own.formula != CoordinateFormula::accumulate;
              },
          .nature =
              [](Change change, Call call) {
                const CoordinateChoices& own = change.choices.coordinates;
                return Nature{.cost = change.free_ties ? 0 : cost_of(own.precision, call),
                              .frees_ties = change.free_ties,
                              .may_tip_ties = call.has_ties(),
                              .lets_errors_through = change.free_ties};
              }};
}

ResizeRow step(int turn) {
  return {.turn = turn,
          .aspect = Aspect::arithmetic,
          .copy_keys = keys([](auto& d) {
            auto& own = d.choices.coordinates;
            return std::tie(own.step_bits, own.step_rounding, own.step_bias, own.start_rounding,
                            own.start_bias);
          }),
          .candidates =
              [](Call /*call*/, List& list) {
                for_each_fixed_point(list, [&](int bits, Rounding rounding, bool usual) {
                  for (const Rounding start : {Rounding::floor, Rounding::half_up}) {
                    list.add(bits, usual && start == Rounding::floor).choices.coordinates = {
                        .step_bits = bits, .step_rounding = rounding, .start_rounding = start};
                  }
                });
              },
          .cause = always<"fixed-point-coordinate">,
          .sentence =
              [](Change change, Call /*call*/) {
                const CoordinateChoices& own = change.choices.coordinates;
                return because("R3", "It stepped through the input with " +
                                         bits_text(own.step_bits) + " in the step, rounded " +
                                         text_of(own.step_rounding) + ".");
              },
          .openness = harmless_between_samples,
          .may_matter =
              [](Change change, Change rest, Call call) {
                return rest.choices.coordinates.precision == Precision::exact &&
                       !both_settle_ties(change, rest, call);
              },
          .largest_effect =
              [](Change change, Change /*rest*/, Call call) {
                return effect_of_bits(Extents(call).outputs, change.choices.coordinates.step_bits,
                                      call);
              },
          .nature =
              [](Change change, Call /*call*/) {
                Nature nature = fixed_point_nature(change.choices.coordinates.step_bits);
                // A step that is rounded one way may be another scale's step, rounded another way.
                nature.mimicked_with = slot_of_scale();
                return nature;
              }};
}

ResizeRow phase(int turn) {
  return {.turn = turn,
          .aspect = Aspect::arithmetic,
          .copy_keys = keys([](auto& d) {
            return std::tie(d.choices.coordinates.phase_bits, d.choices.coordinates.phase_rounding);
          }),
          .candidates =
              [](Call /*call*/, List& list) {
                for_each_fixed_point(list, [&](int bits, Rounding rounding, bool usual) {
                  list.add(bits, usual && bits > 1 && bits <= 16).choices.coordinates = {
                      .phase_bits = bits, .phase_rounding = rounding};
                });
              },
          .cause = always<"fixed-point-coordinate">,
          .sentence =
              [](Change change, Call /*call*/) {
                const CoordinateChoices& own = change.choices.coordinates;
                return because("R3", "It rounded coordinates to " + bits_text(own.phase_bits) +
                                         ", " + text_of(own.phase_rounding) + ".");
              },
          .openness = harmless_between_samples,
          .may_matter = [](Change change, Change rest,
                           Call call) { return !both_settle_ties(change, rest, call); },
          .largest_effect =
              [](Change change, Change /*rest*/, Call call) {
                return effect_of_bits(2 * Extents(call).axes, change.choices.coordinates.phase_bits,
                                      call);
              },
          .nature =
              [](Change change, Call /*call*/) {
                return fixed_point_nature(change.choices.coordinates.phase_bits);
              }};
}

}  // namespace halfpixel::diagnose::rows
