// Choices as text. One table parses, prints and describes them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "arithmetic/choices.h"
#include "halfpixel/convention.h"

namespace halfpixel::conventions {

// What a key may be for, as in conv.rounding. Each comes after the one that it narrows.
enum class Scope : std::uint8_t {
  all,
  resize,
  nearest,
  linear,
  cubic,
  quantize,
  dequantize,
  conv,
  depthwise,
  matmul,
  add,
  mul,
  pool,
  global_pool,
  function,
  move,
};
inline constexpr std::size_t kScopeCount = static_cast<std::size_t>(Scope::move) + 1;

struct ScopedChoices {
  std::array<Choices, kScopeCount> each{};

  [[nodiscard]] const Choices& in(Scope scope) const {
    return each[static_cast<std::size_t>(scope)];
  }
};

// Throws Error on an unknown, repeated or bad choice.
ScopedChoices parse_choices(const std::vector<Choice>& choices);

// Those that differ from the answer's, in the table's order.
std::vector<Choice> print_choices(const Choices& choices);
std::vector<Choice> print_choices(const ScopedChoices& choices);

// These choices with another value for one key: each of its values, or the usual ones of many.
std::vector<Choices> one_key_away(const Choices& choices);

}  // namespace halfpixel::conventions
