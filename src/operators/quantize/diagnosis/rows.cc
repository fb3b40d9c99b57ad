#include "operators/quantize/diagnosis/rows.h"

#include "core/made_once.h"
#include "core/text.h"

namespace halfpixel::diagnose {
namespace {

using namespace conventions;
using Last = LastStepRows<QuantizeDeparture, QuantizeFacts>;
using List = Candidates<QuantizeDeparture>;
using Change = const QuantizeDeparture&;
using Call = const QuantizeFacts&;

bool dequantizes(Call call) { return call.kind == Quantizer::dequantize; }
bool is_dynamic(Call call) { return call.kind == Quantizer::dynamic_quantize; }

QuantizeRow reciprocal(int turn) {
  QuantizeRow row = Last::reciprocal(turn);
  row.copy_keys =
      keys([](auto& d) { return std::tie(d.choices.quantizer.reciprocal, d.dynamic.reciprocals); });
  row.candidates = [](Call call, List& list) {
    Last::reciprocal(0).candidates(call, list);
    list.add().dynamic.reciprocals = is_dynamic(call);
  };
  row.sentence = [](Change change, Call call) {
    if (!change.dynamic.reciprocals) return Last::reciprocal(0).sentence(change, call);
    return because(
        "Q5",
        "It multiplied by the reciprocals of 255, of the scale and of the range, instead "
        "of dividing.");
  };
  return row;
}

void add_precisions(Call call, List& list) {
  for (const Precision each : kPrecisions) list.add().choices.quantizer.precision = each;
  list.add().choices.quantizer.precision = Precision::exact;
  list.add().choices.quantizer.fused_dequantize = dequantizes(call);
  for (const Precision each : {Precision::float16, Precision::bfloat16}) {
    list.add().choices.quantizer.reals_stored_as = each;
  }
  if (call.kind == Quantizer::quantize) {
    list.add().choices.quantizer.quotient_stored_as = Precision::float16;
  }
}

QuantizeRow precision(int turn) {
  return {
      .turn = turn,
      .aspect = Aspect::arithmetic,
      .copy_keys = keys([](auto& d) {
        auto& own = d.choices.quantizer;
        return std::tie(own.precision, own.fused_dequantize, own.reals_stored_as,
                        own.quotient_stored_as);
      }),
      .candidates = add_precisions,
      .cause = always<"other-precision">,
      .sentence =
          [](Change change, Call call) {
            const QuantizerChoices& own = change.choices.quantizer;
            const std::string plain = (dequantizes(call) ? "It multiplied in " : "It divided in ") +
                                      text_of(own.precision.value_or(Precision::exact)) + ".";
            return because(
                call.kind == Quantizer::quantize ? "Q1" : call.last_rule,
                detour_sentence(own, dequantizes(call) ? "result" : "input").value_or(plain));
          },
      .openness = [](Change /*change*/,
                     Call call) { return dequantizes(call) ? Openness::open : Openness::bounded; },
      .nature =
          [](Change change, Call call) {
            const QuantizerChoices& own = change.choices.quantizer;
            const auto is_narrow = [&](Precision each) {
              const TypeFacts& reals = dequantizes(call) ? call.output : call.input;
              return (each == Precision::float16 || each == Precision::bfloat16) && reals.bits > 16;
            };
            const bool narrows = is_narrow(own.precision.value_or(Precision::exact)) ||
                                 is_narrow(own.reals_stored_as) ||
                                 is_narrow(own.quotient_stored_as);
            return Nature{.cost = narrows ? cost::kOneSetting : cost::kPlain, .narrows_type = true};
          }};
}

QuantizeRow rounding(int turn) {
  QuantizeRow row = Last::rounding(turn);
  row.copy_keys = keys([](auto& d) {
    return std::tie(d.choices.output.rounding, d.choices.output.plus_half,
                    d.choices.quantizer.adds_half);
  });
  row.candidates = [](Call call, List& list) {
    Last::rounding(0).candidates(call, list);
    list.add().choices.quantizer.adds_half = !dequantizes(call) && !call.output.is_small_float();
  };
  row.sentence = [](Change change, Call call) {
    if (!change.choices.quantizer.adds_half) return Last::rounding(0).sentence(change, call);
    return because(call.last_rule,
                   "It took floor(|v| + 0.5f), so ties go away from zero, and so can what is just "
                   "short of one.");
  };
  return row;
}

QuantizeRow lowering(int turn) {
  QuantizeRow row = Last::lowering(turn);
  row.candidates = [](Call call, List& list) {
    Last::lowering(0).candidates(call, list);
    if (call.kind != Quantizer::fake_quantize) return;
    for (const Lowering each : {Lowering::affine, Lowering::nudged}) {
      list.add().choices.quantizer.lowering = each;
    }
  };
  row.cause = [](Change change) -> std::string_view {
    const Lowering own = change.choices.quantizer.lowering;
    if (own == Lowering::nudged) return "nudged-range";
    return "fake-quantize-lowering";
  };
  row.nature = [](Change change, Call) {
    const bool is_nudged = change.choices.quantizer.lowering == Lowering::nudged;
    return Nature{.cost = is_nudged ? cost::kFloat : cost::kPlain};
  };
  return row;
}

// It comes with its own rule for ties, which is no second cause.
QuantizeRow multiplier(int turn) {
  return {
      .turn = turn,
      .aspect = Aspect::arithmetic,
      .copy_keys =
          [](Change from, QuantizeDeparture& to) {
            to.choices.requantize = from.choices.requantize;
            if (from.choices.requantize.scaling != Scaling::fixed_point) return;
            to.choices.output.rounding = from.choices.output.rounding;
          },
      .candidates =
          [](Call call, List& list) {
            if (call.kind != Quantizer::quantize || !call.output.is_int()) return;
            for (const int bits : {15, 16, 31, 8, 7, 12, 14, 11, 10, 13, 9, 17, 18, 19, 20, 24}) {
              for (const auto last :
                   {Rounding::half_up, Rounding::half_away, Rounding::half_even}) {
                list.add(bits, last != Rounding::half_away).choices = {
                    .output = {.rounding = last},
                    .requantize = {.scaling = Scaling::fixed_point, .multiplier_bits = bits}};
              }
            }
          },
      .cause = always<"fixed-point-multiplier">,
      .sentence =
          [](Change change, Call) {
            return because("Q1", "It scaled by a multiplier of " +
                                     std::to_string(change.choices.requantize.multiplier_bits) +
                                     " bits and a shift, " +
                                     text_of(change.choices.output.rounding) + ".");
          },
      .openness = [](Change, Call) { return Openness::bounded; },
      .nature = costs<cost::kOneSetting>};
}

QuantizeRow empty_range(int turn) {
  return {
      .turn = turn,
      .copy_keys = keys([](auto& d) { return std::tie(d.choices.faults.divides_by_empty_range); }),
      .candidates =
          [](Call call, List& list) {
            list.add().choices.faults.divides_by_empty_range =
                call.kind == Quantizer::fake_quantize;
          },
      .cause = always<"nan-handling">,
      .sentence =
          [](Change, Call) {
            return because("Q6", "It divided by input_high - input_low where that is 0.");
          }};
}

QuantizeRow signedness(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.misreading); }),
          .candidates =
              [](Call call, List& list) {
                if (!dequantizes(call) || !can_be_misread(call.input)) return;
                list.add().misreading = Misreading::throughout;
                if (call.has_zero_point) list.add().misreading = Misreading::codes;
              },
          .cause = always<"signedness">,
          .sentence = [](Change, Call call) { return other_sign("the codes", call.input); },
          .nature = costs<cost::kUncommon>};
}

