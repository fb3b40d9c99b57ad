// The inner loops of the passes, for any type of number. They are plain C++ for the compiler to
// vectorise, which changes no result: each lane keeps its own order of operations.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "core/made_once.h"
#include "cpu/targets.h"

namespace halfpixel::conventions {

#if defined(__x86_64__)
template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten, gnu::noinline]] void run_with_avx2(const Loop& loop) {
  const Loop own = loop;  // A copy, so that no store can seem to change what it captured.
  own();
}

inline bool has_avx2() { return &cpu::chosen_target() != &cpu::runnable_targets().back(); }
#endif

// Runs a loop, which captures by value, with the vectors and the fused multiply-add of the target
// in use. ARM has both in its baseline.
template <class Loop>
void vectorised(const Loop& loop) {
#if defined(__x86_64__)
  if (made_once<bool, has_avx2>()) return run_with_avx2(loop);
#endif
  loop();
}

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

// The weight of another axis multiplies each weight first.
template <class Number>
struct JointStep {
  Number other;

  [[nodiscard]] Number first(Number x, Number w) const { return w * other * x; }
  [[nodiscard]] Number next(Number sum, Number x, Number w) const { return sum + w * other * x; }
};

template <class Number, class Step>
void add_row(Step step, bool first, const Number* from, Number weight, Number* to,
             std::size_t count) {
  vectorised([=] {
    const Number* __restrict x = from;
    Number* __restrict sum = to;
    if (first) {
      for (std::size_t i = 0; i < count; ++i) sum[i] = step.first(x[i], weight);
    } else {
      for (std::size_t i = 0; i < count; ++i) sum[i] = step.next(sum[i], x[i], weight);
    }
  });
}

// kLanes neighbouring sums of one output, which go on from `so_far` if kContinues.
template <std::size_t kLanes, bool kContinues, class Number, class Step>
void sum_lanes(Step step, const Number* x, std::size_t stride, const std::int32_t* samples,
               const Number* weights, std::size_t count, const Number* so_far, Number* sums) {
  std::array<Number, kLanes> sum{};
  const auto add = [&](std::size_t tap, bool first) {
    const Number* const term = x + static_cast<std::size_t>(samples[tap]) * stride;
    const Number w = weights[tap];
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      sum[lane] = first ? step.first(term[lane], w) : step.next(sum[lane], term[lane], w);
    }
  };
  if constexpr (kContinues) std::memcpy(sum.data(), so_far, sizeof(sum));
  if (count == 2) {
    add(0, !kContinues);
    add(1, false);
  } else if (count != 0) {
    add(0, !kContinues);
    for (std::size_t tap = 1; tap < count; ++tap) add(tap, false);
  }
  std::memcpy(sums, sum.data(), sizeof(sum));
}

// A pass along an axis within a row. Channels go four at a time, and what spills past one output is
// overwritten by the next.
template <bool kContinues = false, class Number, class Step>
void filter_row(Step step, const PassTaps<Number>& pass, const Number* from, Number* to,
                const Number* so_far = nullptr) {
  const auto loop = [&]<std::size_t kLanes>() {
    vectorised([=, begins = pass.begins.data(), samples = pass.samples.data(),
                weights = pass.weights.data(), outer = pass.outer, length = pass.length,
                channels = pass.inner, outputs = pass.outputs()] {
      const std::size_t inner = kLanes == 1 ? 1 : channels;
      std::size_t place = 0;
      for (const Number* x = from; x != from + outer * length * inner; x += length * inner) {
        for (std::size_t j = 0; j < outputs; ++j, place += inner) {
          const std::size_t begin = begins[j];
          for (std::size_t i = 0; i < inner; i += kLanes) {
            sum_lanes<kLanes, kContinues>(
                step, x + i, inner, samples + begin, weights + begin, begins[j + 1] - begin,
                kContinues ? so_far + place + i : nullptr, to + place + i);
          }
        }
      }
    });
  };
  pass.inner == 1 ? loop.template operator()<1>() : loop.template operator()<kRowPadding>();
}

}  // namespace halfpixel::conventions
