// The rows for the last step of any operator that rounds or quantizes its results. A table takes
// those that it needs, and may then change any column.
#pragma once

#include <array>

#include "operators/choice_table.h"
#include "operators/wording.h"

namespace halfpixel::diagnose {

// The base of a Call that these rows serve.
struct LastStep : Facts {
  bool has_zero_point = false;
  bool divides = false;     // By a scale.
  bool may_be_nan = false;  // Of the value that is rounded.
  // The rules of the rounding, of the zero point, of the division, and of a NaN.
  const char* last_rule = "";
  const char* quantizer_rule = "";
  const char* quotient_rule = "";
  const char* nan_rule = "";
};

// The likelier first.
inline constexpr std::array kPrecisions{
    conventions::Precision::float32, conventions::Precision::float64,
    conventions::Precision::float16, conventions::Precision::bfloat16};

// ONNX does not say how a sum becomes an integer, so any arithmetic that stays within 1 will do.
inline constexpr auto kHarmlessInSums = [](const auto& /*change*/, const auto& call) {
  return call.rounds_sums ? Openness::if_harmless : Openness::bounded;
};

template <class Departure, class Call>
struct LastStepRows {
  using Row = ChoiceRow<Departure, Call>;
  using List = Candidates<Departure>;

  static Row zero_point(int turn) {
    using enum conventions::ZeroPoint;
    return {.turn = turn,
            .copy_keys = keys([](auto& d) { return std::tie(d.choices.quantizer.zero_point); }),
            .candidates =
                [](const Call& call, List& list) {
                  if (!call.has_zero_point) return;
                  for (const auto value : {before_rounding, ignored, fused}) {
                    list.add().choices.quantizer.zero_point = value;
                  }
                },
            .cause = [](const Departure& change) -> std::string_view {
              return change.choices.quantizer.zero_point == ignored ? "ignores-zero-point"
                                                                    : "zero-point-before-rounding";
            },
            .sentence =
                [](const Departure& change, const Call& call) {
                  return because(call.quantizer_rule,
                                 zero_point_sentence(change.choices.quantizer.zero_point));
                },
            .openness =
                [](const Departure& change, const Call& call) {
                  if (change.choices.quantizer.zero_point == ignored) return Openness::forbidden;
                  return kHarmlessInSums(change, call);
                }};
  }

  static Row reciprocal(int turn) {
    return {.turn = turn,
            .copy_keys = keys([](auto& d) { return std::tie(d.choices.quantizer.reciprocal); }),
            .candidates =
                [](const Call& call, List& list) {
                  if (call.divides) list.add().choices.quantizer.reciprocal = true;
                },
            .cause = always<"reciprocal-scale">,
            .sentence =
                [](const Departure& /*change*/, const Call& call) {
                  return because(
                      call.quotient_rule,
                      "It multiplied by the reciprocal of the scale instead of dividing.");
                },
            .openness = kHarmlessInSums};
  }

  static Row lowering(int turn) {
    using enum conventions::Lowering;
    return {.turn = turn,
            .copy_keys = keys([](auto& d) { return std::tie(d.choices.quantizer.lowering); }),
            .candidates =
                [](const Call& call, List& list) {
                  if (!call.divides) return;
                  for (const auto value : {formula, decomposed, centred, fused}) {
                    list.add().choices.quantizer.lowering = value;
                  }
                },
            .cause = always<"fake-quantize-lowering">,
            .sentence =
                [](const Departure& change, const Call& call) {
                  return because(call.quantizer_rule,
                                 lowering_sentence(change.choices.quantizer.lowering));
                },
            .openness = kHarmlessInSums};
  }

  static Row rounding(int turn) {
    return {.turn = turn,
            .aspect = Aspect::arithmetic,
            .copy_keys = keys([](auto& d) {
              return std::tie(d.choices.output.rounding, d.choices.output.plus_half);
            }),
            .candidates = add_roundings,
            .cause = [](const Departure& change) -> std::string_view {
              return truncates(change.choices.output) ? "truncation" : "tie-rule";
            },
            .sentence =
                [](const Departure& change, const Call& call) {
                  return because(call.last_rule, rounding_sentence(change.choices.output));
                },
            .openness =
                [](const Departure& change, const Call& call) {
                  const bool forbidden = call.ends_in_quantizer && truncates(change.choices.output);
                  return forbidden ? Openness::forbidden : kHarmlessInSums(change, call);
                },
            .nature = nature_of_rounding};
  }

