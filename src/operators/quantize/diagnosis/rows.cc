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
      .nature = [](Change, Call) { return Nature{.narrows_type = true}; }};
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
  return {Last::zero_point(1), reciprocal(2),  Last::rounding(8), precision(4),
          Last::lowering(3),   Last::range(9), overflow(10),      not_a_number(11),
          dynamic_range(12),   axis(5),        levels(6),         saturate(7)};
}

}  // namespace

const std::vector<QuantizeRow>& quantize_rows() {
  return made_once<std::vector<QuantizeRow>, make_rows>();
}

}  // namespace halfpixel::diagnose
