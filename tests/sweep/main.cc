// Runs all 2^32 float32 inputs through the quantization kernels of each instruction set, and
// compares every output with the reference's. `make sweep` builds and runs it.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <exception>
#include <functional>
#include <numeric>
#include <thread>
#include <vector>

#include "core/element_type.h"
#include "cpu/planning.h"
#include "halfpixel/quantize.h"
#include "operators/quantize/reference/quantize.h"

namespace halfpixel {
namespace {

using enum ElementType;

constexpr std::int64_t kInputs = std::int64_t{1} << 32;
constexpr std::int64_t kBatch = 1 << 14;

struct Sweep {
  const char* name = "";
  ElementType type = float32;  // Of the output; float32 means FakeQuantize with 256 levels.
  float scale = 1;
  std::uint16_t zero_point = 0;  // Its encoding.
  bool on_plain = false;         // The plain target is several times slower than the rest.
};

constexpr std::array kSweeps{
    Sweep{"int8, scale 0.039215686, zero point 23", int8, 0.039215686F, 23, true},
    Sweep{"int8, scale 0x1.fffffep-1, zero point -128", int8, 0x1.fffffep-1F, 0x80},
    Sweep{"uint8, scale 3e-42, zero point 7", uint8, 3e-42F, 7},
    Sweep{"uint8, scale -0x1.8p126, zero point 128", uint8, -0x1.8p126F, 128},
    Sweep{"uint16, scale 0.1, zero point 12345", uint16, 0.1F, 12345},
    Sweep{"int4, scale 3, zero point -1", int4, 3, 0xf},
    Sweep{"float8e4m3fn, scale 0.7", float8e4m3fn, 0.7F},
    Sweep{"float8e5m2fnuz, scale 0x1.000002p3, zero point 1.25", float8e5m2fnuz, 0x1.000002p3F,
          0x41},
    Sweep{"float4e2m1, scale 1e33", float4e2m1, 1e33F},
    Sweep{"FakeQuantize for int8, scale 0.039215686, zero point 23", float32, 0.039215686F, 23}};

// One sweep's operator, on the reference and on the kernels. Elements are not packed.
class Subject {
 public:
  using Kernel = std::function<void(const void* input, void* output)>;

  explicit Subject(const Sweep& sweep) : sweep_(sweep) {
    if (is_fake()) {
      bounds_ = fake_quantize_bounds(sweep.scale, sweep.zero_point, int8);
      spec_ = read_fake_quantize({float32}, {}, kLevels);
      parameters_ = {&bounds_.input_low, &bounds_.input_high, &bounds_.output_low,
                     &bounds_.output_high};
    } else {
      spec_ = read_quantize({float32}, {float32}, TensorLayout{sweep.type}, kOptions);
      parameters_ = {&sweep.scale, &sweep.zero_point};
    }
  }
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;

  [[nodiscard]] int output_bytes() const { return facts_of(sweep_.type).bytes(); }

  [[nodiscard]] std::uint32_t expected(std::uint32_t input) const {
    std::uint32_t output = 0;
    reference::quantize(spec_, &input, parameters_, &output);
    return output;
  }

  // For one batch, on the calling thread.
  [[nodiscard]] Kernel kernel(const cpu::Target& target) const {
    const cpu::ScopedTarget scope(target);
    const TensorLayout batch{float32, {kBatch}};
    const std::vector<const void*>& data = parameters_;
    if (is_fake()) {
      return [&data, plan = FakeQuantizePlan(batch, {}, kLevels)](const void* input, void* output) {
        plan.run(input, {data[0], data[1], data[2], data[3]}, output, {.threads = 1});
      };
    }
    return [&data, plan = QuantizePlan(batch, {float32}, TensorLayout{sweep_.type}, kOptions)](
               const void* input, void* output) {
      plan.run(input, data[0], data[1], output, {.threads = 1});
    };
  }

 private:
  static constexpr std::int64_t kLevels = 256;
  static constexpr QuantizeOptions kOptions{.packing = Packing::byte_each};

  [[nodiscard]] bool is_fake() const { return sweep_.type == float32; }