  static Row range(int turn) {
    using enum conventions::Range;
    return {.turn = turn,
            .copy_keys = keys([](auto& d) {
              return std::tie(d.choices.output.range, d.choices.output.clamps_first);
            }),
            .candidates =
                [](const Call& call, List& list) {
                  if (!call.output.is_int()) return;
                  if (call.has_zero_point) list.add().choices.output.clamps_first = true;
                  for (const auto value : {narrow, non_negative, half, other_sign}) {
                    list.add().choices.output.range = value;
                  }
                },
            .cause = always<"saturation-range">,
            .sentence =
                [](const Departure& change, const Call& call) {
                  return because(call.last_rule,
                                 range_sentence(change.choices.output, call.output));
                }};
  }

  static Row overflow(int turn) {
    using enum conventions::Overflow;
    return {.turn = turn,
            .copy_keys = keys([](auto& d) { return std::tie(d.choices.output.overflow); }),
            .candidates =
                [](const Call& call, List& list) {
                  if (call.output.is_small_float()) list.add().choices.output.overflow = carry;
                  if (!call.output.is_int()) return;
                  for (const auto value : {wrap, int32, int32_capped, int32_wrap}) {
                    list.add().choices.output.overflow = value;
                  }
                },
            .cause = always<"overflow">,
            .sentence =
                [](const Departure& change, const Call& call) {
                  return because(call.last_rule, overflow_sentence(change.choices.output.overflow));
                }};
  }

  static Row nan(int turn) {
    using conventions::NanTo;
    return {.turn = turn,
            .copy_keys = keys([](auto& d) { return std::tie(d.choices.output.nan); }),
            .candidates =
                [](const Call& call, List& list) {
                  if (call.output.is_small_float()) list.add().choices.output.nan = NanTo::clamped;
                  if (!call.output.is_int() || !call.may_be_nan) return;
                  for (const auto value : {NanTo::highest, NanTo::zero, NanTo::zero_point}) {
                    list.add().choices.output.nan = value;
                  }
                },
            .cause = always<"nan-handling">,
            .sentence =
                [](const Departure& change, const Call& call) {
                  return because(call.nan_rule, nan_sentence(change.choices.output.nan));
                },
            .openness =
                [](const Departure& /*change*/, const Call& call) {
                  return call.output.is_small_float() ? Openness::forbidden : Openness::open;
                }};
  }

 private:
  static void add_roundings(const Call& call, List& list) {
    using enum conventions::Rounding;
    for (const auto value :
         {toward_zero, floor, ceil, half_away, half_up, half_down, half_toward_zero}) {
      list.add().choices.output.rounding = value;
    }
    if (!call.output.is_int()) return;
    // Without negative values, this is half_up.
    if (call.output.lowest() < 0 || call.has_zero_point) {
      list.add().choices.output = {.rounding = toward_zero, .plus_half = true};
    }
    // This is half_up too, but for the rounding of the addition, which a sum's own errors would
    // hide.
    if (call.reads == Reads::own_element) {
      list.add().choices.output = {.rounding = floor, .plus_half = true};
    }
  }

  static Nature nature_of_rounding(const Departure& change, const Call& /*call*/) {
    using enum conventions::Rounding;
    const auto rounding = change.choices.output.rounding;
    const bool plus_half = change.choices.output.plus_half;
    Nature nature{.may_bias = true, .lets_errors_through = is_truncation(rounding) && !plus_half};
    if (rounding == floor || rounding == toward_zero) nature.cost = cost::kCast;
    if (rounding == half_down || rounding == half_toward_zero || rounding == ceil) {
      nature.cost = cost::kSeldom;
    }
    if (plus_half) nature.cost = cost::kUncommon;
    if (change.choices.quantizer.adds_half) nature.cost = cost::kFloat;
    return nature;
  }
};

}  // namespace halfpixel::diagnose