// DequantizeLinear overflows in its subtraction.
QuantizeRow overflow(int turn) {
  QuantizeRow row = Last::overflow(turn);
  row.candidates = [](Call call, List& list) {
    if (dequantizes(call) && call.has_zero_point)
      list.add().choices.output.overflow = Overflow::wrap;
    Last::overflow(0).candidates(call, list);
  };
  row.sentence = [](Change change, Call call) {
    if (!dequantizes(call)) return Last::overflow(0).sentence(change, call);
    const bool in_own_type = change.choices.output.overflow == Overflow::wrap;
    return because(call.last_rule, "It subtracted the zero point in " +
                                       std::string(in_own_type ? call.input.name : "int32") +
                                       ", where the difference wraps round.");
  };
  return row;
}

QuantizeRow not_a_number(int turn) {
  QuantizeRow row = Last::nan(turn);
  row.copy_keys =
      keys([](auto& d) { return std::tie(d.choices.output.nan, d.dynamic.nan_zero_point); });
  row.candidates = [](Call call, List& list) {
    Last::nan(0).candidates(call, list);
    if (is_dynamic(call)) list.add().dynamic.nan_zero_point = 0;
  };
  row.sentence = [](Change change, Call call) {
    if (change.dynamic.nan_zero_point != 0) return Last::nan(0).sentence(change, call);
    return because("Q5", "It turned a zero point of NaN into 0.");
  };
  return row;
}

