#include "operators/wording.h"

#include "arithmetic/rounding.h"
#include "core/text.h"

namespace halfpixel::diagnose {

using namespace conventions;

std::string text_of(Precision precision) {
  if (precision == Precision::exact) return "exact arithmetic";
  return std::string(facts_of(type_of(precision)).name);
}

std::string text_of(Rounding rounding) {
  using enum Rounding;
  return phrase(rounding, {{half_even, "with ties to even"},
                           {half_up, "with ties up"},
                           {half_down, "with ties down"},
                           {half_away, "with ties away from zero"},
                           {half_toward_zero, "with ties toward zero"},
                           {floor, "down"},
                           {ceil, "up"},
                           {toward_zero, "toward zero"}});
}

std::string bits_text(const std::optional<int>& bits) {
  return counted(bits.value_or(0), "fraction bit", "fraction bits");
}

Cause because(const char* rule, std::string sentence) {
  return {.rule = rule, .sentence = std::move(sentence)};
}

Cause other_attribute(const char* name, const char* rule, const std::string& used,
                      const std::string& given) {
  return {.rule = rule,
          .sentence = "The output is right for " + (name + ("=" + used)) +
                      ", where the model says " + given + ".",
          .attribute = name,
          .value = used};
}

Cause other_sign(const std::string& what, const TypeFacts& type) {
  const std::string name(type.name);
  return {.sentence = "It read " + what + " as " +
                      (type.is_signed_int() ? "u" + name : name.substr(1)) + ", not as " + name +
                      "."};
}

std::string rounding_sentence(const OutputChoices& output) {
  if (!output.plus_half) {
    return "It rounded " + text_of(output.rounding) +
           (is_truncation(output.rounding) ? ", not to nearest." : ", not to even.");
  }
  return truncates(output)
             ? "It added 1/2 and truncated, as (int)(v + 0.5f) does, so negative values come out "
               "too high."
             : "It took floor(v + 0.5f), so ties go up, and so can what is just below one.";
}

std::string range_sentence(const OutputChoices& output, const TypeFacts& type) {
  if (output.clamps_first) return "It saturated before adding the zero point, not after.";
  const Limits limits = limits_of(type, output.range);
  const auto text = [](Int128 value) {
    return value < 0 ? std::to_string(static_cast<std::int64_t>(value))
                     : std::to_string(static_cast<std::uint64_t>(value));
  };
  return "It saturated to " + text(limits.low) + ".." + text(limits.high) +
         ", not to the range of " + std::string(type.name) + ".";
}

std::string overflow_sentence(Overflow overflow) {
  using enum Overflow;
  return phrase(overflow,
                {{wrap, "It kept the low bits instead of saturating."},
                 {int32, "It converted to int32 before saturating, so huge values became -2^31."},
                 {int32_capped, "It added the zero point in int32, where huge values wrap round."},
                 {int32_wrap, "It cast to int32, and kept the low bits instead of saturating."},
                 {carry, "Just past the largest value, it gave NaN only if it had rounded up."}});
}

std::string nan_sentence(NanTo nan) {
  using enum NanTo;
  return "It turned NaN into " + phrase(nan, {{lowest, "the lowest value."},
                                              {highest, "the highest value."},
                                              {zero, "zero."},
                                              {zero_point, "the zero point."},
                                              {clamped, "the lowest value."}});
}

std::string zero_point_sentence(ZeroPoint zero_point) {
  using enum ZeroPoint;
  return phrase(zero_point,
                {{before_rounding, "It added the zero point before rounding, not after."},
                 {ignored, "It left out the zero point."},
                 {fused, "It added the zero point before rounding, in a fused multiply-add."}});
}

std::string lowering_sentence(Lowering lowering) {
  using enum Lowering;
  if (lowering == nudged) {
    return "It moved the range so that zero is a level, as TensorFlow's fake_quant does.";
  }
  if (lowering == affine) {
    return "It rounded x/step first, and then added a whole zero point, as PyTorch's "
           "fake_quantize does.";
  }
  return "It quantized as a FakeQuantize, with the zero point inside the rounding, " +
         phrase(lowering, {{formula, "by Q6's formula."},
                           {decomposed, "as round(x*a - low*a)."},
                           {centred, "as round(x*a - low*a), or round(x*a) about zero."},
                           {fused, "as round(fma(x, a, b))."}});
}

std::optional<std::string> detour_sentence(const QuantizerChoices& quantizer,
                                           const std::string& reals) {
  if (quantizer.fused_dequantize) return "It computed fma(x, scale, -(zero point*scale)).";
  if (quantizer.reals_stored_as != Precision::exact) {
    return "Its " + reals + " passed through " + text_of(quantizer.reals_stored_as) + ".";
  }
  if (quantizer.quotient_stored_as == Precision::exact) return std::nullopt;
  return "Its quotient passed through " + text_of(quantizer.quotient_stored_as) + ".";
}

}  // namespace halfpixel::diagnose
