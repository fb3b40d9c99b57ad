// Times every method that proposes itself for a job, for bench/refit.py.
//
// A line of input is a job: `uint8 HWC 3 375 500 224 224 cubic 1` has the type, the layout, the
// channels, both sizes, the mode and antialias. A line of output is a JSON array of its proposals.
// Before those comes a line with the size of a vector, and the cycles in a second.
#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <iostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "cpu/planning.h"
#include "cpu/workspace.h"
#include "halfpixel/resize.h"
#include "operators/resize/cpu/proposal.h"

namespace halfpixel::cpu {
namespace {

constexpr int kRounds = 4;
constexpr double kTurnSeconds = 0.002;

struct Request {
  TensorLayout input;
  ResizeOptions options;
  double output_rows = 0;
};

bool read_request(Request& request) {
  std::string type, layout, mode;
  std::int64_t channels = 0, height = 0, width = 0, new_height = 0, new_width = 0;
  bool antialias = false;
  if (!(std::cin >> type >> layout >> channels >> height >> width >> new_height >> new_width >>
        mode >> antialias)) {
    return false;
  }
  const bool last = layout == "HWC";
  const bool cubic = mode == "cubic";
  request = {{type == "uint8" ? ElementType::uint8 : ElementType::float32,
              last ? Shape{height, width, channels} : Shape{channels, height, width}},
             {.sizes = {new_height, new_width},
              .axes = {last ? 0 : 1, last ? 1 : 2},
              .mode = cubic ? ResizeMode::cubic : ResizeMode::linear,
              .antialias = antialias,
              .exclude_outside = antialias,
              .cubic_coeff_a = antialias ? -0.5 : -0.75},
             static_cast<double>(new_height * (last ? 1 : channels))};
  return true;
}

std::vector<std::byte> room_for(const TensorLayout& layout) {
  return std::vector<std::byte>(static_cast<std::size_t>(bytes_of(layout)) + kCacheLine);
}

// Any bytes, or floats from a normal distribution.
void fill_at_random(const TensorLayout& layout, std::byte* data) {
  std::mt19937 random(1);  // NOLINT(*-msc*, *-random-generator-seed): runs must be alike.
  std::normal_distribution<float> normal;
  const auto bytes = static_cast<std::size_t>(bytes_of(layout));
  for (std::size_t at = 0; at + 4 <= bytes; at += 4) {
    const auto word = layout.type == ElementType::uint8
                          ? static_cast<std::uint32_t>(random())
                          : std::bit_cast<std::uint32_t>(normal(random));
    std::memcpy(data + at, &word, sizeof(word));
  }
}

template <class Call>
double seconds_of(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  for (int calls = 1;; ++calls) {
    call();
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    if (spent.count() > kTurnSeconds) return spent.count() / calls;
  }
}

// A multiplication of 64 bits has a latency of 3 cycles on x86, and of about that elsewhere.
double cycles_in_a_second() {
  constexpr int kMultiplications = 100'000;
  double least = 1e9;
  for (int round = 0; round < kRounds; ++round) {
    least = std::min(least, seconds_of([] {
                       std::uint64_t value = 3;
                       for (int i = 0; i < kMultiplications; ++i) {
                         value *= value;
                         asm volatile("" : "+r"(value));
                       }
                     }));
  }
  return 3 * kMultiplications / least;
}

struct Contestant {
  Proposal proposal;
  bool is_chosen = false;
  double seconds = 1e9;
};

std::vector<Contestant> contestants_for(const Request& request) {
  std::vector<Contestant> all;
  const Reviewer list = [&](std::span<const Proposal> proposals, std::size_t cheapest) {
    for (const Proposal& each : proposals) all.push_back({each, all.size() == cheapest});
    return cheapest;
  };
  const ScopedTarget scope(chosen_target(), 0, &list);
  const ResizePlan plan(request.input, request.options);
  return all;
}

// They take turns, and each keeps its least time. One that is far behind gets no more turns.
void race(const Request& request, std::vector<Contestant>& contestants) {
  std::vector<std::byte> input = room_for(request.input);
  std::vector<std::byte> output = room_for(resize_output(request.input, request.options));
  fill_at_random(request.input, align_to_line(input.data()));
  const Execution one_thread{1};
  double best = 1e9;
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t index = 0; index < contestants.size(); ++index) {
      Contestant& each = contestants[index];
      if (round > 0 && each.seconds > 2 * best) continue;
      const Reviewer take = [&](std::span<const Proposal>, std::size_t) { return index; };
      const ScopedTarget scope(chosen_target(), 0, &take);
      const ResizePlan plan(request.input, request.options);
      std::vector<std::byte> workspace(plan.workspace_bytes(one_thread));
      each.seconds = std::min(each.seconds, seconds_of([&] {
                                plan.run(align_to_line(input.data()), align_to_line(output.data()),
                                         workspace, one_thread);
                              }));
      best = std::min(best, each.seconds);
    }
  }
}

void print(const Request& request, const std::vector<Contestant>& contestants) {
  std::cout << '[';
  for (const Contestant& each : contestants) {
    std::cout << (&each == contestants.data() ? "" : ", ") << R"({"method": ")"
              << each.proposal.name() << R"(", "chosen": )" << each.is_chosen << R"(, "seconds": )"
              << each.seconds << R"(, "steps": [)";
    const char* separator = "";
    for (const double count : each.proposal.work.counts()) {
      std::cout << std::exchange(separator, ", ") << count * request.output_rows;
    }
    std::cout << "]}";
  }
  std::cout << "]\n" << std::flush;
}

}  // namespace
}  // namespace halfpixel::cpu

int main() try {
  using namespace halfpixel::cpu;
  std::cout << chosen_target().resize->vector_bytes << ' ' << cycles_in_a_second() << '\n';
  for (Request request; read_request(request);) {
    std::vector<Contestant> contestants = contestants_for(request);
    race(request, contestants);
    print(request, contestants);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