Cause describe_dynamic_range(Change change, Call call) {
  const std::string scale = number_text(change.dynamic.scale_of_zeros);
  if (call.input_is_zeros) {
    return because("Q5",
                   "For an input of zeros, where the formula alone would divide 0 by 0, it took " +
                       scale + " for the scale, not 1.");
  }
  return because(
      "Q5", change.dynamic.nan_enters_range
                ? "It let a NaN into the range, so the scale is NaN."
                : "Where the scale comes out 0, which makes the quotients NaN, it took " + scale +
                      " for it, not 1.");
}

QuantizeRow dynamic_range(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) {
            return std::tie(d.dynamic.nan_enters_range, d.dynamic.scale_of_zeros);
          }),
          .candidates =
              [](Call call, List& list) {
                if (!is_dynamic(call)) return;
                list.add().dynamic.nan_enters_range = true;
                for (const float scale : {0.0F, 1.0F / 255})
                  list.add().dynamic.scale_of_zeros = scale;
              },
          .cause = always<"nan-handling">,
          .sentence = describe_dynamic_range,
          // The text fixes the scale of an input of zeros. Where a range underflows, its formula
          // gives a scale of 0, and then 0/0 is a NaN to make an integer of.
          .openness =
              [](Change change, Call call) {
                const bool is_fixed = change.dynamic.nan_enters_range || call.input_is_zeros;
                return is_fixed ? Openness::forbidden : Openness::open;
              }};
}

QuantizeRow axis(int turn) {
  return {.turn = turn,
          .aspect = Aspect::attribute,
          .copy_keys = keys([](auto& d) { return std::tie(d.axis); }),
          .candidates =
              [](Call call, List& list) {
                for (const std::int64_t other : call.other_axes) list.add().axis = other;
              },
          .cause = always<"other-attribute">,
          .sentence =
              [](Change change, Call call) {
                return other_attribute("axis", "", std::to_string(change.axis.value_or(call.axis)),
                                       std::to_string(call.axis));
              }};
}

QuantizeRow levels(int turn) {
  return {.turn = turn,
          .aspect = Aspect::attribute,
          .copy_keys = keys([](auto& d) { return std::tie(d.levels); }),
          .candidates =
              [](Call call, List& list) {
                if (call.kind != Quantizer::fake_quantize) return;
                for (const int more : {1, -1}) list.add().levels = call.levels + more;
              },
          .cause = always<"other-attribute">,
          .sentence =
              [](Change change, Call call) {
                return other_attribute("levels", "Q6",
                                       std::to_string(change.levels.value_or(call.levels)),
                                       std::to_string(call.levels));
              }};
}

QuantizeRow saturate(int turn) {
  return {.turn = turn,
          .aspect = Aspect::attribute,
          .copy_keys = keys([](auto& d) { return std::tie(d.saturate); }),
          .candidates =
              [](Call call, List& list) {
                if (call.output.is_small_float()) list.add().saturate = !call.saturate;
              },
          .cause = always<"other-attribute">,
          .sentence =
              [](Change /*change*/, Call call) {
                return other_attribute("saturate", "Q3", call.saturate ? "0" : "1",
                                       call.saturate ? "1" : "0");
              }};
}

// Simplest first. The number is each one's turn in the search.
std::vector<QuantizeRow> make_rows() {
  return {Last::zero_point(1), reciprocal(2), rounding(8),      precision(4),      lowering(3),
          Last::range(9),      overflow(10),  not_a_number(11), dynamic_range(12), axis(5),
          levels(6),           saturate(7),   multiplier(4),    empty_range(12),   signedness(5)};
}

}  // namespace

const std::vector<QuantizeRow>& quantize_rows() {
  return made_once<std::vector<QuantizeRow>, make_rows>();
}

}  // namespace halfpixel::diagnose
