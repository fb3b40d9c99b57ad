#include "operators/layers/diagnosis/rows.h"

#include <cmath>

#include "core/made_once.h"
#include "operators/layers/conventions/profiles.h"

namespace halfpixel::diagnose {
namespace {

using namespace conventions;
using layers::Form;
using layers::Work;
using Row = LayerTable::Row;
using List = Candidates<LayerDeparture>;
using Change = const LayerDeparture&;
using Call = const LayerFacts&;
using Shared = LastStepRows<LayerDeparture, LayerFacts>;
using std::to_string;

bool sums(Call call) {
  return call.layer->work() == Work::products || call.layer->work() == Work::mean;
}

// A requantizer in integers comes with its own rule for ties, which is no second cause.
bool owns_rounding(const Choices& choices) {
  const Scaling scaling = choices.requantize.scaling;
  return !is_truncation(choices.output.rounding) &&
         (scaling == Scaling::fixed_point || scaling == Scaling::float64 ||
          choices.layer.add_form != AddForm::plain);
}

void copy_requantizer(Change from, LayerDeparture& to) {
  const auto own_keys = [](auto& all) {
    return std::tie(all.requantize, all.layer.add_form, all.layer.add_bits,
                    all.layer.rational_functions, all.quantizer.reciprocal, all.quantizer.lowering,
                    all.quantizer.fused_dequantize);
  };
  const Choices& source = from.choices;
  own_keys(to.choices) = own_keys(source);
  if (owns_rounding(source)) to.choices.output.rounding = source.output.rounding;
  if (source.layer.pool_form != PoolForm::plain &&
      source.layer.pool_form != PoolForm::quantized_twice) {
    to.choices.layer.pool_form = source.layer.pool_form;
  }
  if (source.layer.bias == Bias::float32 || source.layer.bias == Bias::float32_reciprocal) {
    to.choices.layer.bias = source.layer.bias;
  }
}

void add_float_steps(Call call, List& list) {
  const auto steps = [&]() -> Choices& {
    return list.add().choices = layers::in_float32(Scaling::float32_steps);
  };
  steps();
  steps().quantizer.reciprocal = true;
  for (const Lowering each : {Lowering::fused, Lowering::decomposed})
    steps().quantizer.lowering = each;
  if (call.layer->work() == Work::two_codes) {
    steps().quantizer = {.reciprocal = true, .fused_dequantize = true};
  }
  if (call.layer->kind == layers::Kind::sigmoid || call.layer->kind == layers::Kind::tanh) {
    steps().layer.rational_functions = true;
  }
}

void add_add_forms(List& list) {
  using enum AddForm;
  using enum Rounding;
  list.add().choices = layers::adding(fused, half_even);
  list.add().choices = layers::adding(shared_shift, half_up);
  list.add().choices = layers::adding(shared_shift, half_away, 21);
  for (const AddForm form : {shifted, shifted_once})
    list.add().choices = layers::adding(form, half_away);
  for (const Rounding last : {half_up, half_away, half_even}) {
    list.add().choices = layers::adding(each_input, last);
  }
}

void add_multipliers(Call call, List& list) {
  using enum Rounding;
  for (const Scaling each : {Scaling::float32, Scaling::float32_reciprocal}) {
    list.add().choices = layers::in_float32(each);
  }
  for (const Rounding last : {half_away, half_up}) {
    for (const bool twice : {false, true}) list.add().choices = layers::in_fixed_point(twice, last);
    if (call.layer->work() != Work::mean) continue;
    for (const PoolForm form : {PoolForm::divided_multiplier, PoolForm::code_sum}) {
      (list.add().choices = layers::in_fixed_point(true, last)).layer.pool_form = form;
    }
  }
  if (call.layer->work() == Work::mean)
    list.add().choices.layer.pool_form = PoolForm::reciprocal_count;
  for (int bits = 16; bits >= 7; --bits) {
    for (const Rounding last : {half_up, half_away, half_even}) {
      Choices& choices = list.add(bits, last == half_up).choices =
          layers::in_fixed_point(false, last);
      choices.requantize.multiplier_bits = bits;
    }
  }
}

void add_requantizers(Call call, List& list) {
  const layers::Layer& layer = *call.layer;
  if (!layer.gives_codes() || layer.is_bare) return;
  if (layer.kind == layers::Kind::add || layer.kind == layers::Kind::sub) {
    add_add_forms(list);
  } else {
    add_multipliers(call, list);
  }
  add_float_steps(call, list);
}

std::string_view requantizer_cause(Change change) {
  const Choices& choices = change.choices;
  switch (choices.layer.add_form) {
    case AddForm::plain: break;
    case AddForm::fused: return "float-requantization";
    case AddForm::shared_shift: return "fixed-point-multiplier";
    default: return "double-rounding";
  }
  if (choices.requantize.double_rounding) return "double-rounding";
  const bool is_fixed = choices.requantize.scaling == Scaling::fixed_point ||
                        choices.layer.pool_form == PoolForm::reciprocal_count;
  return is_fixed ? "fixed-point-multiplier" : "float-requantization";
}

std::string requantizer_sentence(const Choices& choices) {
  const std::string last = text_of(choices.output.rounding) + ".";
  switch (choices.layer.add_form) {
    case AddForm::plain: break;
    case AddForm::fused: return "It scaled the two codes and added the zero points in float32.";
    case AddForm::shared_shift:
      return "It rounded both ratios of scales to multipliers of " +
             to_string(choices.layer.add_bits + 1) + " bits at most; the sum was " + last;
    case AddForm::each_input: return "It rounded each input to the output's steps before it added.";
    default: return "It rescaled each input in fixed point, and then rescaled their sum.";
  }
  if (choices.layer.pool_form == PoolForm::reciprocal_count) {
    return "It multiplied the sum by a 31-bit reciprocal of the count, as TOSA's pool does.";
  }
  if (choices.layer.pool_form == PoolForm::code_sum) {
    return "It rescaled the sum of the stored codes, and rounded their zero point apart from it.";
  }
  const std::string multiplier =
      "It scaled by a multiplier of " + to_string(choices.requantize.multiplier_bits) + " bits";
  switch (choices.requantize.scaling) {
    case Scaling::fixed_point:
      return multiplier + (choices.requantize.double_rounding
                               ? ", rounded the product, and then shifted it, " + last
                               : " and a shift, " + last);
    case Scaling::float64: return "It scaled the sum in float64, " + last;
    case Scaling::float32_steps: return "It formed the real result in float32, and quantized that.";
    case Scaling::float32_reciprocal:
      return "It scaled in float32, by a multiplier made with the reciprocal of the output's "
             "scale.";
    default: return "It scaled in float32, by a multiplier that is rounded to float32.";
  }
}

Row requantizer(int turn) {
  return {.turn = turn,
          .aspect = Aspect::arithmetic,
          .copy_keys = copy_requantizer,
          .candidates = add_requantizers,
          .cause = requantizer_cause,
          .sentence = [](Change change,
                         Call) { return because("I2", requantizer_sentence(change.choices)); },
          .openness = [](Change, Call) { return Openness::if_harmless; },
          .nature =
              [](Change change, Call) {
                const RequantizeChoices& own = change.choices.requantize;
                if (own.multiplier_bits != 31) return Nature{.cost = cost::kOneSetting};
                return Nature{.cost = own.scaling == Scaling::fixed_point ? cost::kFloat
                                                                          : cost::kPlain};
              }};
}

Row rounding(int turn) {
  Row row = Shared::rounding(turn);
  row.copy_keys = [](Change from, LayerDeparture& to) {
    if (owns_rounding(from.choices)) return;
    to.choices.output.rounding = from.choices.output.rounding;
    to.choices.output.plus_half = from.choices.output.plus_half;
  };
  return row;
}

Row pair_saturation(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.layer.pair_saturation); }),
          .candidates =
              [](Call call, List& list) {
                if (call.layer->work() != Work::products) return;
                list.add().choices.layer.pair_saturation = Pairs::flat;
                if (call.layer->products.channels % 2 == 0 || call.layer->window.taps() == 1)
                  return;
                list.add().choices.layer.pair_saturation = Pairs::pixel;
              },
          .cause = always<"pair-saturation">,
          .sentence =
              [](Change, Call) {
                return because("I1",
                               "It clamped the sum of each two neighbouring uint8 by int8 products "
                               "to int16, as x86's VPMADDUBSW does. VNNI, uint8 weights or 7-bit "
                               "weights avoid that.");
              }};
}