  const Sweep& sweep_;
  FakeQuantizeBounds<float> bounds_;
  QuantizeSpec spec_;
  std::vector<const void*> parameters_;
};

// From this input on, until the next step, the output is the same.
struct Step {
  std::uint32_t input = 0;
  std::uint32_t output = 0;
};

// The operators are monotonic on each sign, so equal outputs at both ends hold in between.
void bisect(const Subject& subject, Step low, Step high, std::vector<Step>& steps) {
  if (low.output == high.output) return;
  if (high.input - low.input == 1) {
    steps.push_back(high);
    return;
  }
  const std::uint32_t input = std::midpoint(low.input, high.input);
  const Step middle{input, subject.expected(input)};
  bisect(subject, low, middle, steps);
  bisect(subject, middle, high, steps);
}

std::vector<Step> find_steps(const Subject& subject) {
  constexpr std::uint32_t kInfinity = 0x7f800000;
  const auto at = [&](std::uint32_t input) { return Step{input, subject.expected(input)}; };
  std::vector<Step> steps;
  for (const std::uint32_t sign : {0U, 0x80000000U}) {
    steps.push_back(at(sign));
    bisect(subject, at(sign), at(sign + kInfinity), steps);
    steps.push_back(at(sign + kInfinity + 1));  // The NaNs.
  }
  return steps;
}

void fill_expected(const std::vector<Step>& steps, std::int64_t first, int bytes,
                   std::byte* batch) {
  auto next = std::ranges::upper_bound(steps, first, {}, &Step::input);
  for (std::int64_t done = 0; done < kBatch; ++next) {
    const std::int64_t end = next == steps.end() ? kBatch : std::min(next->input - first, kBatch);
    std::byte* const run = batch + (done * bytes);
    const std::int64_t size = (end - done) * bytes;
    std::memcpy(run, &next[-1].output, bytes);
    for (std::int64_t filled = bytes; filled < size; filled *= 2) {
      std::memcpy(run + filled, run, std::min(filled, size - filled));
    }
    done = end;
    if (done == kBatch) return;
  }
}

void report_first_difference(const Subject& subject, std::int64_t first,
                             const std::vector<std::byte>& actual,
                             const std::vector<std::byte>& expected) {
  const int bytes = subject.output_bytes();
  const std::int64_t index = (std::ranges::mismatch(actual, expected).in1 - actual.begin()) / bytes;
  const auto input = static_cast<std::uint32_t>(first + index);
  std::uint32_t output = 0;
  std::memcpy(&output, &actual[index * bytes], bytes);
  std::printf("  %a (bits 0x%08x) gives 0x%x; the reference gives 0x%x\n",
              std::bit_cast<float>(input), input, output, subject.expected(input));
}

bool agrees_everywhere(const Subject& subject, const std::vector<Step>& steps,
                       const cpu::Target& target) {
  const Subject::Kernel kernel = subject.kernel(target);
  std::atomic<std::int64_t> next{0};
  std::atomic<bool> failed{false};
  const auto work = [&] {
    std::vector<std::uint32_t> input(kBatch);
    std::vector<std::byte> actual(kBatch * subject.output_bytes());
    std::vector<std::byte> expected = actual;
    for (std::int64_t first = 0; !failed && (first = next.fetch_add(kBatch)) < kInputs;) {
      std::iota(input.begin(), input.end(), static_cast<std::uint32_t>(first));
      fill_expected(steps, first, subject.output_bytes(), expected.data());
      // So that an output left unwritten cannot match.
      std::ranges::transform(expected, actual.begin(), [](std::byte each) { return ~each; });
      kernel(input.data(), actual.data());
      if (std::memcmp(actual.data(), expected.data(), actual.size()) != 0 &&
          !failed.exchange(true)) {
        report_first_difference(subject, first, actual, expected);
      }
    }
  };
  std::vector<std::thread> threads(default_threads());
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();
  return !failed;
}

bool run_sweeps() {
  const std::span<const cpu::Target> targets = cpu::runnable_targets();
  bool all_agree = true;
  for (const Sweep& sweep : kSweeps) {
    const Subject subject(sweep);
    const std::vector<Step> steps = find_steps(subject);
    std::printf("%s: %zu steps\n", sweep.name, steps.size());
    for (const cpu::Target& target : targets) {
      if (target.name == "plain" && !sweep.on_plain && targets.size() > 1) continue;
      const auto start = std::chrono::steady_clock::now();
      const bool agrees = agrees_everywhere(subject, steps, target);
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      std::printf("  %-6s %s, %.0f s\n", std::string(target.name).c_str(),
                  agrees ? "equal on all 2^32 inputs" : "DIFFERS", taken.count());
      std::fflush(stdout);
      all_agree = all_agree && agrees;
    }
  }
  return all_agree;
}

}  // namespace
}  // namespace halfpixel

int main() {
  try {
    return halfpixel::run_sweeps() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
