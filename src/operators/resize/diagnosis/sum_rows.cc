// The rows in which a runtime keeps weights or sums in too few bits.
#include "operators/resize/diagnosis/arithmetic_sizes.h"

namespace halfpixel::diagnose::rows {
namespace {

using namespace conventions;

void copy_precision(Change source, ResizeDeparture& target) {
  const auto own_keys = [](auto& all) {
    return std::tie(all.geometry.always_resampled, all.weights.precision, all.weights.window,
                    all.weights.cubic_formula, all.sums.precision, all.sums.form,
                    all.sums.adds_half, all.sums.dequantize_first, all.quantizer.precision,
                    all.quantizer.fused_dequantize, all.quantizer.reals_stored_as,
                    all.quantizer.quotient_stored_as);
  };
  own_keys(target.choices) = own_keys(source.choices);
  const SumChoices& sums = source.choices.sums;
  if (sums.precision != Precision::exact) target.choices.sums.order = sums.order;
}

void add_precision(Precision precision, Call call, List& list) {
  const auto member = [&](bool leads = false) -> Choices& {
    Choices& choices = list.add(static_cast<int>(precision), leads).choices;
    choices.weights.precision = choices.sums.precision = precision;
    return choices;
  };
  member(true);
  member(true).weights.precision = Precision::exact;
  member(true).sums.precision = Precision::exact;
  if (precision != Precision::float32) member().weights.precision = Precision::float32;
  member().sums.order = PassOrder::first_axis_first;
  if (call.options.input_quantization) member(true).sums.dequantize_first = true;
  for (const auto form :
       {SumForm::fused, SumForm::fused_first, SumForm::fused_mixed, SumForm::fused_tail,
        SumForm::difference, SumForm::joint, SumForm::joint_chain}) {
    member().sums.form = form;
  }
  for (const auto window : {Window::clamped, Window::halved, Window::merged, Window::support,
                            Window::support_reciprocal}) {
    member().weights.window = window;
  }
  for (const auto formula : {CubicFormula::factored, CubicFormula::complement,
                             CubicFormula::products, CubicFormula::powers}) {
    member().weights.cubic_formula = formula;
  }
}

Cause describe_precision(Change change, Call call) {
  const Choices& choices = change.choices;
  if (std::optional<std::string> detour = detour_sentence(choices.quantizer, "input")) {
    return because(call.last_rule, *std::move(detour));
  }
  const Precision sums = choices.sums.precision;
  const Precision weights = choices.weights.precision;
  std::string sentence = sums == weights ? "It computed weights and sums in " + text_of(sums)
                                         : "It computed weights in " + text_of(weights) +
                                               " and sums in " + text_of(sums);
  if (choices.sums.dequantize_first) sentence += ", between a dequantize and a quantize";
  return because(call.last_rule, sentence + ".");
}

void add_fixed_weights(Call /*call*/, List& list) {
  using enum Rounding;
  for (const int bits : kWidths) {
    for (const auto sum : {WeightSum::uncorrected, WeightSum::first, WeightSum::largest}) {
      for (const auto rounding : {half_away, floor, half_even, toward_zero, half_up, ceil}) {
        const bool leads = rounding == half_away
                               ? sum == WeightSum::uncorrected
                               : rounding == floor && (sum == WeightSum::uncorrected || bits <= 12);
        list.add(bits, leads && bits > 1).choices.weights = {
            .bits = bits, .rounding = rounding, .sum = sum};
      }
    }
  }
}

void add_integers_between(PassOrder order, int bits, List& list) {
  using enum Rounding;
  const int family = 2 * bits + (order == PassOrder::last_axis_first ? 0 : 1);
  for (const Rounding rounding : kRoundings) {
    for (const bool saturates : {bits == 0, bits != 0}) {
      const bool usual = rounding == half_up || rounding == floor ||
                         (bits == 0 && (rounding == half_even || rounding == toward_zero));
      list.add(family, usual && saturates == (bits == 0)).choices.sums = {
          .order = order,
          .between_bits = bits,
          .between_rounding = rounding,
          .between_saturates = saturates};
    }
  }
}

void add_between(Call call, List& list) {
  if (call.resampled_axes.size() < 2) return;
  for (const PassOrder order : {PassOrder::last_axis_first, PassOrder::first_axis_first}) {
    if (call.input.is_int()) {
      for (int bits = 0; bits <= 8; ++bits) add_integers_between(order, bits, list);
      continue;
    }
    list.add().choices.sums = {.order = order, .between_bits = 0};
    for (const auto precision : {Precision::float16, Precision::bfloat16, Precision::float32}) {
      list.add().choices.sums = {.order = order, .between_precision = precision};
    }
  }
}

void copy_between(Change source, ResizeDeparture& target) {
  const auto own_keys = [](auto& sums) {
    return std::tie(sums.between_bits, sums.between_rounding, sums.between_saturates,
                    sums.between_precision, sums.product_bits);
  };
  const SumChoices& sums = source.choices.sums;
  own_keys(target.choices.sums) = own_keys(sums);
  if (sums.between_bits || sums.between_precision != Precision::exact) {
    target.choices.sums.order = sums.order;
  }
}

Cause describe_between(Change change, Call call) {
  const SumChoices& sums = change.choices.sums;
  std::string kept = text_of(sums.between_precision);
  if (sums.between_bits && call.input.is_int()) {
    kept = sums.between_bits == 0 ? "whole numbers" : bits_text(sums.between_bits);
    kept += ", " + text_of(sums.between_rounding);
  } else if (sums.between_bits) {
    kept = call.input.name;
  }
  const std::string axis = sums.order == PassOrder::last_axis_first ? "last" : "first";
  return because(
      "R6",
      "It resized the " + axis + " axis first, and rounded " +
          (sums.between_saturates ? "and saturated " : "") + "between the passes to " + kept +
          (sums.product_bits ? ", and each last product down to " + bits_text(sums.product_bits)
                             : "") +
          ".");
}

}  // namespace

ResizeRow precision(int turn) {
  return {.turn = turn,
          .aspect = Aspect::arithmetic,
          .copy_keys = copy_precision,
          .candidates =
              [](Call call, List& list) {
                for (const Precision each : kPrecisions) add_precision(each, call, list);
                if (call.options.input_quantization)
                  list.add().choices.sums.dequantize_first = true;
              },
          .cause = always<"other-precision">,
          .sentence = describe_precision,
          .openness = kHarmlessInSums,
          .largest_effect =
              [](Change change, Change /*rest*/, Call call) {
                const double unit = unit_of(change.choices.weights.precision) +
                                    unit_of(change.choices.sums.precision);
                return effect_of_share(4 * Extents(call).taps * unit, call);
              },
          .is_ordinary =
              [](Change change, Call call) {
                return call.output.is_float() &&
                       is_wide_enough(change.choices.weights.precision, call) &&
                       digits_of(change.choices.sums.precision) >= working_digits(call);
              },
          .nature =
              [](Change change, Call call) {
                const Precision sums = change.choices.sums.precision;
                return Nature{.cost = 1 + std::max(cost_of(sums, call),
                                                   cost_of(change.choices.weights.precision, call)),
                              .narrows_type = true,
                              .stands_for_arithmetic =
                                  sums == Precision::float16 || sums == Precision::bfloat16};
              }};
}

ResizeRow weight_bits(int turn) {
  return {.turn = turn,
          .aspect = Aspect::arithmetic,
          .copy_keys = keys([](auto& d) {
            auto& own = d.choices.weights;
            return std::tie(own.bits, own.rounding, own.sum, own.word_bits);
          }),
          .candidates = add_fixed_weights,
          .cause = always<"fixed-point-weights">,
          .sentence =
              [](Change change, Call /*call*/) {
                const WeightChoices& own = change.choices.weights;
                return because(
                    "R5", "It rounded the weights to " +
                              ((own.word_bits ? "at most " : "") + bits_text(own.bits)) + ", " +
                              text_of(own.rounding) +
                              phrase(own.sum,
                                     {{WeightSum::uncorrected, "."},
                                      {WeightSum::first, "; the first takes what is left."},
                                      {WeightSum::largest, "; the largest takes what is left."}}));
              },
          .openness = kHarmlessInSums,
          .may_matter = has_weights,
          .largest_effect =
              [](Change change, Change /*rest*/, Call call) {
                return effect_of_bits(Extents(call).taps, change.choices.weights.bits, call);
              },
          .nature =
              [](Change change, Call /*call*/) {
                constexpr int kFinestUsualBits = 11;  // OpenCV's.
                Nature nature = fixed_point_nature(change.choices.weights.bits);
                nature.stands_for_arithmetic = change.choices.weights.bits <= kFinestUsualBits;
                return nature;
              }};
}

ResizeRow between(int turn) {
  return {.turn = turn,
          .aspect = Aspect::arithmetic,
          .copy_keys = copy_between,
          .candidates = add_between,
          .cause = always<"rounds-between-passes">,
          .sentence = describe_between,
          .openness = kHarmlessInSums,
          .may_matter = has_weights,
          .largest_effect =
              [](Change change, Change rest, Call call) {
                const bool may_saturate =
                    rest.mode.value_or(call.geometry.mode) == ResizeMode::cubic ||
                    rest.choices.output.range != Range::full;
                const bool only_rounds =
                    call.input.is_int() && !(change.choices.sums.between_saturates && may_saturate);
                return only_rounds ? effect_of_error(Extents(call).axes, call)
                                   : std::numeric_limits<double>::infinity();
              },
          .is_ordinary =
              [](Change change, Call call) {
                return call.output.is_float() &&
                       digits_of(change.choices.sums.between_precision) >= working_digits(call);
              },
          .nature =
              [](Change change, Call /*call*/) {
                const SumChoices& own = change.choices.sums;
                if (own.between_bits == 0) return Nature{.cost = cost::kSeldom + 1};
                return Nature{.cost = own.between_bits ? cost::kFixedPoint : cost::kOneSetting};
              }};
}

}  // namespace halfpixel::diagnose::rows