void add_accumulators(Call call, List& list) {
  for (const int bits : {32, 16, 24, 20, 18, 22, 26, 28}) {
    if (!sums(call) || call.largest_sum < std::ldexp(1.0, bits - 1)) continue;
    for (const bool saturates : {false, true}) {
      list.add().choices.layer = {.accumulator_bits = bits, .accumulator_saturates = saturates};
    }
  }
}

Row accumulator(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) {
            return std::tie(d.choices.layer.accumulator_bits,
                            d.choices.layer.accumulator_saturates);
          }),
          .candidates = add_accumulators,
          .cause = always<"accumulator-width">,
          .sentence =
              [](Change change, Call) {
                const LayerChoices& own = change.choices.layer;
                const std::string bits = to_string(own.accumulator_bits.value_or(0));
                const std::string verb = own.accumulator_saturates ? "It clamped" : "It wrapped";
                Cause cause = because("I1", verb + " the sum in " + bits + " bits.");
                cause.value = bits;
                return cause;
              },
          // ONNX lets a sum overflow in 32 bits, where it speaks of an integer sum at all.
          .openness =
              [](Change change, Call call) {
                const bool is_open =
                    change.choices.layer.accumulator_bits == 32 && call.layer->form != Form::unit;
                return is_open ? Openness::open : Openness::forbidden;
              },
          .nature =
              [](Change change, Call) {
                const bool is_usual = change.choices.layer.accumulator_bits == 32;
                return Nature{.cost = is_usual ? cost::kPlain : cost::kSeldom + 1};
              }};
}

