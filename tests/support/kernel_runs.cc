#include "support/kernel_runs.h"

#include <algorithm>

#include "core/layout.h"
#include "cpu/planning.h"
#include "operators/resize/cpu/proposal.h"
#include "support/executors.h"

namespace halfpixel::test {
namespace {

// An element left unwritten cannot match both. All ones is a NaN in every float type.
std::byte poison_for(Edge edge) { return edge == Edge::end ? std::byte{0xff} : std::byte{0x5a}; }

ResizePlan plan_for(const cpu::Target& target, const ResizeCase& resize, int scramble = 0,
                    const cpu::Reviewer* reviewer = nullptr) {
  // The size varies the choices from case to case.
  const cpu::ScopedTarget scope(target, scramble * (resize.input.bytes.size() + 1000), reviewer);
  return {{resize.input.type, resize.input.shape, resize.input_strides},
          resize.options,
          resize.output_strides};
}

Outcome run_plan(const ResizePlan& plan, const ResizeCase& resize, const RunSetting& setting) {
  thread_local GuardedMemory input_memory;
  thread_local GuardedMemory output_memory;
  thread_local GuardedMemory workspace_memory;
  const std::byte poison = poison_for(setting.edge);
  const auto place = [&](GuardedMemory& memory, std::size_t bytes) {
    return memory.place(bytes, setting.edge, resize.misalignment, poison);
  };

  const TensorLayout layout =
      with_strides({resize.input.type, resize.input.shape, resize.input_strides}, "the input");
  const ByteRange from = byte_range(layout);
  std::byte* input = place(input_memory, from.end - from.begin).data() - from.begin;
  scatter(resize.input, layout.strides, input);

  const ByteRange to = byte_range(plan.output());
  const std::span<std::byte> output_span = place(output_memory, to.end - to.begin);
  std::byte* output = output_span.data() - to.begin;

  BackwardExecutor executor;
  const Execution execution{setting.threads, setting.host_executor ? &executor : nullptr};
  const std::span<std::byte> workspace = place(workspace_memory, plan.workspace_bytes(execution));
  Outcome outcome{Tensor(plan.output().type, plan.output().shape),
                  plan.run(input, output, workspace, execution)};
  gather(output, plan.output().strides, outcome.output);

  outcome.wrote_elsewhere = !output_memory.margins_intact() || !workspace_memory.margins_intact();
  if (output_span.size() > outcome.output.bytes.size()) {
    Tensor poisoned = outcome.output;
    std::ranges::fill(poisoned.bytes, poison);
    scatter(poisoned, plan.output().strides, output);
    outcome.wrote_elsewhere |= !all_equal(output_span, poison);
  }
  return outcome;
}

testing::AssertionResult kernels_refuse(const ResizeCase& resize, const Error& reason) {
  for (const cpu::Target& target : cpu::runnable_targets()) {
    try {
      plan_for(target, resize);
    } catch (const Error&) {
      continue;
    }
    return testing::AssertionFailure()
           << target.name << " accepts what the reference refuses: " << reason.what()
           << reproducer(resize);
  }
  return testing::AssertionSuccess();
}

}  // namespace

Outcome run_on(const cpu::Target& target, const ResizeCase& resize, const RunSetting& setting) {
  const cpu::Reviewer take = [&](std::span<const cpu::Proposal> proposals, std::size_t cheapest) {
    return setting.proposal < 0 ? cheapest : setting.proposal % proposals.size();
  };
  return run_plan(plan_for(target, resize, setting.scramble, &take), resize, setting);
}

std::vector<std::string> proposed_methods(const cpu::Target& target, const ResizeCase& resize) {
  std::vector<std::string> names;
  const cpu::Reviewer list = [&](std::span<const cpu::Proposal> proposals, std::size_t cheapest) {
    for (const cpu::Proposal& each : proposals) names.push_back(each.name());
    return cheapest;
  };
  plan_for(target, resize, 0, &list);
  return names;
}

testing::AssertionResult every_method_gives(const cpu::Target& target, const ResizeCase& resize,
                                            const Tensor& expected) {
  const std::vector<std::string> names = proposed_methods(target, resize);
  // A copy has no proposals, and nor has double-double.
  if (names.empty()) return target_gives(target, resize, expected);
  for (int index = 0; index < std::ssize(names); ++index) {
    const std::array settings{RunSetting{.proposal = index},
                              RunSetting{.edge = Edge::start, .scramble = 1, .proposal = index}};
    testing::AssertionResult result = target_gives(target, resize, expected, settings);
    if (!result) return result << "\nby " << names[index];
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult target_gives(const cpu::Target& target, const ResizeCase& resize,
                                      const Tensor& expected,
                                      std::span<const RunSetting> settings) {
  try {
    for (const RunSetting& setting : settings) {
      const Outcome outcome = run_on(target, resize, setting);
      testing::AssertionResult result = same_bits(outcome.output, expected);
      if (result && !outcome.wrote_elsewhere) continue;
      return testing::AssertionFailure()
             << "on " << target.name << " with " << setting.threads << " threads"
             << (setting.host_executor ? " of a host" : "") << ", scramble " << setting.scramble
             << ", proposal " << setting.proposal << ":"
             << (outcome.wrote_elsewhere ? " it wrote outside its buffers" : "") << result.message()
             << reproducer(resize);
    }
  } catch (const Error& error) {
    return testing::AssertionFailure()
           << target.name << " refuses: " << error.what() << reproducer(resize);
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult kernels_give(const ResizeCase& resize, const Tensor& expected,
                                      std::span<const RunSetting> settings) {
  for (const cpu::Target& target : cpu::runnable_targets()) {
    testing::AssertionResult result = target_gives(target, resize, expected, settings);
    if (!result) return result;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult kernels_match_reference(const ResizeCase& resize,
                                                 std::span<const RunSetting> settings) {
  try {
    return kernels_give(resize, reference_resize(resize.input, resize.options), settings);
  } catch (const Error& reason) {
    // Only R5 is open to chance; any other refusal means that the test built a bad case.
    if (std::string_view(reason.what()).find("sum to zero") == std::string_view::npos) throw;
    return kernels_refuse(resize, reason);
  }
}

void OnTarget::SetUp() {
  const std::span<const cpu::Target> targets = cpu::runnable_targets();
  const auto found = std::ranges::find(targets, GetParam(), &cpu::Target::name);
  if (found == targets.end()) GTEST_SKIP() << "this CPU does not run " << GetParam();
  target_ = &*found;
}

}  // namespace halfpixel::test
