// Pieces of the sentences that describe causes.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

#include "arithmetic/choices.h"
#include "core/element_type.h"
#include "halfpixel/explain.h"

namespace halfpixel::diagnose {

template <class Enum>
std::string phrase(Enum value, std::initializer_list<std::pair<Enum, const char*>> phrases) {
  for (const auto& [each, words] : phrases) {
    if (each == value) return words;
  }
  return "another way";
}

std::string text_of(conventions::Precision precision);
std::string text_of(conventions::Rounding rounding);  // As in "rounded with ties up".
std::string bits_text(const std::optional<int>& bits);

Cause because(const char* rule, std::string sentence);
Cause other_attribute(const char* name, const char* rule, const std::string& used,
                      const std::string& given);
Cause other_sign(const std::string& what, const TypeFacts& type);

// What the choices of the last step come to.
std::string rounding_sentence(const conventions::OutputChoices& output);
std::string range_sentence(const conventions::OutputChoices& output, const TypeFacts& type);
std::string overflow_sentence(conventions::Overflow overflow);
std::string nan_sentence(conventions::NanTo nan);
std::string zero_point_sentence(conventions::ZeroPoint zero_point);
std::string lowering_sentence(conventions::Lowering lowering);

// Of another precision on a quantizer's way; absent if there is none. `reals` names its floats.
std::optional<std::string> detour_sentence(const conventions::QuantizerChoices& quantizer,
                                           const std::string& reals);

}  // namespace halfpixel::diagnose