Row bias_scale(int turn) {
  return {.turn = turn,
          .copy_keys =
              [](Change from, LayerDeparture& to) {
                if (from.choices.layer.bias == Bias::ignores_scale)
                  to.choices.layer.bias = Bias::ignores_scale;
              },
          .candidates =
              [](Call call, List& list) {
                if (call.has_other_bias_scale) list.add().choices.layer.bias = Bias::ignores_scale;
              },
          .cause = always<"ignores-bias-scale">,
          .sentence =
              [](Change, Call) {
                return because(
                    "I2",
                    "It added the bias's codes to the sum as they are, as if their scale "
                    "were that of the input times that of the weights.");
              }};
}

Row padding(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.layer.pads_with_code_zero); }),
          .candidates =
              [](Call call, List& list) {
                if (!sums(call) || !call.layer->window.has_padding()) return;
                list.add().choices.layer.pads_with_code_zero = true;
              },
          .cause = always<"edge-handling">,
          .sentence =
              [](Change, Call) {
                return because("I1", "It padded with the code 0, and not with the zero point.");
              }};
}

Row counted_padding(int turn) {
  return {.turn = turn,
          .aspect = Aspect::attribute,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.layer.count_include_pad); }),
          .candidates =
              [](Call call, List& list) {
                if (call.layer->work() != Work::mean || !call.layer->window.has_padding()) return;
                list.add().choices.layer.count_include_pad = !call.layer->counts_padding;
              },
          .cause = always<"other-attribute">,
          .sentence =
              [](Change, Call call) {
                const bool given = call.layer->counts_padding;
                return other_attribute("count_include_pad", "I2", given ? "0" : "1",
                                       given ? "1" : "0");
              }};
}

Row quantized_twice(int turn) {
  return {.turn = turn,
          .copy_keys =
              [](Change from, LayerDeparture& to) {
                if (from.choices.layer.pool_form != PoolForm::quantized_twice) return;
                to.choices.layer.pool_form = PoolForm::quantized_twice;
              },
          .candidates =
              [](Call call, List& list) {
                if (call.layer->work() != Work::mean || !call.layer->gives_codes()) return;
                list.add().choices.layer.pool_form = PoolForm::quantized_twice;
              },
          .cause = always<"quantizes-twice">,
          .sentence =
              [](Change, Call) {
                return because(
                    "I2",
                    "It took the quantized result for a real number, and quantized it again.");
              }};
}

Row float32_sums(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.layer.float32_sums); }),
          .candidates =
              [](Call call, List& list) {
                if (call.layer->form != Form::integer || call.largest_sum < 0x1p25) return;
                list.add().choices.layer.float32_sums = true;
              },
          .cause = always<"other-precision">,
          .sentence =
              [](Change, Call) {
                return because("I1", "It summed in float32, which holds only 24 bits of a sum.");
              },
          .nature = [](Change, Call) { return Nature{.lets_errors_through = true}; }};
}

Row early_wrap(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.layer.wraps_first); }),
          .candidates =
              [](Call call, List& list) {
                if (!call.has_zero_point) return;
                list.add().choices.layer.wraps_first = true;
              },
          .cause = always<"overflow">,
          .sentence =
              [](Change, Call) {
                return because("I2",
                               "It cast the result to the output's type, keeping the low bits, "
                               "before it added the zero point.");
              }};
}

Row clipped_codes(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.choices.layer.clips_input_codes); }),
          .candidates =
              [](Call call, List& list) {
                if (call.layer->kind != layers::Kind::clip || call.layer->is_bare) return;
                list.add().choices.layer.clips_input_codes = true;
              },
          .cause = always<"saturation-range">,
          .sentence =
              [](Change, Call) {
                return because("I2", "It rounded the Clip's bounds down to codes of its input.");
              }};
}

Row signedness(int turn) {
  return {.turn = turn,
          .copy_keys = keys([](auto& d) { return std::tie(d.misreading, d.misreads_weights); }),
          .candidates =
              [](Call call, List& list) {
                if (can_be_misread(call.input)) {
                  list.add().misreading = Misreading::throughout;
                  list.add().misreading = Misreading::codes;
                }
                if (can_be_misread(call.weights)) {
                  list.add() = {.misreading = Misreading::throughout, .misreads_weights = true};
                }
              },
          .cause = always<"signedness">,
          .sentence =
              [](Change change, Call call) {
                return change.misreads_weights ? other_sign("the second operand", call.weights)
                                               : other_sign("the input", call.input);
              },
          .nature = costs<cost::kUncommon>};
}

std::vector<Row> make_rows() {
  return {pair_saturation(0),    bias_scale(1),      accumulator(2),       padding(3),
          counted_padding(4),    quantized_twice(5), requantizer(6),       rounding(7),
          Shared::zero_point(8), Shared::range(9),   Shared::overflow(10), float32_sums(11),
          early_wrap(12),        clipped_codes(13),  signedness(14)};
}

}  // namespace

const std::vector<LayerTable::Row>& layer_rows() {
  return made_once<std::vector<Row>, make_rows>();
}

}  // namespace halfpixel::diagnose
