// The inner loops of the passes, for any type of number. They are plain C++ for the compiler to
// vectorise, which changes no result: each lane keeps its own order of operations.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <vector>

#include "arithmetic/rounding.h"

namespace halfpixel::conventions {

// A loop may read and write this many numbers past the end of a row.
inline constexpr std::size_t kRowPadding = 4;

// The taps of one pass, in the order in which they are added.
template <class Number>
struct PassTaps {
  std::vector<std::size_t> begins{0};  // Output j has those from begins[j] to begins[j + 1].
  std::vector<std::int32_t> samples;
  std::vector<Number> weights;

  // The pass works on [outer][length][inner].
  std::size_t outer = 1;
  std::size_t length = 1;
  std::size_t inner = 1;

  [[nodiscard]] std::size_t outputs() const { return begins.size() - 1; }
};

// A Step says how a sum takes its first term, and each further one.
struct PlainStep {
  template <class Number>
  [[nodiscard]] Number first(Number x, Number w) const {
    return x * w;
  }
  template <class Number>
  [[nodiscard]] Number next(Number sum, Number x, Number w) const {
    return sum + x * w;
  }
};

struct FusedStep : PlainStep {
  template <class Real>
  [[nodiscard]] Real next(Real sum, Real x, Real w) const {
    return std::fma(x, w, sum);
  }
};

struct DifferenceStep : PlainStep {
  template <class Real>
  [[nodiscard]] Real next(Real sum, Real x, Real w) const {
    return sum + (x - sum) * w;
  }
};

// The weight of another axis multiplies each weight first.
template <class Number>
struct JointStep {
  Number other;

  [[nodiscard]] Number first(Number x, Number w) const { return w * other * x; }
  [[nodiscard]] Number next(Number sum, Number x, Number w) const { return sum + w * other * x; }
};

template <class Number, class Element>
struct ConvertRow {
  const std::byte* from;
  Element zero;
  Number* to;
  std::size_t count;

  void operator()() const {
    Number* __restrict out = to;
    for (std::size_t i = 0; i < count; ++i) {
      Element element;
      std::memcpy(&element, from + i * sizeof(element), sizeof(element));
      out[i] = static_cast<Number>(element - zero);
    }
  }
};

template <class Number, class Step>
struct AddRow {
  Step step;
  bool is_first;
  const Number* from;
  Number weight;
  Number* to;
  std::size_t count;

  void operator()() const {
    const Number* __restrict x = from;
    Number* __restrict sum = to;
    if (is_first) {
      for (std::size_t i = 0; i < count; ++i) sum[i] = step.first(x[i], weight);
    } else {
      for (std::size_t i = 0; i < count; ++i) sum[i] = step.next(sum[i], x[i], weight);
    }
  }
};

// A pass along an axis within a row, which goes on from `so_far` if kContinues. Channels go four
// at a time, and what spills past one output is overwritten by the next.
template <class Number, class Step, bool kContinues = false>
struct FilterRow {
  Step step;
  const PassTaps<Number>* pass;
  const Number* from;
  Number* to;
  const Number* so_far = nullptr;

  void operator()() const { pass->inner == 1 ? in_lanes<1>() : in_lanes<kRowPadding>(); }

  template <std::size_t kLanes>
  void in_lanes() const {
    const std::size_t* const begins = pass->begins.data();
    const std::int32_t* const samples = pass->samples.data();
    const Number* const weights = pass->weights.data();
    const std::size_t outputs = pass->outputs();
    const std::size_t inner = kLanes == 1 ? 1 : pass->inner;
    const std::size_t line = pass->length * inner;
    const Number* const end = from + pass->outer * line;
    std::size_t place = 0;
    for (const Number* x = from; x != end; x += line) {
      for (std::size_t j = 0; j < outputs; ++j, place += inner) {
        const std::size_t begin = begins[j];
        for (std::size_t i = 0; i < inner; i += kLanes) {
          sum_lanes<kLanes>(x + i, inner, samples + begin, weights + begin, begins[j + 1] - begin,
                            place + i);
        }
      }
    }
  }

  // Neighbouring sums of one output.
  template <std::size_t kLanes>
  void sum_lanes(const Number* x, std::size_t stride, const std::int32_t* samples,
                 const Number* weights, std::size_t count, std::size_t place) const {
    std::array<Number, kLanes> sum{};
    const auto add = [&](std::size_t tap, bool first) {
      const Number* const term = x + static_cast<std::size_t>(samples[tap]) * stride;
      const Number w = weights[tap];
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        sum[lane] = first ? step.first(term[lane], w) : step.next(sum[lane], term[lane], w);
      }
    };
    if constexpr (kContinues) std::memcpy(sum.data(), so_far + place, sizeof(sum));
    if (count == 2) {
      add(0, !kContinues);
      add(1, false);
    } else if (count != 0) {
      add(0, !kContinues);
      for (std::size_t tap = 1; tap < count; ++tap) add(tap, false);
    }
    std::memcpy(to + place, sum.data(), sizeof(sum));
  }
};

// Rounds sums to 8-bit codes. Floats first lose `sum_zero`, and are taken in quarters, with the
// last bit set if anything was lost, as round_whole() has it.
template <class Number>
struct StoreBytes {
  const Number* sums;
  std::size_t count;
  Number sum_zero;
  ShiftRounder<std::int32_t> round;
  std::int32_t zero_point, low, high;
  std::byte* to;

  void operator()() const {
    std::byte* __restrict out = to;
    for (std::size_t i = 0; i < count; ++i) {
      const std::int32_t value = round(fixed(sums[i])) + zero_point;
      out[i] = static_cast<std::byte>(std::min(std::max(value, low), high));
    }
  }

  [[nodiscard]] std::int32_t fixed(Number sum) const {
    if constexpr (std::is_integral_v<Number>) {
      return sum;
    } else {
      const Number twice = 2 * (sum - sum_zero);
      const auto halves = static_cast<std::int32_t>(twice);
      const auto whole = static_cast<Number>(halves);
      return 2 * halves + (twice > whole ? 1 : 0) - (twice < whole ? 1 : 0);
    }
  }
};

template <class... Loops>
using Pointers = std::tuple<void (*)(const Loops&)...>;

// Those that profiles spend their time in. They are among the kernels of each instruction set.
using CompiledLoops =
    Pointers<ConvertRow<std::int32_t, std::uint8_t>, ConvertRow<float, std::uint8_t>,
             ConvertRow<float, std::int8_t>, AddRow<std::int32_t, PlainStep>,
             AddRow<float, PlainStep>, AddRow<float, FusedStep>, AddRow<double, FusedStep>,
             FilterRow<std::int32_t, PlainStep>, FilterRow<float, PlainStep>,
             FilterRow<float, FusedStep>, FilterRow<double, FusedStep>,
             FilterRow<float, JointStep<float>>, FilterRow<float, JointStep<float>, true>,
             StoreBytes<std::int32_t>, StoreBytes<float>>;

template <class Loop, class... Loops>
void run_among(const Pointers<Loops...>& compiled, const Loop& loop) {
  if constexpr ((std::is_same_v<Loop, Loops> || ...)) {
    std::get<void (*)(const Loop&)>(compiled)(loop);
  } else {
    Loop{loop}();  // A copy, so that no store can seem to change it.
  }
}

// Those of the instruction set in use.
const CompiledLoops& compiled_loops();

template <class Loop>
void run_loop(const Loop& loop) {
  run_among(compiled_loops(), loop);
}

}  // namespace halfpixel::conventions
