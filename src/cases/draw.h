// Random choices that are the same on every machine, which those of <random> are not.
//
// Compilers evaluate a call's arguments, and an operator's operands, in different orders. So no
// expression may draw twice, except in braces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>

#include "core/random.h"

namespace halfpixel::cases {

class Draw {
 public:
  // For case `number` of the family `stream`.
  Draw(std::uint64_t seed, std::string_view stream, std::uint64_t number = 0)
      : counter_(scatter(seed)), turns_(number) {
    for (const char letter : stream) {
      counter_ = scatter(counter_ + static_cast<unsigned char>(letter));
    }
    counter_ = scatter(counter_ + number);
  }

  std::uint64_t bits() { return scatter(counter_++); }

  // Both ends are included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }

  double real(double low, double high) { return low + (fraction_of(bits()) * (high - low)); }

  bool percent(int chance) { return between(0, 99) < chance; }

  double with_any_sign(double value) { return percent(50) ? -value : value; }

  template <class List>
  auto pick(const List& list) {
    return std::data(list)[bits() % std::size(list)];
  }
  template <class T>
  T pick(std::initializer_list<T> list) {
    return pick<decltype(list)>(list);
  }

  // Not random: successive cases go through every combination of their calls' lists, whatever the
  // seed. All the choices change from one case to the next, so the first few cases are diverse.
  template <class List>
  auto in_turn(const List& list) {
    const std::size_t count = std::size(list);
    shift_ += turns_ % count;
    turns_ /= count;
    return std::data(list)[shift_ % count];
  }
  template <class T>
  T in_turn(std::initializer_list<T> list) {
    return in_turn<decltype(list)>(list);
  }

 private:
  std::uint64_t counter_;
  std::uint64_t turns_;
  std::uint64_t shift_ = 0;
};

}  // namespace halfpixel::cases
